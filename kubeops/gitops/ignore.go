package gitops

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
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
	source := e.Live
	for _, path := range e.Pushed {
		source = otherwise(source, path)
	}
	live, desired := b.without(source), b.without(e.Desired)
	return func(op change.Op) bool {
		before, _ := op.Path.WholeList().Get(live)
		after, _ := op.Path.WholeList().Get(desired)
		return object.Equal(before, after) || object.IsEmpty(before) && after == nil || before == nil && object.IsEmpty(after)
	}
}

// otherwise returns o with another value at path, to stand for its source. The record has no values, as they may be a Secret's.
func otherwise(o object.Object, path object.Path) object.Object {
	last := path[len(path)-1]
	switch {
	case !last.Item:
		return object.Put(o, path, "as in its source")
	case object.Has(o, path):
		return object.Remove(o, path)
	}
	item := object.Object{}
	for _, key := range last.Keys {
		item[key.Name] = key.Value
	}
	return object.Put(o, path, item)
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

// ruleFor returns the part of an ignore rule that selects a field of o. A list item goes by
// its key, since its position may come to be another's. It is nil if no key tells the item.
func ruleFor(o object.Object, path object.Path) object.Object {
	pointer, found := pointerTo(o, path)
	if !found {
		return nil
	}
	if !slices.ContainsFunc(path, func(s object.Step) bool { return len(s.Keys) > 0 }) {
		return object.Object{"jsonPointers": []any{pointer}}
	}
	stages := []string{""}
	for i, step := range path {
		last := &stages[len(stages)-1]
		switch {
		case !step.Item:
			*last += jqField(step.Field)
		case len(step.Keys) == 0:
			*last += fmt.Sprintf("[%d]", step.Index)
		default:
			parent, _ := path[:i].Get(o)
			list, _ := parent.([]any)
			// Only the first key will do: the source may leave another to its default, as with a port's protocol.
			key, item := step.Keys[0].Name, list[step.Find(list)].(object.Object)
			namesakes := slices.DeleteFunc(slices.Clone(list), func(v any) bool {
				other, isMap := v.(object.Object)
				return !isMap || !object.Equal(other[key], item[key])
			})
			if len(namesakes) > 1 {
				return nil
			}
			value, _ := json.Marshal(item[key])
			*last += "[]"
			stages = append(stages, fmt.Sprintf("select(%s == %s)", jqField(key), value), "")
		}
	}
	return object.Object{"jqPathExpressions": []any{strings.TrimSuffix(strings.Join(stages, " | "), " | ")}}
}

var jqName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func jqField(name string) string {
	if jqName.MatchString(name) {
		return "." + name
	}
	quoted, _ := json.Marshal(name)
	return "." + string(quoted)
}
