package pause

// A record is lines of "key: value", for a person to read in a diff or in kubectl
// describe. An edit is on the holder until an "in" line names another object.

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/text"
)

const (
	// Label is on each object that holds a record, so that they can be listed.
	Label     = "kamend/paused"
	keyPrefix = "kamend/pause-"
)

var labelPath = object.Fields("metadata", "labels", Label)

func (p Pause) recordPath() object.Path {
	return object.Fields("metadata", "annotations", keyPrefix+p.ID)
}

func isRecord(annotation string) bool { return strings.HasPrefix(annotation, keyPrefix) }

// IsRecordAt reports whether a path is that of a record.
func IsRecordAt(path object.Path) bool {
	return len(path) == 3 && path.Under(parent(FluxSwitch)) && isRecord(path[2].Field)
}

// IsMark reports whether an annotation is a pause's, and so says nothing of the workload.
func IsMark(annotation string) bool {
	return isRecord(annotation) || annotation == FluxSwitch[2].Field
}

// IsMarkAt is IsMark for a path, which may be the label's too.
func IsMarkAt(path object.Path) bool {
	return path.Under(labelPath) || len(path) == 3 && path.Under(parent(FluxSwitch)) && IsMark(path[2].Field)
}

func (p Pause) record() string {
	var b strings.Builder
	line := func(key string, words ...string) {
		b.WriteString(key + ": " + text.Safe(strings.Join(words, " ")) + "\n")
	}
	line("paused", p.Of)
	line("by", p.By)
	line("at", p.At.UTC().Format(time.RFC3339))
	line("lift", LiftCommand(p.For))
	line("for", spell(p.For))
	for _, field := range p.Fields {
		line("field", field.String())
	}
	in := p.Holder
	for _, e := range p.Edits {
		if !e.Object.Same(in) {
			in = e.Object
			line("in", spell(in))
		}
		switch {
		case e.Item != nil:
			line("add", e.Path.String(), asJSON(e.Item))
		case e.To != nil:
			line("set", e.Path.String(), asJSON(e.To))
		default:
			line("remove", e.Path.String())
		}
		if e.From != nil {
			line("was", asJSON(e.From))
		}
		if e.NewParent {
			line("new", parent(e.Path).String())
		}
		for _, m := range e.Owners {
			if m.Applies {
				line("applier", m.Name)
			} else {
				line("owner", m.Name)
			}
		}
	}
	return b.String()
}

func asJSON(v any) string {
	encoded, _ := json.Marshal(v) // content is JSON by construction
	return string(encoded)
}

// spell gives "apps/v1 Deployment shop/web".
func spell(ref object.Ref) string {
	return ref.APIVersion + " " + ref.Kind + " " + strings.TrimPrefix(ref.Namespace+"/"+ref.Name, "/")
}

func parseRef(s string) (object.Ref, error) {
	words := strings.SplitN(s, " ", 3)
	if len(words) < 3 {
		return object.Ref{}, errors.New("it names no object")
	}
	ref := object.Ref{APIVersion: words[0], Kind: words[1], Name: words[2]}
	if namespace, name, found := strings.Cut(ref.Name, "/"); found {
		ref.Namespace, ref.Name = namespace, name
	}
	if ref.Name == "" || ref.GVK().Version == "" || ref.Kind == "" {
		return ref, errors.New("it names no object")
	}
	return ref, nil
}

// In returns the pauses on record in an object, the oldest first, and an error for each that cannot be read.
func In(o object.Object) (pauses []Pause, damaged []error) {
	// A Deployment's annotations are copied to its ReplicaSets, but not its labels.
	if !object.Has(o, labelPath) {
		return nil, nil
	}
	annotations, holder := object.Map(o, "metadata", "annotations"), object.RefOf(o)
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		if !isRecord(key) {
			continue
		}
		p, err := parse(holder, object.String(annotations, key))
		if err != nil {
			damaged = append(damaged, fmt.Errorf("the annotation %s of %s%s is no record of a pause: %w", key, holder, inNamespace(holder), err))
			continue
		}
		p.ID = strings.TrimPrefix(key, keyPrefix)
		pauses = append(pauses, p)
	}
	slices.SortStableFunc(pauses, func(a, b Pause) int { return a.At.Compare(b.At) })
	return pauses, damaged
}

