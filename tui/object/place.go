package object

import (
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/manifest"
	kubeobject "github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/tidy"
	"github.com/kamend/kamend/tui/screen"
)

// NewAt returns the screen of an object with the cursor on a place, in the tidiest view that has it.
func NewAt(env screen.Env, target cluster.Target, place kubeobject.Place) *Model {
	m := New(env, target, false)
	m.sought = &place
	return m
}

// seek goes to the place that the screen was opened at, once the object is in.
func (m *Model) seek() {
	if m.sought == nil || m.live == nil {
		return
	}
	place := *m.sought
	m.sought, m.look.view = nil, tidy.Showing(m.live, place.Path, m.schema)
	m.keepCursor(func() { m.pager.SetLines(m.lines()) })
	m.pager.Resize(m.BodySize())
	m.pager.Choose(manifest.LineOf(secret.Mask(secret.Decode(tidy.Show(m.live, m.look.view, m.schema))), place))
}
