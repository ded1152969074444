package health

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// LastSeen returns when an event last happened. The two Event APIs say so in different fields.
func LastSeen(e *corev1.Event) time.Time {
	times := []time.Time{e.LastTimestamp.Time, e.EventTime.Time, e.FirstTimestamp.Time}
	if e.Series != nil {
		times = append(times, e.Series.LastObservedTime.Time)
	}
	if last := slices.MaxFunc(times, time.Time.Compare); !last.IsZero() {
		return last
	}
	return e.CreationTimestamp.Time
}

// lastEvent returns the latest event of one object that a test picks, or nil.
// Times are in whole seconds, so of two as late a warning counts.
func (s Snapshot) lastEvent(of types.UID, picks func(*corev1.Event) bool) (last *corev1.Event) {
	for _, e := range s.Events {
		if e.InvolvedObject.UID != of || !picks(e) {
			continue
		}
		if last == nil || LastSeen(e).After(LastSeen(last)) || LastSeen(e).Equal(LastSeen(last)) && e.Type == corev1.EventTypeWarning {
			last = e
		}
	}
	return last
}

func withReason(reasons ...string) func(*corev1.Event) bool {
	return func(e *corev1.Event) bool { return slices.Contains(reasons, e.Reason) }
}
