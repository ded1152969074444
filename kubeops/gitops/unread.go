package gitops

import (
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/text"
)

var errUnnamed = errors.New("not named")

// unread is why a managing object could not be read, as a clause with a place for that object.
type unread string

const (
	elsewhere unread = "%s is not in this cluster"
	forbidden unread = "you may not read %s"
)

func whyUnread(err error) unread {
	_, noType := errors.AsType[*cluster.UnknownTypeError](err)
	switch {
	case errors.Is(err, errUnnamed):
		return "the object does not name %s"
	case noType, apierrors.IsNotFound(err):
		return elsewhere
	case apierrors.IsForbidden(err):
		return forbidden
	}
	return "%s could not be read"
}

func (u unread) clause(what string) string { return fmt.Sprintf(string(u), what) }

func (u unread) of(what string) string { return text.Sentence(u.clause(what)) }
