package cluster

import (
	"context"
	"crypto/sha512"
	"errors"
	"fmt"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kamend/kamend/kubeops/schema"
)

const (
	openAPIRoot = "/openapi/v3"
	// The server confirms a cached document before each use, so its age hardly matters.
	documentMaxAge = 90 * 24 * time.Hour
)

// document is the server's answer about one group version's OpenAPI. It has no
// kinds if there is none to be had.
type document struct {
	schema.Document
	etag string
	// asked is when the request began.
	asked time.Time
	// notFound is true after a 404, which may pass, unlike a 403.
	notFound bool
}

// fetchDocument asks for a document in one round trip, and is sent it only if
// the copy on disk is out of date. The index at /openapi/v3 could tell that
// too, but it lags a changed definition by up to a second.
func (c *Client) fetchDocument(ctx context.Context, gv runtimeschema.GroupVersion) (*document, error) {
	path := documentPath(gv)
	doc := &document{asked: time.Now()}
	request := c.rest.Get().AbsPath(path)
	cached := c.cache.read(path, documentMaxAge)
	if len(cached) > 0 {
		doc.etag = etagOf(cached)
		request.SetHeader("If-None-Match", doc.etag)
	}
	data, err := c.getRaw(ctx, request)
	var status apierrors.APIStatus
	switch {
	case errors.As(err, &status) && status.Status().Code == http.StatusNotModified:
		data = cached
	case apierrors.IsNotFound(err), apierrors.IsForbidden(err):
		return &document{asked: doc.asked, notFound: apierrors.IsNotFound(err)}, nil
	case err != nil:
		return nil, err
	default:
		doc.etag = etagOf(data)
		c.cache.write(path, data)
	}
	doc.Document, _ = schema.ParseDocument(data) // an unreadable document is as good as none
	return doc, nil
}

func documentPath(gv runtimeschema.GroupVersion) string {
	return openAPIRoot + Type{Group: gv.Group, Version: gv.Version}.Root()
}

// etagOf computes the tag that the API server gives a document. A server that
// tags in another way sends the whole document each time.
func etagOf(data []byte) string { return fmt.Sprintf(`"%X"`, sha512.Sum512(data)) }

// publishesOpenAPI reports whether any document can be had from this server.
func (c *Client) publishesOpenAPI(ctx context.Context) bool {
	_, err := c.getRaw(ctx, c.rest.Get().AbsPath(openAPIRoot))
	return err == nil
}
