package object

import (
	"context"
	"sync"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/tui/screen"
)

// gatherFor is the least time between two updates, so that an object that never rests does not fill a slow link.
const gatherFor = 250 * time.Millisecond

// feed is one watch of the object. The screen drops the messages of a feed that it has closed.
type feed struct {
	ctx  context.Context
	stop context.CancelFunc
	// latest holds what the screen has not taken yet. A newer sighting replaces it.
	latest chan cluster.Watched
	schema func() *schema.Schema
}

type watchedMsg struct {
	from *feed
	cluster.Watched
	schema *schema.Schema
}

// watch returns a feed, and the command that starts it and waits for its first message.
func watch(env screen.Env, target cluster.Target) (*feed, tea.Cmd) {
	f := &feed{latest: make(chan cluster.Watched, 1)}
	f.ctx, f.stop = context.WithCancel(env.Ctx)
	f.schema = sync.OnceValue(func() *schema.Schema { return env.Client.ViewSchema(f.ctx, target.Type.GVK()) })
	return f, func() tea.Msg {
		env.Go(func() { env.Client.WatchOne(f.ctx, target, f.publish) })
		return f.next(0)()
	}
}

func (f *feed) publish(w cluster.Watched) {
	select {
	case <-f.latest:
	default:
	}
	f.latest <- w
}

// next waits for news, but for no less than a pause.
func (f *feed) next(pause time.Duration) tea.Cmd {
	return func() tea.Msg {
		fields := f.schema()
		_ = cluster.Sleep(f.ctx, pause) // the select sees ctx end
		select {
		case w := <-f.latest:
			return watchedMsg{f, w, fields}
		case <-f.ctx.Done():
			return nil
		}
	}
}
