package edit

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/skeleton"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/kubeops/tidy"
)

// New starts a session with the skeleton of an object in the buffer. Leaving one
// with blanks as it is cancels, unless the session is unattended: a script must
// hear that nothing was made.
func (w Workspace) New(ctx context.Context, target cluster.Target, unattended bool) (*Session, error) {
	ref := target.Ref()
	if text.Safe(ref.Name) != ref.Name || strings.ContainsAny(ref.Name, "/%") || strings.Trim(ref.Name, ".") == "" {
		return nil, fmt.Errorf("%q cannot be the name of an object", ref.Name)
	}
	if lacksVerb(target.Type, "create") {
		return nil, Refusal(fmt.Sprintf("%s cannot be created", target.Type))
	}
	var fields *schema.Schema
	var g errgroup.Group
	g.Go(func() error { return w.checkNew(ctx, target) })
	g.Go(func() error { fields, _ = w.Client.Schema(ctx, ref.GVK()); return nil }) // the review says if there is none
	err := g.Wait()
	if err != nil {
		return nil, err
	}
	if hasDNSName(ref) && len(validation.IsDNS1123Subdomain(ref.Name)) > 0 {
		return nil, fmt.Errorf("%q cannot be the name of a %s; use up to 253 lower-case letters, digits, - and ., with a letter or digit at each end", ref.Name, ref.Kind)
	}
	s, first := w.Run(), skeleton.For(ref, fields)
	draft := store.Draft{Origin: w.origin(), View: string(tidy.Clean), FromFile: true, New: true, Namespace: target.Namespace, Objects: []object.Ref{ref}}
	return s, s.begin(draft, [][]byte{first}, unattended || firstBlank(first) == 0)
}

// hasDNSName reports whether a kind is known to take only DNS names. Some, such as a Role, take almost any.
func hasDNSName(ref object.Ref) bool {
	switch ref.GVK().Group {
	case "", "apps", "batch":
		return ref.Kind != "Event"
	}
	return false
}

// checkNew spares the user an edit that is sure to be refused.
func (w Workspace) checkNew(ctx context.Context, target cluster.Target) error {
	_, err := w.Client.Get(ctx, target)
	switch {
	case err == nil:
		return Refusal(fmt.Sprintf("%s exists already, and is not overwritten; choose another name, or edit it", target.Ref()))
	case !apierrors.IsNotFound(err):
		return err
	case w.Client.Info.ReadOnly:
		return nil
	}
	target.Name = "" // the right to create cannot be given by name
	allowed, err := w.Client.Can(ctx, "create", target)
	if err == nil && !allowed {
		return Refusal(fmt.Sprintf("you may not create %s here", target.Type))
	}
	return nil
}

// firstBlank returns the first line of a file that has a blank outside a comment, or 0.
func firstBlank(file []byte) int {
	for i, line := range bytes.Split(file, []byte("\n")) {
		if content, _, _ := bytes.Cut(line, []byte("#")); bytes.Contains(content, []byte(skeleton.Blank)) {
			return i + 1
		}
	}
	return 0
}
