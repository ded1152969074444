package follow

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/health"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/report"
)

// tracker follows one item.
type tracker struct {
	item    Item
	sources *sources
	secrets secrets
	clock   clock
	last    Progress
	judged  time.Time
	// ranWell is set once it has been healthy with Pods.
	ranWell bool
}

func newTracker(item Item, s *sources, secrets secrets) *tracker {
	s.watchObject(item.Target)
	s.watchPodsOf(item.after) // a round trip sooner than once the object is read
	return &tracker{item: item, sources: s, secrets: secrets, clock: clock{trustsCluster: !item.afterPush}}
}

func (t *tracker) dependsOnTime() bool {
	return t.last.State == report.Progressing || t.last.State == report.Unhealthy || t.last.restRolls
}

func (t *tracker) update(now time.Time) Progress {
	if t.sources.changed || t.dependsOnTime() && now.Sub(t.judged) >= tick {
		t.sources.changed, t.judged = false, now
		t.last = t.judge(now)
	}
	return t.last
}

func (t *tracker) judge(now time.Time) Progress {
	s := t.sources
	p := Progress{Ref: t.item.Target.Ref(), Read: s.object.Read, Err: s.staleness()}
	switch {
	case !s.object.Read:
		p.State, p.Message = report.Progressing, "It has not been read yet."
		if p.Err != nil {
			p.Reason, p.Message = "Unreadable", "It cannot be read: "+s.client.Explain(p.Err)+"."
		}
		p.Held, p.Whole = s.object.forbidden(), s.object.forbidden()
		return p
	case p.Err != nil && t.last.Read:
		// What is not seen may have healed, so the time until it is seen again does not count.
		t.clock.pause(now)
		t.last.Err, t.last.Whole, t.last.FailsIn = p.Err, false, 0
		return t.last
	}
	live, exists := s.live()
	if !exists && !health.HasEnded(live) || t.item.deletes && (!exists || t.item.uid != object.UID(live)) {
		return t.gone(p)
	}
	snapshot := s.snapshot(live)
	snapshot.Before, snapshot.Now = t.item.before, now
	p.Status, p.Gone = health.Judge(snapshot), !exists || object.Terminating(live)
	s.watchPodsOf(live)
	t.lookCloser(live, p.Status)
	counted := p.Err == nil && !s.pods.pending() && !s.revisions.pending()
	p.Whole = counted && (p.Status.Done || !s.events.pending() && !s.podEvents.pending() && !s.log.pending())
	t.clock.weigh(&p, now)
	if p.State == report.Healthy && !counted {
		p.State = report.Progressing
	}
	p.Notes = s.notes(live)
	if p.State != report.Healthy {
		t.addEvidence(&p, snapshot.Events)
	}
	t.holdAgainstPush(&p, live)
	return p
}

// holdAgainstPush tells the push's own outcome from what others did before or since.
func (t *tracker) holdAgainstPush(p *Progress, live object.Object) {
	// The cluster's times are in whole seconds.
	isOld := func(problem health.Problem) bool {
		return !problem.Since.IsZero() && problem.Since.Before(t.item.pushedAt.Add(-time.Second))
	}
	if problems := p.Status.Problems; len(problems) > 0 && !slices.ContainsFunc(problems, func(x health.Problem) bool { return !isOld(x) }) {
		p.Inherited, p.Notes = true, append(p.Notes, "This began before the push.")
	}
	t.ranWell = t.ranWell || p.State == report.Healthy && p.Status.Wanted > 0
	emptied := object.Int(t.item.after, "spec", "replicas") > 0 && object.At(live, "spec", "replicas") == int64(0)
	if emptied && !t.ranWell && health.Rolls(t.item.before, t.item.after) {
		p.Rollout, p.Held = report.Rollout{State: report.Progressing, Reason: "ScaledToZero", Message: "It was scaled to 0 before the change was seen to work."}, true
	}
	r, reverted := t.item.revert(live)
	switch {
	case !reverted:
	case r.partly && p.State == report.Unhealthy:
		p.Notes = append(p.Notes, r.message)
	case r.partly && p.isOnItsWay():
		p.restRolls = true
		p.Rollout = report.Rollout{State: report.Reverted, Reason: "Reverted", Message: r.message + " The rest of the push stands. " + p.Message, By: r.by}
	case r.partly:
		r.message += " The rest of the push stands."
		fallthrough
	default:
		p.Rollout = report.Rollout{State: report.Reverted, Reason: "Reverted", Message: r.message, By: r.by}
		p.Held, p.FailsIn, p.Warnings, p.Log = false, 0, nil, Log{}
	}
}

// gone is the progress of an object that no longer exists.
func (t *tracker) gone(p Progress) Progress {
	p.Whole, p.Gone = true, true
	switch {
	case t.item.deletes:
		p.State, p.Message = report.Healthy, "It is gone."
	case t.item.afterPush:
		p.Rollout = report.Rollout{State: report.Reverted, Reason: "Deleted", Message: "It has been deleted since the push."}
	default:
		p.Rollout = report.Rollout{State: report.Unhealthy, Reason: "Deleted", Message: "It no longer exists."}
	}
	return p
}

// lookCloser watches the events of an object that is not done, and of one of its
// Pods. They are alike, and each watch of events is work for etcd.
func (t *tracker) lookCloser(o object.Object, status health.Status) {
	s, namespace := t.sources, t.item.Target.Ref().Namespace
	if status.Done {
		s.watchEvents(&s.podEvents, namespace, "")
		return
	}
	s.watchEvents(&s.events, namespace, object.UID(o))
	pod := troubledPod(status)
	if string(pod.UID) != object.UID(o) {
		s.watchEvents(&s.podEvents, namespace, string(pod.UID))
	}
	if pod.Problem != nil && pod.Problem.Crash != nil {
		crash := pod.Problem.Crash
		s.readLog(cluster.LogSource{Namespace: namespace, Pod: pod.Name, Container: crash.Container, Previous: crash.Previous}, crash.Restarts)
	}
}

// troubledPod returns the Pod of the gravest problem, or else a new one that is still starting.
func troubledPod(status health.Status) health.Pod {
	at := slices.IndexFunc(status.Pods, func(pod health.Pod) bool { return len(status.Problems) > 0 && pod.Name == status.Problems[0].Pod })
	if at < 0 {
		at = slices.IndexFunc(status.Pods, func(pod health.Pod) bool { return pod.New && (pod.State == health.Starting || pod.Problem != nil) })
	}
	if at < 0 {
		return health.Pod{}
	}
	return status.Pods[at]
}

func (t *tracker) addEvidence(p *Progress, events []*corev1.Event) {
	p.Message, p.Warnings = t.secrets.fromMessage(p.Message), latestWarnings(events)
	for i, w := range p.Warnings {
		p.Warnings[i].Message = t.secrets.fromMessage(w.Message)
	}
	pod := troubledPod(p.Status)
	if pod.Problem == nil || pod.Problem.Crash == nil {
		return
	}
	p.Log = Log{Pod: pod.Name, Container: pod.Problem.Crash.Container}
	for _, line := range t.sources.log.lines {
		p.Log.Lines = append(p.Log.Lines, t.secrets.fromLog(line))
	}
	// The last crash's lines stay up until the next one's have come.
	if p.Log.Lines == nil && t.last.Log.Pod == pod.Name {
		p.Log = t.last.Log
	}
}
