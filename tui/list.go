package tui

import (
	"cmp"
	"context"
	"errors"
	"slices"

	tea "github.com/charmbracelet/bubbletea"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/listing"
	"github.com/kamend/kamend/kubeops/tidy"
	"github.com/kamend/kamend/views"
)

// Browse starts at the list of a type, named as kubectl takes it. An empty
// namespace in the query means all of them.
func Browse(typeName string, query cluster.Query) Start {
	return func(a *app) {
		s := &listScreen{app: a, query: query, home: cmp.Or(query.Namespace, a.Client.Info.Namespace), starting: true}
		a.open(s)
		s.goTo(typeName)
		a.mentionDrafts()
	}
}

// listScreen is the live table of one type.
type listScreen struct {
	app   *app
	query cluster.Query
	home  string // the namespace to come back to from all of them
	// typeName is what the user asked for, and kind what it stands for: at first
	// nothing, or only enough to list it.
	typeName string
	kind     cluster.Type
	resolved bool
	// starting makes a failure end the program: there is nothing to browse.
	starting bool
	stop     context.CancelFunc

	list     views.List
	filter   string
	prompt   *views.Prompt
	readOnly bool // the user may not write these objects

	types  []cluster.Type
	recent []string
	asking int // typed names that are being looked up
}

// goTo lists a type afresh.
func (s *listScreen) goTo(name string) {
	s.typeName, s.resolved = name, false
	s.kind, _ = listing.Known(name)
	s.load()
}

// load drops the rows, and follows those of the present type and query.
func (s *listScreen) load() {
	s.closed()
	ctx, stop := context.WithCancel(s.app.ctx)
	s.stop, s.readOnly = stop, false
	s.list = views.List{Wide: s.list.Wide, SortedBy: s.list.SortedBy, Descending: s.list.Descending, Marked: map[listing.Key]bool{}}
	if s.kind.Resource == "" {
		s.resolve(ctx, func() { s.follow(ctx) })
	} else {
		s.follow(ctx)
	}
}

func (s *listScreen) closed() {
	if s.stop != nil {
		s.stop()
	}
}

// whileLoaded returns f for the event loop, to be dropped if the list has moved on by then.
func whileLoaded(ctx context.Context, f func()) func() {
	return func() {
		if ctx.Err() == nil {
			f()
		}
	}
}

func (s *listScreen) resolve(ctx context.Context, then func()) {
	client, name := s.app.Client, s.typeName
	s.app.background(func(context.Context) func() {
		kind, err := client.Resolve(ctx, name)
		return whileLoaded(ctx, func() {
			switch {
			case err == nil:
				s.kind = kind
			case s.kind.Resource == "":
				s.show(listing.Table{Err: err, Halted: true})
				return
			}
			s.resolved = true
			s.recent = append([]string{s.kind.String()}, slices.DeleteFunc(s.recent, func(r string) bool { return r == s.kind.String() })...)
			then()
		})
	})
}

func (s *listScreen) follow(ctx context.Context) {
	a, first := s.app, true
	source := listing.Source{Client: a.Client, Type: s.kind, Query: s.query, Go: func(f func()) { go a.guard(f) }}
	a.background(func(context.Context) func() {
		source.Follow(ctx, func(t listing.Table) {
			a.post(whileLoaded(ctx, func() {
				s.show(t)
				// All else waits for the first rows, so as not to hold them up.
				if first && t.Err == nil {
					if first = false; s.resolved {
						s.checkAccess(ctx)
					} else {
						s.resolve(ctx, func() { s.checkAccess(ctx) })
					}
				}
			}))
		})
		return nil
	})
}

func (s *listScreen) checkAccess(ctx context.Context) {
	client, target := s.app.Client, cluster.Target{Type: s.kind, Namespace: s.query.Namespace}
	if client.Info.ReadOnly {
		return
	}
	s.app.background(func(context.Context) func() {
		for _, verb := range []string{"patch", "update"} {
			if can, err := client.Can(ctx, verb, target); can || err != nil {
				return nil
			}
		}
		return whileLoaded(ctx, func() { s.readOnly = true })
	})
}

func (s *listScreen) show(t listing.Table) {
	// One who may not list this can still go to another type or namespace.
	if s.starting && t.Err != nil && !apierrors.IsForbidden(t.Err) {
		s.app.fail(t.Err)
		return
	}
	s.starting = false
	chosen, ok := s.chosen()
	settled := s.list.Table.Complete || s.list.Cursor.At > 0
	s.list.Table = t
	s.arrange()
	if ok && settled {
		if i := slices.IndexFunc(s.list.Rows, func(r *listing.Row) bool { return r.Key == chosen }); i >= 0 {
			s.list.Cursor.Follow(i)
		}
	}
	for key := range s.list.Marked {
		if !t.Has(key) {
			delete(s.list.Marked, key)
		}
	}
}

