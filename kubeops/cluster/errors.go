package cluster

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// Explain puts an error from this Client in one sentence for the user.
func (c *Client) Explain(err error) string {
	var (
		request *url.Error
		network *net.OpError
		trust   *tls.CertificateVerificationError
	)
	where := c.Info.Server
	if c.Info.Context != "" {
		where = fmt.Sprintf("%s (%s)", c.Info.Context, c.Info.Server)
	}
	switch {
	case errors.Is(err, ErrReadOnly):
		return ErrReadOnly.Error()
	case errors.Is(err, context.Canceled):
		return "interrupted"
	case apierrors.IsUnauthorized(err):
		return "your login to " + where + " has expired or is not accepted; log in again"
	case apierrors.IsTooManyRequests(err):
		return where + " is overloaded and keeps answering 429; try again shortly"
	case errors.As(err, &trust):
		return fmt.Sprintf("the certificate of %s is not trusted: %v", where, trust.Err)
	case apierrors.IsUnexpectedServerError(err) && !Refused(err), apierrors.IsTimeout(err):
		return "the API server of " + where + " did not answer in time, or a gateway before it failed"
	case errors.Is(err, context.DeadlineExceeded), errors.As(err, &request) && request.Timeout():
		return "no answer from " + where + "; check the link to the cluster"
	case request != nil && strings.HasPrefix(request.Err.Error(), "getting credentials: "):
		cause, _, _ := strings.Cut(strings.TrimPrefix(request.Err.Error(), "getting credentials: "), "\n")
		if strings.Contains(cause, "not allowed: policy") || strings.Contains(cause, "credential plugin allowlist") {
			return fmt.Sprintf("your kuberc's credentialPluginPolicy forbids the login plugin for %s: %s", where, cause)
		}
		return fmt.Sprintf("the login plugin for %s failed: %s", where, cause)
	case errors.As(err, &network):
		return fmt.Sprintf("cannot reach %s: %v", where, network.Err)
	case request != nil:
		return fmt.Sprintf("the link to %s was lost: %v", where, request.Err)
	}
	return err.Error()
}
