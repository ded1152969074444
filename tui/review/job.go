package review

import (
	"context"
	"sync"
	"time"

	tea "github.com/charmbracelet/bubbletea"
)

// signalPatience is how long a write may go on after a signal. It is better finished than interrupted.
const signalPatience = 10 * time.Second

// job is background work that has the session to itself. There is one at a time.
type job struct {
	label string
	// writes is set if the work may change the cluster. Only an interrupt stops it.
	writes      bool
	interrupted bool
	cancel      context.CancelFunc
	// result does the work, once, or waits for it. So the result is not lost
	// where the program ends before the job's command has run or reported.
	result   func() tea.Msg
	progress chan string
	done     chan struct{}
}

type (
	jobDoneMsg  struct{}
	progressMsg struct {
		job   *job
		label string
	}
)

func newJob(ctx context.Context, label string, work func(context.Context) tea.Msg) *job {
	j := &job{label: label, done: make(chan struct{})}
	ctx, j.cancel = context.WithCancel(ctx)
	j.result = sync.OnceValue(func() tea.Msg {
		defer close(j.done)
		return work(ctx)
	})
	return j
}

// newWriteJob returns a job that outlives ctx, so that a hang-up does not cut a write short.
func newWriteJob(ctx context.Context, label string, work func(ctx context.Context, progress func(string)) tea.Msg) *job {
	progress := make(chan string, 16)
	report := func(label string) {
		select {
		case progress <- label:
		default: // the screen is gone or behind, and the write must not wait for it
		}
	}
	j := newJob(context.WithoutCancel(ctx), label, func(ctx context.Context) tea.Msg { return work(ctx, report) })
	j.writes, j.progress = true, progress
	return j
}

func (j *job) cmd() tea.Cmd {
	return tea.Batch(j.nextProgress(), func() tea.Msg {
		j.result()
		return jobDoneMsg{}
	})
}

func (j *job) nextProgress() tea.Cmd {
	if j.progress == nil {
		return nil
	}
	return func() tea.Msg {
		select {
		case label := <-j.progress:
			return progressMsg{j, label}
		case <-j.done:
			return nil
		}
	}
}

func (j *job) noteProgress(label string) tea.Cmd {
	if !j.interrupted {
		j.label = label
	}
	return j.nextProgress()
}

func (j *job) interrupt() {
	j.interrupted = true
	if j.writes {
		j.label = "Interrupted. Finding out what state the cluster is in."
	}
	j.cancel()
}

// await waits for the work, which it interrupts once its patience has run out.
func (j *job) await() {
	defer time.AfterFunc(signalPatience, j.cancel).Stop()
	j.result()
}
