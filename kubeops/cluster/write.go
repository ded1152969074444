package cluster

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/kamend/kamend/kubeops/object"
)

// Method is a way of writing an object.
type Method struct{ verb, contentType string }

// The methods.
var (
	Create     = Method{http.MethodPost, "application/json"}
	Update     = Method{http.MethodPut, "application/json"}
	JSONPatch  = Method{http.MethodPatch, string(types.JSONPatchType)}
	MergePatch = Method{http.MethodPatch, string(types.MergePatchType)}
	Apply      = Method{http.MethodPatch, string(types.ApplyPatchType)}
)

// Write is one write request. The server is told to refuse unknown fields.
type Write struct {
	Method Method
	// Body is an object or a patch, to be sent as JSON.
	Body    any
	Manager string
	Force   bool
	DryRun  bool
}

// Reply is the server's answer. It has the warnings of a refusal too.
type Reply struct {
	Object   object.Object
	Warnings []string
}

// Write sends w to t.
func (c *Client) Write(ctx context.Context, t Target, w Write) (Reply, error) {
	body, err := encodeBody(w.Body)
	if err != nil {
		return Reply{}, err
	}
	if w.Method == Create {
		t.Name = ""
	}
	r := c.request(w.Method.verb, t).SetHeader("Content-Type", w.Method.contentType).
		Param("fieldManager", w.Manager).Param("fieldValidation", metav1.FieldValidationStrict)
	if w.Force && w.Method == Apply {
		r.Param("force", "true")
	}
	if w.DryRun {
		r.Param("dryRun", metav1.DryRunAll)
	}
	reply, err := c.once(ctx, r.Body(body))
	if !w.DryRun {
		err = doubtConversion(t.Type, err)
	}
	return reply, err
}

// Delete deletes the object at t if it is still the one given, unchanged when
// version is set. There is no dry run of it: one sent wrongly really deletes.
func (c *Client) Delete(ctx context.Context, t Target, uid, version string, policy metav1.DeletionPropagation) error {
	options := metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(uid), PropagationPolicy: &policy}
	options.APIVersion, options.Kind = "v1", "DeleteOptions"
	if version != "" {
		options.Preconditions.ResourceVersion = &version
	}
	body, err := json.Marshal(options)
	if err != nil {
		return err
	}
	_, err = c.once(ctx, c.request(http.MethodDelete, t).SetHeader("Content-Type", "application/json").Body(body))
	return doubtConversion(t.Type, err)
}

// once sends a write again only after a 429, which says that it was not
// carried out. client-go would also repeat it after a 5xx, which does not.
func (c *Client) once(ctx context.Context, r *rest.Request) (Reply, error) {
	const tries = 10
	r.MaxRetries(0)
	for try := 1; ; try++ {
		reply, err := c.do(ctx, r)
		if !apierrors.IsTooManyRequests(err) || try == tries {
			return reply, err
		}
		seconds, _ := apierrors.SuggestsClientDelay(err)
		if Sleep(ctx, time.Duration(min(max(seconds, 1), 10))*time.Second) != nil {
			return reply, err
		}
	}
}
