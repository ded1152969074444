package list

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/listing"
	"github.com/kamend/kamend/tui/screen"
)

// feed is the background work for one type and query. When either changes, the
// list closes its feed and drops the messages that are still on their way.
type feed struct {
	env     screen.Env
	stop    context.CancelFunc
	tables  chan listing.Table
	hadRows bool
}

type (
	// feedMsg wraps each of the next three with the feed that it came from.
	feedMsg struct {
		feed *feed
		news tea.Msg
	}
	resolvedMsg struct {
		kind cluster.Type
		err  error
	}
	tableMsg    listing.Table
	readOnlyMsg struct{}

	// draftsMsg counts the edits that were never pushed.
	draftsMsg int
)

func newFeed(env screen.Env) *feed {
	f := &feed{env: env, tables: make(chan listing.Table)}
	f.env.Ctx, f.stop = context.WithCancel(env.Ctx)
	return f
}

func (f *feed) close() {
	if f != nil {
		f.stop()
	}
}

func (f *feed) resolve(name string) tea.Cmd {
	return func() tea.Msg {
		kind, err := f.env.Client.Resolve(f.env.Ctx, name)
		return feedMsg{f, resolvedMsg{kind, err}}
	}
}

func (f *feed) follow(kind cluster.Type, query cluster.Query) tea.Cmd {
	source := listing.Source{Client: f.env.Client, Type: kind, Query: query, Go: f.env.Go}
	return tea.Batch(f.nextTable(), func() tea.Msg {
		source.Follow(f.env.Ctx, func(t listing.Table) {
			select {
			case f.tables <- t:
			case <-f.env.Ctx.Done():
			}
		})
		return nil
	})
}

func (f *feed) nextTable() tea.Cmd {
	return func() tea.Msg {
		select {
		case t := <-f.tables:
			return feedMsg{f, tableMsg(t)}
		case <-f.env.Ctx.Done():
			return nil
		}
	}
}

func (f *feed) checkAccess(kind cluster.Type, namespace string) tea.Cmd {
	if f.env.Client.Info.ReadOnly {
		return nil
	}
	return func() tea.Msg {
		for _, verb := range []string{"patch", "update"} {
			can, err := f.env.Client.Can(f.env.Ctx, verb, cluster.Target{Type: kind, Namespace: namespace})
			if can || err != nil {
				return nil
			}
		}
		return feedMsg{f, readOnlyMsg{}}
	}
}

func countDrafts(client *cluster.Client) tea.Cmd {
	return func() tea.Msg { return draftsMsg(len(edit.NewWorkspace(client).Waiting())) }
}
