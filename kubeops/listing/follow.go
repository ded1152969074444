package listing

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/kamend/kamend/kubeops/cluster"
)

// PollEvery is how often rows that cannot be watched are read.
const PollEvery = 5 * time.Second

const (
	firstPage    = 100
	laterPages   = 2000
	publishEvery = 100 * time.Millisecond
	watchFor     = 5 * time.Minute
)

// Source says what to list.
type Source struct {
	Client *cluster.Client
	Type   cluster.Type
	Query  cluster.Query
	// Go starts a goroutine, so that the caller can see to its panics.
	Go func(func())
}

// Follow calls publish with the first rows, and again as they change, until ctx
// ends. It outlasts a lost link, and says meanwhile that the rows are stale.
// Changes are gathered for a tenth of a second, or as long as publish takes.
func (s Source) Follow(ctx context.Context, publish func(Table)) {
	f := &feed{Source: s, changed: make(chan struct{}, 1)}
	if !s.Type.Namespaced {
		f.Query.Namespace = ""
	}
	// Bare rows are 25 times smaller, but have no namespace, and some
	// cluster-wide kinds decorate their names: "standard (default)".
	f.bare = f.Query.Namespace != ""
	s.Go(func() { f.run(ctx) })
	var nextStall time.Time
	for f.awaitChange(ctx, nextStall) {
		nextStall = f.noteStalls()
		publish(f.snapshot())
		_ = cluster.Sleep(ctx, publishEvery) // the wait sees ctx end
	}
}

type feed struct {
	Source
	changed chan struct{}
	bare    bool
	// whole is set once rows come with whole objects, and not just their metadata.
	whole   bool
	version string // where a watch goes on from; "" if a list is due

	mu      sync.Mutex
	table   Table
	layout  layout
	heard   time.Time // when the server last sent anything
	doubted bool      // whether a sign of life is overdue
}

func (f *feed) update(change func(*Table)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change(&f.table)
	f.notify()
}

func (f *feed) notify() {
	select {
	case f.changed <- struct{}{}:
	default:
	}
}

func (f *feed) snapshot() Table {
	f.mu.Lock()
	defer f.mu.Unlock()
	t := f.table
	t.Columns, t.Rows = slices.Clone(f.layout.columns), slices.Clone(t.Rows)
	if f.doubted && t.Err == nil {
		t.Err, t.Stale = errSilent, f.heard
	}
	return t
}

func (f *feed) fail(err error) {
	f.update(func(t *Table) {
		if t.Err = err; t.Stale.IsZero() && (t.Complete || len(t.Rows) > 0) {
			t.Stale = f.heard
		}
	})
}

func recovered(t *Table) { t.Err, t.Stale = nil, time.Time{} }

func (f *feed) run(ctx context.Context) {
	polling, failures, refusals := false, 0, 0
	for ctx.Err() == nil {
		var err error
		pause, started := time.Duration(0), time.Now()
		if f.version == "" || polling {
			if err = f.list(ctx); polling || f.version == "" {
				pause = PollEvery
			}
		} else if err = f.watch(ctx); apierrors.IsForbidden(err) || apierrors.IsMethodNotSupported(err) {
			err, polling, pause = nil, true, PollEvery
			f.update(func(t *Table) { t.Polling = true })
		} else {
			pause = time.Second - time.Since(started) // a watch that ends at once must not spin
		}
		switch {
		case err == nil:
			failures, refusals = 0, 0
		case errors.Is(err, errNoNames) && f.bare:
			f.bare, f.version, pause = false, "", 0
		case apierrors.IsUnauthorized(err) && refusals == 0:
			refusals, pause = 1, 0 // the 401 has had client-go renew the token
		case ctx.Err() == nil:
			f.fail(err)
			pause, failures = min(time.Second/2<<min(failures, 4), PollEvery), failures+1
			if strings.Contains(err.Error(), "getting credentials") || apierrors.IsUnauthorized(err) {
				if refusals++; f.Client.Info.MayPrompt {
					f.update(func(t *Table) { t.Halted = true })
					return
				}
				pause *= time.Duration(min(refusals, 6))
			}
		}
		if cluster.Sleep(ctx, pause) == nil && err != nil {
			// A connection that went silent would otherwise be used again.
			utilnet.CloseIdleConnectionsFor(f.Client.REST().Client.Transport)
		}
	}
}

