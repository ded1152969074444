package recorded

import (
	"encoding/json"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/pause"
)

// Lines returns what Read reads: a line for each change, with its line break.
func Lines(changes []Change) (lines []string) {
	for _, c := range changes {
		data, _ := json.Marshal(struct { // all of it came from JSON
			Object       object.Ref    `json:"object"`
			Subresource  string        `json:"subresource,omitempty"`
			Action       string        `json:"action"`
			Result       string        `json:"result"`
			FieldManager string        `json:"fieldManager,omitempty"`
			Changes      []change.Op   `json:"changes"`
			Paused       []pause.Pause `json:"paused,omitempty"`
		}{c.Object, c.Subresource, c.Action, c.Result, c.FieldManager, append([]change.Op{}, c.Ops...), c.Paused})
		lines = append(lines, string(data)+"\n")
	}
	return lines
}
