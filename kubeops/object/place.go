package object

// Place is a field, or a line of its text.
type Place struct {
	Path Path
	// Line counts from 1. With 0, the field itself is meant.
	Line int
}

// Positions spells p with the positions that its items have in o, and no keys.
// It reports false if p leads nowhere there.
func (p Path) Positions(o Object) (Path, bool) {
	out := make(Path, len(p))
	var v any = o
	for i, step := range p {
		if list, isList := v.([]any); isList && step.Item {
			step = Step{Item: true, Index: step.Find(list)}
		}
		inner, present := Path{step}.Get(v)
		if !present {
			return nil, false
		}
		out[i], v = step, inner
	}
	return out, true
}