// list reads all rows. With none to show yet, it starts with a small page.
// Notes need more than a row's cells, so they are read once all rows are in sight.
func (f *feed) list(ctx context.Context) error {
	err := f.listRows(ctx)
	needsMore := hasNotes(f.Type) && (f.bare || rollouts[f.Type.String()] != nil && !f.whole)
	if err != nil || !needsMore {
		return err
	}
	f.bare, f.whole = false, rollouts[f.Type.String()] != nil
	return f.listRows(ctx)
}

func (f *feed) listRows(ctx context.Context) error {
	f.version = ""
	if !f.snapshot().Complete {
		if done, err := f.listFrom(ctx, map[string]string{"limit": strconv.Itoa(firstPage)}, false); done || err != nil {
			return err
		}
	}
	// Version 0 is served from the server's cache, at once and whole, which costs
	// it far less than pages from etcd. The watch makes up for any lag.
	_, err := f.listFrom(ctx, map[string]string{"limit": strconv.Itoa(laterPages), "resourceVersion": "0"}, true)
	return err
}

func (f *feed) listFrom(ctx context.Context, params map[string]string, toEnd bool) (done bool, err error) {
	l := layout{namespace: f.Query.Namespace, across: f.Type.Namespaced && f.Query.Namespace == ""}
	l.noted, l.stalls = hasNotes(f.Type), f.copyOfStalls()
	if f.whole {
		l.rollout = rollouts[f.Type.String()]
	}
	var (
		rows []*Row
		meta metav1.ListMeta
	)
	for {
		err := f.get(ctx, params, func(body io.Reader) (err error) {
			meta, err = l.readPage(body, func(r *Row) { rows = append(rows, r) })
			return err
		})
		if err != nil {
			return false, err
		}
		if done = meta.Continue == ""; done || !toEnd {
			break
		}
		params = map[string]string{"limit": params["limit"], "continue": meta.Continue}
	}
	slices.SortFunc(rows, func(a, b *Row) int { return a.compare(b.Key) })
	if done {
		f.version = meta.ResourceVersion
	}
	f.update(func(t *Table) {
		l.watching = true
		f.layout, t.Rows, t.Complete = l, rows, done
		t.Polling = t.Polling || done && f.version == ""
		recovered(t)
	})
	return done, nil
}

// watch applies changes until the stream ends. That is no error: if the link
// is lost, the next watch finds out.
func (f *feed) watch(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, watchFor+PollEvery)
	defer cancel()
	err := f.get(ctx, map[string]string{
		"watch": "true", "resourceVersion": f.version, "allowWatchBookmarks": "true",
		"timeoutSeconds": strconv.Itoa(int(watchFor.Seconds())),
	}, func(body io.Reader) error {
		f.update(recovered)
		for d := json.NewDecoder(body); ; {
			var event struct {
				Type   watch.EventType
				Object json.RawMessage
			}
			if d.Decode(&event) != nil {
				return nil
			}
			if err := f.apply(event.Type, event.Object); err != nil {
				f.version = ""
				return err
			}
		}
	})
	if apierrors.IsResourceExpired(err) || apierrors.IsGone(err) {
		f.version = ""
		return nil
	}
	return err
}

func (f *feed) apply(kind watch.EventType, body []byte) (err error) {
	if kind == watch.Error {
		status := &apierrors.StatusError{}
		if err := json.Unmarshal(body, &status.ErrStatus); err != nil {
			return err
		}
		return status
	}
	var event struct {
		wireObject
		Rows []wholeRow `json:"rows"`
	}
	d := json.NewDecoder(bytes.NewReader(body))
	d.UseNumber()
	if err := d.Decode(&event); err != nil {
		return err
	}
	if f.version = event.Metadata.ResourceVersion; kind == watch.Bookmark {
		return nil
	}
	var rows []wireRow
	for _, w := range event.Rows {
		rows = append(rows, w.read())
	}
	if event.Metadata.Name != "" {
		rows = []wireRow{event.row()}
	}
	f.update(func(t *Table) {
		for _, w := range rows {
			var r *Row
			if r, err = f.layout.row(w); err != nil {
				return
			}
			switch i, found := find(t.Rows, r.Key); {
			case kind == watch.Deleted && found:
				t.Rows = slices.Delete(t.Rows, i, i+1)
			case found:
				t.Rows[i] = r
			case kind != watch.Deleted:
				t.Rows = slices.Insert(t.Rows, i, r)
			}
		}
	})
	return err
}
