package object

import (
	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/tui/values"
)

// setHandler handles the key that changes the value under the cursor.
func (m *Model) setHandler() keymap.Handler {
	path := m.fieldAtCursor()
	return keymap.On(keymap.Set, func() { m.Request(screen.Open{Model: values.One(m.Env, m.target, m.live, path)}) }).
		DisabledIf(path == nil, "The cursor is on no field.").
		DisabledIf(!m.goneAt.IsZero(), m.target.Ref().String()+" does not exist.")
}
