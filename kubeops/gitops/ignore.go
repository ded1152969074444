package gitops

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/itchyny/gojq"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
)

// blindSpot is the part of an object that a tool is told to overlook.
type blindSpot struct{ pointers, expressions []string }

// hides returns the test of whether a tool sees nothing of a change. As the tools do,
// it takes those parts out of both sides, and compares what is left.
func (b blindSpot) hides(e Edit) func(change.Op) bool {
	if len(b.pointers)+len(b.expressions) == 0 || e.deletes() {
		return func(change.Op) bool { return false }
	}
	if slices.Contains(b.pointers, "") { // the whole object
		return func(change.Op) bool { return true }
	}
	live, desired := b.without(e.Live), b.without(e.Desired)
	return func(op change.Op) bool {
		before, _ := wholeList(op.Path).Get(live)
		after, _ := wholeList(op.Path).Get(desired)
		return object.Equal(before, after) || object.IsEmpty(before) && after == nil || before == nil && object.IsEmpty(after)
	}
}

// without passes over a rule that is malformed or matches nothing, as the tools do.
func (b blindSpot) without(o object.Object) object.Object {
	data, _ := json.Marshal(object.Without(o, "metadata", "managedFields")) // content is JSON by construction
	for _, pointer := range b.pointers {
		op, _ := json.Marshal([]map[string]string{{"op": "remove", "path": pointer}})
		patch, _ := jsonpatch.DecodePatch(op)
		if rest, err := patch.Apply(data); err == nil {
			data = rest
		}
	}
	var rest any
	_ = json.Unmarshal(data, &rest)
	for _, expression := range b.expressions {
		rest = deleteByJQ(rest, expression)
	}
	content, _ := rest.(object.Object)
	return content
}

func deleteByJQ(content any, expression string) any {
	query, err := gojq.Parse("del(" + expression + ")")
	if err != nil {
		return content
	}
	// The expression comes from the cluster, and may never end.
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	rest, _ := query.RunWithContext(ctx, content).Next()
	if _, isObject := rest.(object.Object); !isObject {
		return content
	}
	return rest
}

// pointerTo spells the path of a field of o as a JSON pointer.
func pointerTo(o object.Object, path object.Path) (pointer string, ok bool) {
	for i, step := range path {
		if !step.Item {
			pointer += "/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(step.Field)
			continue
		}
		parent, _ := path[:i].Get(o)
		list, _ := parent.([]any)
		at := step.Find(list)
		if at < 0 {
			return "", false
		}
		pointer += fmt.Sprint("/", at)
	}
	return pointer, true
}
