package history

import (
	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/tui/screen"
)

// replayHandlers handle the keys that replay a push somewhere else. Ask makes the request.
func replayHandlers(r store.Record, ask func(screen.Request)) (one, batch keymap.Handler) {
	return keymap.On(keymap.Replay, func() { ask(screen.Replay{Record: r}) }),
		keymap.On(keymap.ReplayBatch, func() { ask(screen.Replay{Record: r, Batch: true}) }).DisabledIf(r.Batch == "", aloneInPush)
}
