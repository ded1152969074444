package follow

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestWarningsThatAddNothingAreLeftOut(t *testing.T) {
	var events []*corev1.Event
	for i, message := range []string{"a", "b", "c", "d", "c", "Error: ErrImagePull", "Error: no key x"} {
		events = append(events, &corev1.Event{Type: corev1.EventTypeWarning, Message: message, LastTimestamp: metav1.NewTime(time.Unix(int64(i+1), 0))})
	}
	var said []string
	for _, w := range latestWarnings(append(events, &corev1.Event{Type: corev1.EventTypeNormal, Message: "pulled", LastTimestamp: metav1.Now()})) {
		said = append(said, w.Message)
	}
	if got := fmt.Sprint(said); got != "[d c Error: no key x]" {
		t.Errorf("got %s", got)
	}
}
