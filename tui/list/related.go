package list

// This file has the lists that open over another screen: of an object's Pods, and of its workload.

import (
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/listing"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/kubeops/workload"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// related is what a list has that was opened from an object.
type related struct {
	// podsOf names the object whose Pods are listed, or is "".
	podsOf string
	// find looks up what to list. It is nil once that is settled for good.
	find func(context.Context) (place, error)
	// sought is the row for the cursor, until it has come.
	sought listing.Key
}

// place is what to list, and the row to start on.
type place struct {
	typeName string
	// kind is zero if it has yet to be resolved.
	kind  cluster.Type
	query cluster.Query
	row   listing.Key
}

type placeMsg struct {
	place
	err error
}

// PodsOf returns the list of an object's Pods.
func PodsOf(env screen.Env, of cluster.Target) *Model {
	return over(env, of, "Pods", related{podsOf: of.Ref().String(), find: func(ctx context.Context) (place, error) {
		query, err := workload.PodsOf(ctx, env.Client, of)
		return place{typeName: "pods", query: query}, err
	}})
}

// WorkloadOf returns the list that holds the topmost controller of an object, with the cursor on it.
func WorkloadOf(env screen.Env, of cluster.Target) *Model {
	return over(env, of, "Workload of "+of.Ref().String(), related{find: func(ctx context.Context) (place, error) {
		live, err := env.Client.Get(ctx, of)
		if err != nil {
			return place{}, err
		}
		chain, err := workload.Controllers(ctx, env.Client, live)
		if err != nil {
			return place{}, err
		}
		top := chain.Top().Target
		return place{top.Type.String(), top.Type, cluster.Query{Namespace: of.Namespace}, listing.Key{Namespace: top.Namespace, Name: top.Name}}, nil
	}})
}

func over(env screen.Env, from cluster.Target, title string, r related) *Model {
	m := Start(env, title, cluster.Query{Namespace: from.Namespace})
	m.starting, m.related = false, &r
	return m
}

// reload reads the rows again. A selector is looked up anew, since a CronJob's changes with its Jobs.
func (m *Model) reload() tea.Cmd {
	if m.related == nil || m.related.find == nil {
		return m.load()
	}
	m.dropRows()
	feed, find := m.feed, m.related.find
	return func() tea.Msg {
		found, err := find(feed.env.Ctx)
		return feedMsg{feed, placeMsg{found, err}}
	}
}

func (m *Model) adoptPlace(msg placeMsg) tea.Cmd {
	if msg.err != nil {
		m.Request(screen.DropKeys{}) // they were typed for rows that will not come
		m.Close()
		m.Say(views.Warn, text.Sentence(m.Env.Explain(msg.err)))
		return nil
	}
	m.query, m.related.sought = msg.query, msg.row
	if m.related.podsOf == "" {
		m.related.find = nil
	}
	if msg.kind.Resource == "" {
		return m.loadType(msg.typeName)
	}
	m.typeName, m.kind, m.resolved = msg.typeName, msg.kind, true
	return m.load()
}

func (m *Model) isSeeking() bool {
	return m.related != nil && (m.related.sought != listing.Key{} || m.related.find != nil && m.kind.Resource == "")
}

// seek puts the cursor on the row that the list was opened for, once that has come.
func (m *Model) seek() {
	if !m.isSeeking() {
		return
	}
	at := slices.IndexFunc(m.rows.Rows, func(r *listing.Row) bool { return r.Key == m.related.sought })
	switch {
	case at >= 0:
		m.rows.Cursor.At = at
	case m.rows.Table.Complete:
		m.Request(screen.DropKeys{}) // or they would act on another row
		m.Say(views.Warn, m.target(m.related.sought).Ref().String()+" is not in the list.")
	default:
		return
	}
	m.related.sought = listing.Key{}
}

// whosePods names the object whose Pods are listed, or returns "".
func (m *Model) whosePods() string {
	if m.related == nil {
		return ""
	}
	return m.related.podsOf
}

// keepingSelection disables a key that would make the title of an object's Pods untrue.
func (m *Model) keepingSelection(h keymap.Handler) keymap.Handler {
	return h.DisabledIf(m.whosePods() != "", "These are the Pods of "+m.whosePods()+". For others, go to :pods.")
}

// back clears the marks, or if there are none leaves a list that lies over another screen.
func (m *Model) back() {
	if m.related != nil && len(m.rows.Marked) == 0 {
		m.Close()
	}
	clear(m.rows.Marked)
}
