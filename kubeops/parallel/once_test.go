package parallel

import (
	"context"
	"errors"
	"testing"
)

func TestWorkIsSharedByKeyAndOutlastsACallerThatGivesUp(t *testing.T) {
	var once Once[string, error]
	release, errSecond := make(chan struct{}), errors.New("the work was done again")
	ctx, giveUp := context.WithCancel(t.Context())
	first := once.Start(ctx, "a", func(ctx context.Context) error {
		<-release
		return ctx.Err()
	})
	again := func(context.Context) error { return errSecond }
	second, other := once.Start(t.Context(), "a", again), once.Start(t.Context(), "b", again)

	giveUp()
	if _, err := first(); !errors.Is(err, context.Canceled) {
		t.Errorf("the caller that gave up got %v", err)
	}
	close(release)
	if result, err := second(); result != nil || err != nil {
		t.Errorf("the other caller got %v and %v", result, err)
	}
	if result, _ := other(); !errors.Is(result, errSecond) {
		t.Errorf("another key got %v", result)
	}
}
