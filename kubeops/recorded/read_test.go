package recorded

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/manifest"
)

const (
	web    = `"object": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}`
	scaled = `{` + web + `, "changes": [{"path": "spec.replicas", "from": 2, "to": 9007199254740993}]}`
)

func changing(ops string) string { return `{` + web + `, "changes": [` + ops + `]}` }

func read(text string) string {
	changes, err := Read(manifest.Source{Name: "f", Data: []byte(text)})
	if err != nil {
		return err.Error()
	}
	var said []string
	for _, c := range changes {
		said = append(said, fmt.Sprintf("%s: %s %s", c.Source, c.Action, c.Subresource))
		for _, op := range c.Ops {
			said = append(said, fmt.Sprintf("%s=%v>%v", op.Path, op.From, op.To))
		}
	}
	return strings.Join(said, " ")
}

func TestRead(t *testing.T) {
	const one = "update  spec.replicas=2>9007199254740993"
	for text, want := range map[string]string{
		scaled: "line 1 of f: " + one,
		"\ufeff\r\n" + scaled + "\r\n\r\n" + scaled:                "line 2 of f: " + one + " line 4 of f: " + one,
		strings.ReplaceAll(scaled, ", ", ",\n  ") + "\n" + scaled:  "line 1 of f: " + one + " line 7 of f: " + one,
		"[\n" + scaled + ",\n" + scaled + "\n]":                    "line 2 of f: " + one + " line 3 of f: " + one,
		`{"id": "k3", "origin": {"context": "dev"}, ` + scaled[1:]: "push k3 of context dev, on line 1 of f: " + one,
		changing(`{"path": "spec.replicas", "from": 2}`):           "line 1 of f: update scale spec.replicas=2>0",
		changing(`{"path": "status.replicas", "to": 2}`):           "line 1 of f: update status status.replicas=<nil>>2",
		changing(`{"path": "kind", "to": "Deployment"}`):           "line 1 of f: create  kind=<nil>>Deployment",
		changing(`{"path": "kind", "from": "Deployment"}`):         "line 1 of f: delete  kind=Deployment><nil>",
	} {
		if got := read(text); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", text, got, want)
		}
	}
}

func TestAFaultNamesItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"kind: hunter2":                         "this is not JSON",
		scaled[:60]:                             "cut short",
		scaled[:len(scaled)-1] + "\n" + scaled:  "cut short",
		scaled[:30] + "\n" + scaled[30:]:        "was the line wrapped",
		`{"object": hunter2}`:                   "broken at column 12",
		"}":                                     "closes nothing",
		"[" + scaled:                            "not closed",
		"7":                                     "no JSON object",
		"null":                                  "no JSON object",
		`{"changes": []}`:                       `"object" is missing`,
		"{" + web + "}":                         `"changes" is missing`,
		"{" + web + `, "changes": {}}`:          `"changes" cannot be a JSON object`,
		`{"action": "burn", ` + scaled[1:]:      `the action "burn"`,
		`{"subresource": "exec", ` + scaled[1:]: `the subresource "exec"`,
		`{"time": "noon", ` + scaled[1:]:        `"time" is not like`,
		strings.Replace(scaled, "apps/v1", "a/b/c", 1):                  "is not like apps/v1",
		changing(`{"to": 1}`):                                           "change 1: it is not like",
		changing(`null`):                                                "change 1: it is not like",
		changing(`{"path": "spec"}`):                                    `neither "from" nor "to"`,
		changing(`{"path": "a[b", "to": 1}`):                            "a [ is not closed",
		changing(`{"path": "[0]", "to": 1}`):                            "does not start with a field",
		changing(`{"path": "a", "to": 1}, {"path": "a", "to": 2}`):      "given twice",
		changing(`{"path": "a.b", "to": 1}, {"path": "a", "to": 2}`):    "does not fit",
		changing(`{"path": "a.b", "to": 1}, {"path": "a[0]", "to": 2}`): "does not fit",
	} {
		got := read(scaled + "\n" + text)
		if !strings.HasPrefix(got, "f:2: ") || !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%s:\ngot  %s\nwant %s", text, got, want)
		}
	}
	if got := read(" \n"); !strings.Contains(got, "nothing in it") {
		t.Errorf("an empty file: %s", got)
	}
}

func TestACutLineIsNeverRead(t *testing.T) {
	for end := 1; end < len(scaled); end++ {
		if got := read(scaled[:end]); !strings.HasPrefix(got, "f:1: ") {
			t.Errorf("%s: %s", scaled[:end], got)
		}
	}
}