// arrange filters and sorts the rows.
func (s *listScreen) arrange() {
	l := &s.list
	l.Rows = l.Table.Filter(s.filter, l.Wide)
	if i := slices.IndexFunc(l.Table.Columns, func(c listing.Column) bool { return c.Name == l.SortedBy }); i >= 0 && l.SortedBy != "" {
		l.Rows = l.Table.Sort(l.Rows, i, l.Descending)
	}
}

func (s *listScreen) setFilter(filter string) {
	s.filter, s.list.Cursor.At = filter, 0
	s.arrange()
}

func (s *listScreen) chosen() (listing.Key, bool) {
	if at := s.list.Cursor.At; at < len(s.list.Rows) {
		return s.list.Rows[at].Key, true
	}
	return listing.Key{}, false
}

func (s *listScreen) target(key listing.Key) cluster.Target {
	return cluster.Target{Type: s.kind, Namespace: key.Namespace, Name: key.Name}
}

func (s *listScreen) scope() keymap.Scope {
	if s.prompt != nil {
		return keymap.Input
	}
	return keymap.List
}

// waits keeps a key that was typed ahead until the rows that it is for have come.
func (s *listScreen) waits(action keymap.Action) bool {
	t := s.list.Table
	if s.asking > 0 || t.Err != nil {
		return s.asking > 0
	}
	switch action {
	case keymap.Bottom, keymap.MarkAll:
		return !t.Complete
	case keymap.Sort, keymap.Left, keymap.Right:
		return !t.Complete && len(t.Rows) == 0
	case keymap.Down, keymap.PageDown, keymap.Mark:
		return !t.Complete && s.list.Cursor.At+1 >= len(s.list.Rows)
	case keymap.Open, keymap.Edit, keymap.ShowOwners, keymap.Copy:
		return !s.resolved || !t.Complete && (len(s.list.Rows) == 0 || s.list.SortedBy != "")
	}
	return false
}

func (s *listScreen) press(action keymap.Action, key tea.KeyMsg) {
	if s.list.Cursor.Move(action, len(s.list.Rows)) {
		return
	}
	if s.prompt != nil {
		s.typeFilter(action, key)
		return
	}
	switch action {
	case keymap.Search:
		s.prompt = views.NewPrompt("/", "")
		s.setFilter("")
	case keymap.Back:
		s.back()
	case keymap.AllNamespaces:
		if s.query.Namespace == "" {
			s.setNamespace(s.home)
		} else {
			s.setNamespace("")
		}
	case keymap.Labels:
		s.askLabels()
	case keymap.Sort:
		s.pickSort()
	case keymap.Wide:
		s.list.Wide = !s.list.Wide
		s.show(s.list.Table)
	case keymap.Left:
		s.list.Scroll(-1)
	case keymap.Right:
		s.list.Scroll(1)
	case keymap.Reload:
		s.load()
	case keymap.MarkAll:
		s.markAll()
	case keymap.ShowHistory:
		s.app.handle(historyRequest{})
	case keymap.ShowDrafts:
		s.app.handle(draftsRequest{})
	case keymap.Open, keymap.ShowOwners, keymap.Edit, keymap.Copy, keymap.Mark:
		s.act(action)
	}
}

func (s *listScreen) typeFilter(action keymap.Action, key tea.KeyMsg) {
	switch {
	case action == keymap.Accept:
		s.prompt = nil
	case action == keymap.Back:
		s.prompt = nil
		s.setFilter("")
	case s.prompt.Type(key):
		s.setFilter(s.prompt.Value())
	}
}

func (s *listScreen) back() {
	if s.filter == "" {
		clear(s.list.Marked)
	}
	s.filter = ""
	s.show(s.list.Table) // the cursor stays on its row
}

func (s *listScreen) markAll() {
	unmarked := slices.ContainsFunc(s.list.Rows, func(r *listing.Row) bool { return !s.list.Marked[r.Key] })
	for _, r := range s.list.Rows {
		s.mark(r.Key, unmarked)
	}
}

func (s *listScreen) mark(key listing.Key, on bool) {
	if on {
		s.list.Marked[key] = true
	} else {
		delete(s.list.Marked, key)
	}
}

// act carries out an action on the chosen row, or for an edit on the marked ones.
func (s *listScreen) act(action keymap.Action) {
	key, ok := s.chosen()
	var marked []cluster.Target
	for _, r := range s.list.Table.Rows {
		if action == keymap.Edit && s.list.Marked[r.Key] {
			marked = append(marked, s.target(r.Key))
		}
	}
	switch {
	case marked != nil:
		s.app.handle(editRequest{targets: marked, view: string(tidy.Clean)})
	case !ok:
		s.app.complain(errors.New("no row is chosen"))
	case action == keymap.Edit:
		s.app.handle(editRequest{targets: []cluster.Target{s.target(key)}, view: string(tidy.Clean)})
	case action == keymap.Copy:
		s.app.askCopy(s.target(key))
	case action == keymap.Mark:
		s.mark(key, !s.list.Marked[key])
		s.list.Cursor.Move(keymap.Down, len(s.list.Rows))
	default:
		s.app.inspect(s.target(key), action == keymap.ShowOwners)
	}
}
