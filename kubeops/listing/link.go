package listing

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http/httptrace"
	"net/url"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/cluster"
)

// A link that drops packets looks just like a cluster in which nothing happens.
// So after quietFor the server is asked for a sign of life; with none after
// doubtAfter the rows are stale, and after giveUpAfter the request is made anew.
const (
	quietFor    = 3 * time.Second
	doubtAfter  = 2 * time.Second
	giveUpAfter = 6 * time.Second
)

var errSilent = fmt.Errorf("the link is silent: %w", context.DeadlineExceeded)

// get hands the body of a list or watch request to read.
func (f *feed) get(ctx context.Context, params map[string]string, read func(io.Reader) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	request := f.Client.REST().Get().AbsPath(f.Type.Root()).Resource(f.Type.Resource).
		NamespaceIfScoped(f.Query.Namespace, f.Query.Namespace != "").MaxRetries(2).
		SetHeader("Accept", "application/json;as=Table;v=v1;g=meta.k8s.io,application/json")
	params["labelSelector"], params["fieldSelector"] = f.Query.Labels, f.Query.Fields
	if f.bare {
		params["includeObject"] = "None"
	} else if f.whole {
		params["includeObject"] = "Object"
	}
	for name, value := range params {
		if value != "" {
			request.Param(name, value)
		}
	}
	body, err := request.Stream(onSend(ctx, func() { f.Go(func() { cancel(f.monitor(ctx)) }) }))
	if err == nil {
		f.hear()
		err = read(listener{body, f})
		_ = body.Close() // it was only read
	}
	if cause := context.Cause(ctx); cause != nil && !errors.Is(cause, ctx.Err()) {
		return cause
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return &url.Error{Op: "Get", URL: f.Client.Info.Server, Err: io.ErrUnexpectedEOF}
	}
	return err
}

// onSend calls start when a request first reaches for the network, which is
// after any login: a person who types a password is not a silent link.
func onSend(ctx context.Context, start func()) context.Context {
	start = sync.OnceFunc(start)
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GetConn: func(string) { start() }})
}

type listener struct {
	io.Reader
	feed *feed
}

func (l listener) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	if n > 0 {
		l.feed.hear()
	}
	return n, err
}

func (f *feed) hear() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.heard = time.Now(); f.doubted {
		f.doubted = false
		f.notify()
	}
}

func (f *feed) silence() time.Duration {
	f.mu.Lock()
	defer f.mu.Unlock()
	return time.Since(f.heard)
}

// monitor returns when ctx ends or the link is found dead.
func (f *feed) monitor(ctx context.Context) error {
	for wait := quietFor; cluster.Sleep(ctx, wait) == nil; wait = quietFor - f.silence() {
		if f.silence() >= quietFor {
			if err := f.probe(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *feed) probe(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timers := func() {
		if cluster.Sleep(ctx, doubtAfter) != nil {
			return
		}
		// With no rows yet there is nothing to doubt, and a slow start is no failure.
		f.update(func(*Table) { f.doubted = f.layout.columns != nil && time.Since(f.heard) >= doubtAfter })
		if cluster.Sleep(ctx, giveUpAfter-doubtAfter) == nil && f.silence() >= giveUpAfter {
			cancel(errSilent)
		}
	}
	err := f.Client.REST().Get().AbsPath("/version").MaxRetries(0).Do(onSend(ctx, func() { f.Go(timers) })).Error()
	var answer apierrors.APIStatus
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil && (!errors.As(err, &answer) || apierrors.IsUnauthorized(err)):
		return err
	}
	f.hear()
	return nil
}
