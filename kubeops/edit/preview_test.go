package edit

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/store"
)

func TestAPreviewNeverHoldsASecretsValues(t *testing.T) {
	const buffer = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\nstringData:\n  password: hunter3\n"
	shown := object.Object{"apiVersion": "v1", "kind": "Secret", "metadata": object.Object{"name": "db"}, "stringData": object.Object{"password": "hunter2"}}
	for slip, c := range map[string]struct {
		from, to string
		readable bool
	}{
		"none":        {"", "", true},
		"misindented": {"stringData:\n  ", "  stringData:\n    ", true},
		"kind":        {"Secret", "Secrte", false},
		"apiVersion":  {"v1", "v2", false},
		"split":       {"stringData", "---\nstringData", false},
		"syntax":      {"hunter3", "*hunter3", false},
	} {
		for _, d := range []store.Draft{{Secret: true, FromFile: true}, {Secret: true, Bases: []object.Object{shown}, Shown: []object.Object{shown}}} {
			p := preview(store.Listed{Draft: d}, []byte(strings.Replace(buffer, c.from, c.to, 1)))
			got := fmt.Sprint(p.Documents, p.Unreadable)
			if strings.Contains(got, "hunter") || c.readable != strings.Contains(got, "(hidden") || c.readable != (p.Unreadable == nil) {
				t.Errorf("%s, from a file %t: %s", slip, d.FromFile, got)
			}
		}
	}
}
