// Package cases loads the recorded edits in testdata/cases for tests.
package cases

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/kamend/kamend/kubeops/object"
)

// Verdict is what the API server makes of an edit.
type Verdict string

// The verdicts.
const (
	// Accepted means that the result holds the edit.
	Accepted Verdict = "accepted"
	// Ignored means that the update passes, but the result lacks the edit.
	Ignored Verdict = "ignored"
	// Immutable means that the update is refused, though a new object could be so.
	Immutable Verdict = "immutable"
	// Invalid means that a new object would be refused too.
	Invalid Verdict = "invalid"
	// Unavailable means that this version of the server cannot hold the fixture.
	Unavailable Verdict = "unavailable"
)

// Corpus is a file of edits with verdicts.
type Corpus struct {
	Fixtures map[string]Fixture `json:"fixtures"`
	Cases    []Case             `json:"cases"`
}

// Fixture is an object to create before an edit.
type Fixture struct {
	// Needs names the fixtures to create first.
	Needs  []string      `json:"needs"`
	Object object.Object `json:"object"`
	// Status goes to the status subresource.
	Status object.Object `json:"status"`
	// FixedName is set where the object cannot be created under another name.
	FixedName bool `json:"fixedName"`
	// Deleted is set if the object is then deleted, and held by its finalizers.
	Deleted bool `json:"deleted"`
	// Unserved is set for a CustomResourceDefinition that is never established.
	Unserved bool `json:"unserved"`
	// Since is the first minor version that can hold the fixture.
	Since int `json:"since"`
}

// Case is an edit to a fixture, with its verdict.
type Case struct {
	ID          string  `json:"id"`
	Fixture     string  `json:"fixture"`
	Subresource string  `json:"subresource"`
	Edit        Steps   `json:"edit"`
	Verdict     Verdict `json:"verdict"`
	// Field is an edited path or an ancestor of one, where a finding should point.
	Field object.Path `json:"field"`
	// Says is the start of the server's reason.
	Says      string             `json:"says"`
	DiffersOn map[string]Verdict `json:"differsOn"`
}

// VerdictOn returns the verdict of a server with the given minor version.
func (c Case) VerdictOn(minor int) Verdict {
	if v, ok := c.DiffersOn[fmt.Sprintf("1.%d", minor)]; ok {
		return v
	}
	return c.Verdict
}

// Edit is an edit with what the live object must hold after the push.
type Edit struct {
	ID     string          `json:"id"`
	About  string          `json:"about"`
	Needs  []object.Object `json:"needs"`
	Object object.Object   `json:"object"`
	Edit   Steps           `json:"edit"`
	Expect []Expectation   `json:"expect"`
	// Shows lists texts that the buffer must have held.
	Shows       []string `json:"shows"`
	KubectlEdit string   `json:"kubectlEdit"`
}

// Expectation is a value at a path, or the lack of one.
type Expectation struct {
	At     Route `json:"at"`
	Is     any   `json:"is"`
	Absent bool  `json:"absent"`
}

// Check returns an error unless o meets the expectation. A null is not absent.
func (e Expectation) Check(o object.Object) error {
	path := e.At.Path()
	switch got, present := path.Get(o); {
	case e.Absent && present:
		return fmt.Errorf("%s is %#v, want it absent", path, got)
	case !e.Absent && !present:
		return fmt.Errorf("%s is absent, want %#v", path, e.Is)
	case !e.Absent && !object.Equal(got, e.Is):
		return fmt.Errorf("%s is %#v, want %#v", path, got, e.Is)
	}
	return nil
}

// Verdicts loads a corpus by its file name, such as "verdicts.yaml".
func Verdicts(name string) (Corpus, error) { return load[Corpus](name) }

// Edits loads edits.yaml.
func Edits() ([]Edit, error) { return load[[]Edit]("edits.yaml") }

func load[T any](name string) (out T, err error) {
	root, err := moduleRoot()
	if err != nil {
		return out, err
	}
	data, err := os.ReadFile(filepath.Join(root, "testdata", "cases", name))
	if err != nil {
		return out, err
	}
	if data, err = yaml.YAMLToJSON(data); err == nil {
		err = utiljson.Unmarshal(data, &out)
	}
	if err != nil {
		return out, fmt.Errorf("%s: %w", name, err)
	}
	return out, nil
}

func moduleRoot() (string, error) {
	dir, err := os.Getwd()
	for ; err == nil; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
		if dir == filepath.Dir(dir) {
			err = errors.New("no go.mod above the working directory")
		}
	}
	return "", err
}
