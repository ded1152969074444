package change

import (
	"maps"
	"slices"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/secret"
)

// Replayed is an object with a change that was made on another.
type Replayed struct {
	Object object.Object
	// Missing are the list items that the change reaches into, and that the object lacks.
	Missing []object.Path
	// ByPosition are items without keys, where only the recorded position says that the right one was taken.
	ByPosition []object.Path
}

// Replay lays ops on live, which is not the object that they were made on. They
// are those of Diff or of Between, between views that may lack what a server fills
// in. Bare is live without all of that. After is the object as the ops left it
// where they were made, or nil if that is not known.
//
// A place that holds neither the old value nor the new one is an overlap, for
// choose to settle.
func Replay(ops []Op, after, live, bare object.Object, s *schema.Schema, choose Chooser) Replayed {
	r := replayer{merger: merger{choose, secret.Is(live)}, after: after}
	r.Object = r.fields(nil, ops, live, bare, s)
	return r.Replayed
}

type replayer struct {
	merger merger
	after  object.Object
	Replayed
}

// spot is one place in the object, with and without what the server filled in.
type spot struct{ live, bare Value }

// holds reports whether the place has v, but for what the server filled in on either.
func (at spot) holds(v Value, s *schema.Schema) bool {
	switch {
	case !v.Present:
		return !at.bare.Present
	case !at.live.Present:
		return false
	}
	return sameScalar(v.Content, at.live.Content, s) ||
		within(v.Content, at.live.Content) && (!at.bare.Present || within(at.bare.Content, v.Content))
}

func (op Op) from() Value { return Value{op.From, !op.Added} }
func (op Op) to() Value   { return Value{op.To, !op.Removed} }

// value lays ops, whose paths all start with the len(p) steps that p stands for.
func (r *replayer) value(p object.Path, ops []Op, at spot, s *schema.Schema) Value {
	depth := len(p)
	if len(ops[0].Path) == depth {
		return r.leaf(p, ops[0], at, s)
	}
	if ops[0].Path[depth].Item {
		live, bare, _ := both[[]any](at.live.Content, at.bare.Content)
		items := r.items(p, ops, live, bare, s)
		return Value{items, len(items) > 0 || at.live.Present}
	}
	live, bare, _ := both[object.Object](at.live.Content, at.bare.Content)
	if live == nil && at.live.Content != nil {
		r.Missing = append(r.Missing, ops[0].Path) // there is a value here, but it has no fields
		return at.live
	}
	fields := r.fields(p, ops, live, bare, s)
	switch {
	case len(fields) > 0:
		return Value{fields, true}
	case len(live) > 0:
		name := p[depth-1].Field
		return Value{fields, !isBag(name, s) && name != secret.Data}
	}
	return at.live
}

func (r *replayer) fields(p object.Path, ops []Op, live, bare object.Object, s *schema.Schema) object.Object {
	out := make(object.Object, len(live))
	maps.Copy(out, live)
	for _, group := range groupSteps(ops, len(p)) {
		name := group[0].Path[len(p)].Field
		v := r.value(p.Field(name), group, spot{field(live, name), field(bare, name)}, s.Field(name))
		if v.Present {
			out[name] = v.Content
		} else {
			delete(out, name)
		}
	}
	return out
}

func (r *replayer) leaf(p object.Path, op Op, at spot, s *schema.Schema) Value {
	last, from, to := p[len(p)-1], op.from(), op.to()
	switch {
	case at.holds(from, s) && to.Present && at.live.Present:
		return Value{editApplier(correspond).value(last.Field, at.live.Content, op.From, op.To, s), true}
	case at.holds(from, s) && to.Present:
		return to
	case at.holds(from, s) && last.Item:
		return Value{}
	case at.holds(from, s):
		rest, stays := hiddenIn(last.Field, at.live.Content, op.From)
		if stays {
			return Value{rest, true}
		}
		return Value{}
	case at.holds(to, s):
		return at.live
	}
	return r.merger.value(Overlap{Path: p, Base: from, Theirs: at.live, Mine: to}, last.Field, s)
}

// Consistent reports whether ops can be those of one change: none lies inside
// another, and they agree on what is a list. If not, it returns one that does not fit.
func Consistent(ops []Op) (misfit object.Path, ok bool) { return consistent(ops, 0) }

func consistent(ops []Op, depth int) (object.Path, bool) {
	for _, op := range ops {
		if len(op.Path) == depth || op.Path[depth].Item != (depth > 0 && ops[0].Path[depth].Item) {
			return op.Path, false
		}
	}
	for _, group := range groupSteps(ops, depth) {
		if slices.ContainsFunc(group, func(op Op) bool { return len(op.Path) > depth+1 }) || len(group) > 1 {
			if misfit, ok := consistent(group, depth+1); !ok {
				return misfit, false
			}
		}
	}
	return nil, true
}
