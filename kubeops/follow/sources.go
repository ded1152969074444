package follow

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/health"
	"github.com/kamend/kamend/kubeops/object"
)

// logLines is how much of a crashed container's log is read.
const logLines = 10

// Every server has these types, so no round trip goes on discovery.
var (
	eventType     = cluster.Type{Version: "v1", Resource: "events", Kind: "Event", Namespaced: true}
	revisionTypes = map[string]cluster.Type{"ReplicaSet": cluster.ReplicaSets, "Job": cluster.Jobs, "ControllerRevision": cluster.ControllerRevisions}
)

// feed is one watch or request, and what it has brought. The zero feed is not needed, and so lacks nothing.
type feed struct {
	// key says what is asked for.
	key  string
	stop context.CancelFunc
	cluster.Watched
	lines []string
}

func (f *feed) pending() bool   { return f.key != "" && !f.Read && f.Err == nil }
func (f *feed) forbidden() bool { return apierrors.IsForbidden(f.Err) }

// sources are all that is read for one object.
type sources struct {
	ctx    context.Context
	client *cluster.Client
	inbox  *inbox

	object, revisions, pods, events, podEvents, log *feed
	// changed is set by news, until the tracker has judged it.
	changed bool
	// typedPods saves converting each Pod again when another changes.
	typedPods map[string]*corev1.Pod
}

func newSources(ctx context.Context, c *cluster.Client, in *inbox) *sources {
	return &sources{ctx: ctx, client: c, inbox: in, object: &feed{}, revisions: &feed{}, pods: &feed{}, events: &feed{}, podEvents: &feed{}, log: &feed{}, changed: true}
}

// aim replaces a feed, unless it already has that key or the user may not read it.
func (s *sources) aim(at **feed, key string, run func(context.Context, *feed)) {
	old := *at
	if old.key == key || old.forbidden() {
		return
	}
	if old.stop != nil {
		old.stop()
	}
	ctx, stop := context.WithCancel(s.ctx)
	f := &feed{key: key, stop: stop}
	*at = f
	if key != "" {
		go func() {
			defer utilruntime.HandleCrash()
			run(ctx, f)
		}()
	}
}

func (s *sources) receiver(f *feed) func(cluster.Watched) {
	return func(w cluster.Watched) { s.inbox.post(f, func() { f.Watched, s.changed = w, true }) }
}

func (s *sources) watchObject(t cluster.Target) {
	s.aim(&s.object, t.Name, func(ctx context.Context, f *feed) { s.client.WatchOne(ctx, t, s.receiver(f)) })
}

func (s *sources) watchAll(at **feed, kind cluster.Type, q cluster.Query) {
	s.aim(at, q.Labels+q.Fields, func(ctx context.Context, f *feed) { s.client.WatchAll(ctx, kind, q, s.receiver(f)) })
}

// watchPodsOf watches the Pods and revisions of a workload, and no others.
func (s *sources) watchPodsOf(o object.Object) {
	needs := health.NeedsOf(o, s.revisions.Objects...)
	q := cluster.Query{Namespace: object.RefOf(o).Namespace, Labels: needs.Selector}
	s.watchAll(&s.pods, cluster.Pods, q)
	if needs.Revisions == "Job" {
		q.Labels, q.Fields = "", "metadata.namespace="+q.Namespace // a feed with no selector would not start
	}
	if needs.Revisions != "" {
		s.watchAll(&s.revisions, revisionTypes[needs.Revisions], q)
	}
}

// watchEvents watches those of one object, or with no uid stops watching.
func (s *sources) watchEvents(at **feed, namespace, uid string) {
	q := cluster.Query{Namespace: namespace}
	if uid != "" {
		q.Fields = "involvedObject.uid=" + uid
	}
	s.watchAll(at, eventType, q)
}

// readLog reads a crashed container's log, once for each crash.
func (s *sources) readLog(from cluster.LogSource, restarts int) {
	s.aim(&s.log, fmt.Sprint(from, restarts), func(ctx context.Context, f *feed) {
		// The log comes from the node, which may be the thing that is broken.
		ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		lines, err := s.client.LogTail(ctx, from, logLines)
		s.inbox.post(f, func() { f.lines, f.Read, f.Err, s.changed = lines, err == nil, err, true })
	})
}

// live returns the object, or if it is gone, as it last was if that was seen.
func (s *sources) live() (o object.Object, exists bool) {
	if len(s.object.Objects) == 0 {
		return s.object.Deleted, false
	}
	return s.object.Objects[0], true
}

func (s *sources) snapshot(live object.Object) health.Snapshot {
	snapshot := health.Snapshot{Object: live, Revisions: s.revisions.Objects, PodsUnread: !s.pods.Read}
	typed := make(map[string]*corev1.Pod, len(s.pods.Objects))
	for _, o := range s.pods.Objects {
		key := object.UID(o) + object.Version(o)
		if typed[key] = s.typedPods[key]; typed[key] == nil {
			typed[key] = object.Typed[corev1.Pod](o)
		}
		snapshot.Pods = append(snapshot.Pods, typed[key])
	}
	s.typedPods = typed
	for _, f := range []*feed{s.events, s.podEvents} {
		for _, o := range f.Objects {
			snapshot.Events = append(snapshot.Events, object.Typed[corev1.Event](o))
		}
	}
	return snapshot
}

// staleness returns why the verdict may be out of date, or nil.
func (s *sources) staleness() error {
	for _, f := range []*feed{s.object, s.revisions, s.pods} {
		if f.Err != nil && (f == s.object || !f.forbidden()) {
			return f.Err
		}
	}
	return nil
}

func (s *sources) notes(o object.Object) (notes []string) {
	switch {
	case s.pods.forbidden():
		notes = append(notes, "You may not list Pods, so a failure shows only once the workload itself reports it.")
	case s.revisions.forbidden() && health.NeedsOf(o).Revisions == "Job":
		notes = append(notes, "You may not list Jobs, so one that fails is not seen.")
	case s.revisions.forbidden():
		notes = append(notes, "You may not list its revisions, so old and new Pods may be mixed up.")
	}
	if s.events.forbidden() || s.podEvents.forbidden() {
		notes = append(notes, "You may not list events, so a reason may be missing or lack its detail.")
	}
	if s.log.forbidden() {
		notes = append(notes, "You may not read logs.")
	} else if s.log.Err != nil {
		notes = append(notes, "The log cannot be read: "+s.client.Explain(s.log.Err))
	}
	return notes
}
