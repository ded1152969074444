package follow

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kamend/kamend/kubeops/health"
)

// Warning is an event.
type Warning struct {
	Message string
	Count   int
	Last    time.Time
}

// onlyState matches an event that repeats a Pod's state and adds nothing, such as "Error: ErrImagePull".
var onlyState = regexp.MustCompile(`^Error: \w+$`)

// latestWarnings returns the last few that differ, the oldest first.
func latestWarnings(events []*corev1.Event) (warnings []Warning) {
	const most = 3
	slices.SortFunc(events, func(a, b *corev1.Event) int {
		return cmp.Or(health.LastSeen(b).Compare(health.LastSeen(a)), cmp.Compare(b.Name, a.Name))
	})
	for _, e := range events {
		w := Warning{strings.Join(strings.Fields(e.Message), " "), int(e.Count), health.LastSeen(e)}
		isNew := !slices.ContainsFunc(warnings, func(later Warning) bool { return later.Message == w.Message })
		if e.Type == corev1.EventTypeWarning && isNew && !onlyState.MatchString(w.Message) && len(warnings) < most {
			warnings = append(warnings, w)
		}
	}
	slices.Reverse(warnings)
	return warnings
}
