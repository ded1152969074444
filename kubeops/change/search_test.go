package change

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/kamend/kamend/kubeops/object"
)

func TestAnIndexedSearchAgreesWithAScan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := anyObject(true).Draw(t, "a"), anyObject(true).Draw(t, "b")
		live := slices.Concat(object.List(a, "env"), []any{a, b, object.Object{}, 1.0}, object.List(b, "env"), object.List(a, "finalizers"))
		shown := view(rapid.SliceOfN(rapid.SampledFrom(append(object.List(a, "rules"), append(live, int64(1))...)), 0, 6).Draw(t, "shown")).([]any)
		for _, tests := range [][]func(part, whole any) bool{{within}, {object.Equal, within}} {
			indexed, scanned := (&search{list: live, budget: -1}).locate(shown, tests...), (&search{list: live, budget: 1 << 30}).locate(shown, tests...)
			same(t, "the positions", fmt.Sprint(indexed), fmt.Sprint(scanned))
		}
		same(t, "whether all have a place", within(shown, live), !slices.Contains(locate(shown, live), -1))
	})
}

func TestRevertProperties(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := anyObject(true).Draw(t, "before"), anyObject(true).Draw(t, "after")
		ops, original := Diff(before, after, testSchema), object.Copy(after)
		same(t, "all taken back", Revert(after, ops), before)
		inEnv := slices.DeleteFunc(slices.Clone(ops), func(op Op) bool { return op.Path[0].Field != "env" })
		same(t, "one list taken back", Revert(after, inEnv), object.With(after, before["env"], "env"))
		same(t, "the argument", after, original)
	})
}

func TestATranslatorAnswersEachPathAsIfAlone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		from, to := anyObject(true).Draw(t, "from"), anyObject(true).Draw(t, "to")
		shared := NewTranslator(from, to, testSchema)
		for _, op := range Diff(anyObject(true).Draw(t, "other"), from, testSchema) {
			same(t, op.Path.String(), shared.Translate(op.Path).String(), Translate(op.Path, from, to, testSchema).String())
		}
	})
}

func TestAPoolFindsShuffledAndRenamedObjects(t *testing.T) {
	// No one value tells these apart.
	member := func(name string, i int) object.Object {
		return object.Object{"name": fmt.Sprint(name, i), "same": true, "x": int64(i % 10), "y": int64(i / 10 % 10), "z": []any{int64(i / 100)}}
	}
	objects := make([]object.Object, 1000)
	for i := range objects {
		objects[i] = member("old", i)
	}
	pool := NewPool(objects)
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(len(objects)) {
		if got := pool.Take(member("new", i)); got != i {
			t.Fatalf("took %d for %d", got, i)
		}
	}
	if got := pool.Take(objects[0]); got != -1 {
		t.Errorf("took %d from an empty pool", got)
	}
}

func TestAPoolOfLookAlikesKeepsItsOrder(t *testing.T) {
	pool := NewPool(slices.Repeat([]object.Object{{"name": "old"}}, 100))
	for i := range 100 {
		if got := pool.Take(object.Object{"name": "new"}); got != i {
			t.Fatalf("took %d as number %d", got, i)
		}
	}
}
