package history

import (
	"fmt"
	"testing"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/object/objecttest"
	"github.com/kamend/kamend/kubeops/store"
)

func TestSettle(t *testing.T) {
	web := func(oldNew ...string) object.Object { return objecttest.Parse(t, objecttest.Deployment, oldNew...) }
	old, changed := web(), web("web:1", "web:2", `"7"`, `"8"`)
	remade := web("web:1", "web:2", "u1", "u2", "helm", "kamend")
	for name, c := range map[string]struct {
		action  string
		current object.Object
		final   bool
		want    string
	}{
		"it arrived":                 {"update", changed, false, "pushed"},
		"it may still come":          {"update", old, false, "unknown, unsettled, not arrived"},
		"it never came":              {"update", old, true, "removed"},
		"someone wrote over it":      {"update", web("web:1", "web:9", `"7"`, `"9"`), true, "unknown"},
		"a recreate that finished":   {"recreate", remade, false, "pushed"},
		"one that only deleted":      {"recreate", nil, false, "failed, unsettled"},
		"one that will never create": {"recreate", nil, true, "failed"},
		"one that never began":       {"recreate", old, true, "removed"},
	} {
		seen := observation{final: c.final}
		seen.state.Live, seen.state.Schema = c.current, objecttest.DeploymentSchema()
		r, keep := settle(store.Record{Action: c.action, FieldManager: "kamend", Result: "unknown", Unsettled: true, NotArrived: true, Before: old, After: changed}, seen)
		got := r.Result
		if !keep {
			got = "removed"
		} else if r.Unsettled {
			got += ", unsettled"
		}
		if keep && r.NotArrived {
			got += ", not arrived"
		}
		if got != c.want || got == "pushed" && r.UID != object.UID(c.current) {
			t.Errorf("%s: %s under the uid %q, want %s", name, got, r.UID, c.want)
		}
	}
}

func TestUndoneRecords(t *testing.T) {
	push := func(id, undoes, result string) store.Record {
		return store.Record{ID: id, Undoes: undoes, Result: result}
	}
	first, second, undo := push("a", "", "pushed"), push("b", "", "pushed"), push("u", "b", "pushed")
	for want, records := range map[string][]store.Record{
		"b []":   {second, first},
		"a [b]":  {undo, second, first},
		"b [u]":  {push("r", "u", "pushed"), undo, second, first},
		" [b a]": {push("v", "a", "pushed"), undo, second, first},
		"a []":   {push("w", "a", "unknown"), first},
	} {
		markUndone(records)
		undone := []string{}
		for _, r := range records {
			if r.UndoneBy != "" {
				undone = append(undone, r.ID)
			}
		}
		if latest, _ := LatestStanding(records); fmt.Sprint(latest.ID, " ", undone) != want {
			t.Errorf("got %s %v, want %s", latest.ID, undone, want)
		}
	}
}