func inNamespace(ref object.Ref) string {
	if ref.Namespace == "" {
		return ""
	}
	return " in namespace " + ref.Namespace
}

// parser is a record as far as it has been read.
type parser struct {
	Pause
	in object.Ref
}

func parse(holder object.Ref, record string) (Pause, error) {
	p := parser{Pause{Holder: holder}, holder}
	for n, line := range strings.Split(strings.TrimSpace(record), "\n") {
		key, value, _ := strings.Cut(line, ":")
		err := p.read(key, strings.TrimPrefix(value, " "))
		if err != nil {
			return Pause{}, fmt.Errorf("line %d: %w", n+1, err)
		}
	}
	p.Lift = LiftCommand(p.For) // a command that people paste is never taken from the cluster
	return p.Pause, p.check()
}

func (p *parser) read(key, value string) (err error) {
	switch key {
	case "paused":
		p.Of = value
	case "by":
		p.By = value
	case "at":
		p.At, err = time.Parse(time.RFC3339, value)
	case "lift":
	case "for":
		p.For, err = parseRef(value)
	case "in":
		p.in, err = parseRef(value)
	case "field":
		// The fields only serve a warning, so one that cannot be read spoils nothing.
		if path, err := object.ParsePath(value); err == nil && len(path) > 0 {
			p.Fields = append(p.Fields, path)
		}
	case "add", "set", "remove":
		return p.readEdit(key, value)
	default:
		return p.readDetail(key, value)
	}
	return err
}

func (p *parser) readEdit(verb, value string) (err error) {
	e := Edit{Object: p.in}
	path, content, _ := strings.Cut(value, " ")
	e.Path, err = object.ParsePath(path)
	switch {
	case err != nil:
	case verb == "add":
		err = utiljson.Unmarshal([]byte(content), &e.Item)
	case verb == "set":
		err = utiljson.Unmarshal([]byte(content), &e.To)
	}
	p.Edits = append(p.Edits, e)
	return err
}

// readDetail reads a line about the edit before it.
func (p *parser) readDetail(key, value string) error {
	if len(p.Edits) == 0 || !slices.Contains([]string{"was", "new", "owner", "applier"}, key) {
		return fmt.Errorf("%.20q is not expected", key)
	}
	switch e := &p.Edits[len(p.Edits)-1]; key {
	case "was":
		return utiljson.Unmarshal([]byte(value), &e.From)
	case "new":
		e.NewParent = e.Path.Under(ArgoOptions) // the others' parents are always there
	default:
		e.Owners = append(e.Owners, Owner{value, key == "applier"})
	}
	return nil
}

// check refuses what kamend would not have written.
func (p Pause) check() error {
	switch {
	case p.For.Name == "":
		return errors.New("it names no object")
	case len(p.Edits) == 0:
		return errors.New("it changes nothing")
	case !IsTool(p.Holder) && !p.Holder.Same(p.For):
		return fmt.Errorf("it was made for %s%s", p.For, inNamespace(p.For))
	}
	for _, e := range p.Edits {
		// Only what deploys is paused before another tool, and a scaler before its own workload.
		inReach := deploys(p.Holder) || e.Object.Same(p.Holder) || e.Object.Same(p.For) && p.For.Namespace == p.Holder.Namespace
		if !inReach || !e.isKnown() {
			return fmt.Errorf("kamend makes no such change to %s of %s", cmp.Or(e.Path.String(), "all"), e.Object)
		}
	}
	return nil
}
