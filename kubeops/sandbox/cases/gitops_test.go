package cases_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/cases"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

func TestMain(m *testing.M) { sandboxtest.Main(m) }

func TestASetUpIsStoredAsItWasRecorded(t *testing.T) {
	entries := func(o object.Object) (all []string) {
		for _, entry := range object.ManagedFields(o) {
			entry := entry.(object.Object)
			all = append(all, strings.Join([]string{object.String(entry, "manager"), object.String(entry, "operation"), object.String(entry, "subresource")}, " "))
		}
		return slices.Sorted(slices.Values(all))
	}
	for _, recorded := range cases.SetUps(t) {
		s := cases.LoadSetUp(t, recorded.ID)
		for i, want := range recorded.Objects {
			got := s.Objects[i]
			if entries(want) != nil && !slices.Equal(entries(got), entries(want)) || len(object.Map(got, "status")) < len(object.Map(want, "status")) ||
				len(object.Map(got, "spec")) < len(object.Map(want, "spec")) || !slices.Contains([]string{s.Namespace, s.Home}, object.RefOf(got).Namespace) {
				t.Errorf("%s: got\n%v\nwant\n%v", s.ID, got, want)
			}
		}
	}
}
