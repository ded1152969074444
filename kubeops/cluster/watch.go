package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/kamend/kamend/kubeops/object"
)

const (
	// watchFor is short, since a watch that does not end on time is the only sign of a silent link.
	watchFor = 15 * time.Second
	// pollEvery is the pace where the user may read but not watch, and of retries at their slowest.
	pollEvery = 2 * time.Second
)

// Watched is what a watch knows of its objects.
type Watched struct {
	// Objects are in no order. A deleted object is not among them.
	Objects []object.Object
	// Deleted is the last object to have gone, as it then was.
	Deleted object.Object
	// Read is set once the server has said what there is.
	Read bool
	// Err is why Objects are out of date, or were never read.
	Err error
}

// WatchOne calls publish with an object as it is now, and again at each change
// of it or of the link, until ctx ends. It outlasts a cut link, and needs only
// the right to get the object.
func (c *Client) WatchOne(ctx context.Context, t Target, publish func(Watched)) {
	t.Subresource = ""
	q := Query{Namespace: t.Namespace, Fields: fields.OneTermEqualSelector("metadata.name", t.Name).String()}
	(&watcher{client: c, target: t, query: q, publish: publish}).run(ctx)
}

// WatchAll is WatchOne for the objects that q selects. Its first reading comes
// from the server's cache, which is quick in a large namespace but may lag a moment.
func (c *Client) WatchAll(ctx context.Context, t Type, q Query, publish func(Watched)) {
	(&watcher{client: c, target: Target{Type: t, Namespace: q.Namespace}, query: q, publish: publish}).run(ctx)
}

type watcher struct {
	client *Client
	// target has a name if one object is watched.
	target  Target
	query   Query
	publish func(Watched)

	objects map[string]object.Object // by namespace and name; nil until read
	deleted object.Object
	// version is where a watch goes on from, or "" if the objects must be read.
	version string
	polling bool
	err     error
}

func (w *watcher) run(ctx context.Context) {
	for failures := 0; ctx.Err() == nil; {
		pause, err := w.step(ctx)
		if err == nil || ctx.Err() != nil {
			failures = 0
			_ = Sleep(ctx, pause) // the loop sees ctx end
			continue
		}
		w.err, failures = err, failures+1
		w.tell()
		loginFails := apierrors.IsUnauthorized(err) || strings.Contains(err.Error(), "getting credentials")
		if loginFails && w.client.Info.MayPrompt && failures > 1 || apierrors.IsForbidden(err) {
			return // asking again would prompt again, or be refused again
		}
		_ = Sleep(ctx, min(time.Duration(failures)*pollEvery/4, pollEvery))
		// A connection that went silent would otherwise be used again.
		utilnet.CloseIdleConnectionsFor(w.client.rest.Client.Transport)
	}
}

// step reads or watches once, and says how long to wait before the next step.
func (w *watcher) step(ctx context.Context) (time.Duration, error) {
	if w.version == "" || w.polling {
		err := w.read(ctx)
		if w.version == "" || w.polling {
			return pollEvery, err
		}
		return 0, err
	}
	started := time.Now()
	err := w.watch(ctx)
	switch {
	case apierrors.IsForbidden(err), apierrors.IsMethodNotSupported(err):
		w.polling, err = true, nil
	case apierrors.IsResourceExpired(err), apierrors.IsGone(err):
		w.version, err = "", nil
	}
	return pollEvery/4 - time.Since(started), err // a watch that ends at once must not spin
}

func (w *watcher) tell() {
	w.publish(Watched{Objects: slices.Collect(maps.Values(w.objects)), Deleted: w.deleted, Read: w.objects != nil, Err: w.err})
}

func (w *watcher) read(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*watchFor)
	defer cancel()
	r := w.client.selecting(w.target.Type, w.query)
	if w.target.Name == "" {
		r.Param("resourceVersion", "0")
	}
	list, err := w.client.do(ctx, r)
	items := object.List(list.Object, "items")
	if w.target.Name != "" && (apierrors.IsForbidden(err) || apierrors.IsMethodNotSupported(err)) {
		items, err = w.get(ctx)
	}
	if err != nil {
		return err
	}
	w.objects, w.version, w.err = map[string]object.Object{}, object.Version(list.Object), nil
	for _, item := range items {
		if o, ok := item.(object.Object); ok {
			o["apiVersion"], o["kind"] = w.target.Type.GVK().ToAPIVersionAndKind()
			w.objects[watchKey(o)] = o
		}
	}
	w.tell()
	return nil
}

// get reads the one object for a user who may not list.
func (w *watcher) get(ctx context.Context) ([]any, error) {
	o, err := w.client.Get(ctx, w.target)
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return []any{o}, err
}

func watchKey(o object.Object) string {
	ref := object.RefOf(o)
	return ref.Namespace + "/" + ref.Name
}

// watch applies changes until the stream ends. That is no error: if the link is
// lost, the next watch finds out.
func (w *watcher) watch(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, watchFor+2*pollEvery)
	defer cancel()
	body, err := w.client.selecting(w.target.Type, w.query).MaxRetries(0).
		Param("watch", "true").Param("resourceVersion", w.version).Param("allowWatchBookmarks", "true").
		Param("timeoutSeconds", strconv.Itoa(int(watchFor.Seconds()))).Stream(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = body.Close() }()
	if w.err != nil {
		w.err = nil
		w.tell()
	}
	for decoder := json.NewDecoder(body); ; {
		var event metav1.WatchEvent
		if decoder.Decode(&event) != nil {
			return ctx.Err()
		}
		if err := w.apply(event); err != nil {
			return err
		}
	}
}

func (w *watcher) apply(event metav1.WatchEvent) error {
	if watch.EventType(event.Type) == watch.Error {
		status := metav1.Status{Code: http.StatusInternalServerError}
		return errors.Join(json.Unmarshal(event.Object.Raw, &status), &apierrors.StatusError{ErrStatus: status})
	}
	var o object.Object
	if err := utiljson.Unmarshal(event.Object.Raw, &o); err != nil {
		return err
	}
	w.version = object.Version(o)
	switch watch.EventType(event.Type) {
	case watch.Bookmark:
		return nil
	case watch.Deleted:
		delete(w.objects, watchKey(o))
		w.deleted = o
	default:
		w.objects[watchKey(o)] = o
	}
	w.tell()
	return nil
}
