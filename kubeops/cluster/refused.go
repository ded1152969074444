package cluster

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"syscall"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilnet "k8s.io/apimachinery/pkg/util/net"
)

// statusClientClosed is what some gateways answer when they abandon a request.
const statusClientClosed = 499

// beforeStorage matches the 5xx answers that the API server gives before it
// asks etcd to store anything, and etcd's own refusal.
var beforeStorage = regexp.MustCompile(`^(Internal error occurred: )?(` + strings.Join([]string{
	// Admission: a webhook is down, denies with a 5xx, or returns a bad patch.
	`failed calling webhook "`,
	`admission webhook "`,
	`(add|remove|replace|move|copy) operation does not apply`,
	`resource quota evaluation timed out`,
	// Server-side apply cannot type, merge or convert the patch.
	`failed to create (typed (patch|live) object|manager for existing fields)`,
	`failed to convert (new|old|live|new typed) object`,
	`failed to convert to unversioned`,
	`failed to (decode managed fields|merge config|prune fields|compare objects)`,
	// A Service needs an address or a port, and the range is full.
	`failed to allocate a (serviceIP|nodePort)`,
	// The object is too large for etcd, or for the connection to it.
	`etcdserver: request is too large`,
	`rpc error: code = ResourceExhausted desc = trying to send message larger than max`,
	// But see doubtConversion.
	conversionFailure,
}, "|") + `)`)

const conversionFailure = `conversion webhook for `

// unsentError wraps the failure of a request that never had a connection.
type unsentError struct{ error }

func (e unsentError) Unwrap() error { return e.error }

// doubtfulError wraps an answer that reads as a refusal but can follow a commit.
type doubtfulError struct{ error }

func (e doubtfulError) Unwrap() error { return e.error }

// Refused reports whether err shows that a write was not carried out: the
// server turned it down, or it was never sent. After any other error it may
// have been. That includes a 5xx that is not known to be a refusal: a server
// that loses etcd just after a commit answers 500.
func Refused(err error) bool {
	var (
		status  apierrors.APIStatus
		network *net.OpError
	)
	if errors.As(err, &doubtfulError{}) {
		return false
	}
	if !errors.As(err, &status) {
		return errors.As(err, &unsentError{}) || errors.Is(err, ErrReadOnly) || errors.As(err, &network) && network.Op == "dial"
	}
	s := status.Status()
	gaveUp := s.Code == http.StatusRequestTimeout || s.Code == statusClientClosed
	return s.Code < http.StatusInternalServerError && !gaveUp || beforeStorage.MatchString(s.Message)
}

// doubtConversion marks a failed conversion that may have followed the commit.
// The server converts a write to the storage version before it stores it, and
// converts the result back afterwards. The message names the version converted
// from, so only the version that was written proves that nothing was stored.
func doubtConversion(t Type, err error) error {
	if err == nil {
		return nil
	}
	from, failed := strings.CutPrefix(strings.TrimPrefix(err.Error(), "Internal error occurred: "), conversionFailure)
	if failed && !strings.HasPrefix(from, t.GVK().String()+" ") {
		return doubtfulError{err}
	}
	return err
}

// LinkBroke reports whether the connection itself was reset or closed, so that
// nobody is left holding the request. After a 5xx, a gateway's answer, a
// time-out or a cancellation, the request may still be on its way.
func LinkBroke(err error) bool {
	var (
		status  apierrors.APIStatus
		request *url.Error
	)
	if err == nil || errors.As(err, &status) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) || utilnet.IsTimeout(err) {
		return false
	}
	for _, closed := range []error{io.EOF, io.ErrUnexpectedEOF, syscall.ECONNRESET, syscall.EPIPE} {
		if errors.Is(err, closed) {
			return true
		}
	}
	return errors.As(err, &request) && utilnet.IsProbableEOF(request)
}
