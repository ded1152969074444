package follow

import (
	"strings"
	"testing"
	"time"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/health"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/report"
)

func TestWhenAProblemBecomesAFailure(t *testing.T) {
	start := time.Now()
	// Each letter is what is seen for 5 s: a Fault, the same on another Pod, a Delay, an End, nothing, or a cut link.
	seen := map[rune][]health.Problem{
		'F': {{Key: "a", Weight: health.Fault, Since: start.Add(-time.Hour)}}, 'G': {{Key: "b", Weight: health.Fault}},
		'D': {{Key: "a", Weight: health.Delay}}, 'E': {{Key: "a", Weight: health.Final}},
	}
	for _, c := range []struct {
		name, story   string
		trustsCluster bool
		failsAt       int
	}{
		{"a fault that holds", "FFFFFF", false, 4},
		{"a fault that clears", "FFF-FFF", false, -1},
		{"one Pod after another", "FFFGGG", false, -1},
		{"a crash loop that looks well in between", "FDFDDF", false, 5},
		{"a wait for a node", "DDDDDDDD", false, -1},
		{"a fault after a long wait", "DDDDDFF", false, -1},
		{"a final word", "E", false, 0},
		{"time behind a cut link", "FF/////FFFF", false, 9},
		{"a fault that was there long before the look", "F", true, 0},
		{"a later one is timed as seen", "-FFFFF", true, 5},
	} {
		clock, failsAt := clock{trustsCluster: c.trustsCluster}, -1
		for i, letter := range c.story {
			now, p := start.Add(time.Duration(i)*5*time.Second), Progress{Whole: true, Status: health.Status{Problems: seen[letter]}}
			if letter == '/' {
				clock.pause(now)
				continue
			}
			clock.weigh(&p, now)
			if p.State == report.Unhealthy && failsAt < 0 {
				failsAt = i
			}
		}
		if failsAt != c.failsAt {
			t.Errorf("%s: fails at step %d, want %d", c.name, failsAt, c.failsAt)
		}
	}
}

func TestOnlyWhatWasPushedCanBeReverted(t *testing.T) {
	annotated := func(keys ...string) object.Object {
		o := object.Object{"metadata": object.Object{}}
		for _, key := range keys {
			o = object.With(o, "x", "metadata", "annotations", key)
		}
		return o
	}
	for _, c := range []struct {
		before, after, live object.Object
		says                string
	}{
		{annotated(), annotated("mine"), annotated("mine", "theirs"), ""},
		{annotated(), annotated("mine"), annotated("theirs"), "Someone removed metadata.annotations.mine."},
		{annotated("old"), annotated(), annotated("theirs"), ""},
		{annotated("old"), annotated(), annotated("old"), `set metadata.annotations.old back to "x".`},
	} {
		var item Item
		for _, op := range change.Between(c.before, c.after, nil) {
			item.pushed = appendLeaves(item.pushed, op.Path, change.Value{Content: op.From, Present: !op.Added}, change.Value{Content: op.To, Present: !op.Removed})
		}
		if r, reverted := item.revert(c.live); reverted != (c.says != "") || !strings.Contains(r.message, c.says) {
			t.Errorf("%v to %v, now %v: got %q, want %q", c.before, c.after, c.live, r.message, c.says)
		}
	}
}
