package sandboxtest

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/kamend/kamend/kubeops/sandbox/link"
)

// A call is one request to an AggregatedAPI. It is served under the lock.
type call struct {
	*http.Request
	key  types.NamespacedName
	body []byte
}

func (a *AggregatedAPI) handler() http.Handler {
	root := "/apis/" + a.APIVersion
	many := root + "/namespaces/{namespace}/" + a.Resource
	mux := http.NewServeMux()
	for pattern, serve := range map[string]func(call) (any, *apierrors.StatusError){
		"GET " + root:                    a.discover,
		"GET " + root + "/" + a.Resource: a.list,
		"GET " + many:                    a.list,
		"POST " + many:                   a.create,
		"GET " + many + "/{name}":        func(c call) (any, *apierrors.StatusError) { return a.find(c) },
		"PUT " + many + "/{name}":        a.update,
		"PATCH " + many + "/{name}":      a.patch,
		"DELETE " + many + "/{name}":     a.delete,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { a.answer(w, r, serve) })
	}
	return mux
}

func (a *AggregatedAPI) answer(w http.ResponseWriter, r *http.Request, serve func(call) (any, *apierrors.StatusError)) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if r.Method != http.MethodGet {
		a.writes = append(a.writes, link.Request{Method: r.Method, URL: &url.URL{Path: r.URL.Path, RawQuery: r.URL.RawQuery}, Header: r.Header.Clone(), Body: body})
	}
	result, failure := serve(call{r, types.NamespacedName{Namespace: r.PathValue("namespace"), Name: r.PathValue("name")}, body})
	w.Header().Set("Content-Type", "application/json")
	if failure != nil {
		status := failure.Status()
		status.APIVersion, status.Kind = "v1", "Status"
		result = status
		w.WriteHeader(int(status.Code))
	} else if r.Method == http.MethodPost {
		w.WriteHeader(http.StatusCreated)
	}
	_ = json.NewEncoder(w).Encode(result)
}

func (a *AggregatedAPI) groupResource() schema.GroupResource {
	return schema.GroupResource{Group: a.Group, Resource: a.Resource}
}

func (a *AggregatedAPI) discover(call) (any, *apierrors.StatusError) {
	return metav1.APIResourceList{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"}, GroupVersion: a.APIVersion,
		APIResources: []metav1.APIResource{{
			Name: a.Resource, SingularName: "gadget", Kind: a.Kind, Namespaced: true,
			Verbs: []string{"create", "delete", "get", "list", "patch", "update"},
		}},
	}, nil
}

func (a *AggregatedAPI) list(c call) (any, *apierrors.StatusError) {
	if c.URL.Query().Has("watch") {
		return nil, apierrors.NewMethodNotSupported(a.groupResource(), "watch")
	}
	selector, err := labels.Parse(c.URL.Query().Get("labelSelector"))
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	list := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": a.APIVersion, "kind": a.Kind + "List"}}
	list.SetResourceVersion(strconv.Itoa(a.version))
	byName := func(x, y types.NamespacedName) int { return cmp.Compare(x.String(), y.String()) }
	for _, key := range slices.SortedFunc(maps.Keys(a.objects), byName) {
		if (c.key.Namespace == "" || c.key.Namespace == key.Namespace) && selector.Matches(labels.Set(a.objects[key].GetLabels())) {
			list.Items = append(list.Items, *a.objects[key])
		}
	}
	return list, nil
}

func (a *AggregatedAPI) find(c call) (*unstructured.Unstructured, *apierrors.StatusError) {
	if a.objects[c.key] == nil {
		return nil, apierrors.NewNotFound(a.groupResource(), c.key.Name)
	}
	return a.objects[c.key], nil
}

func (a *AggregatedAPI) create(c call) (any, *apierrors.StatusError) {
	sent := &unstructured.Unstructured{}
	if err := sent.UnmarshalJSON(c.body); err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	c.key.Name = cmp.Or(sent.GetName(), sent.GetGenerateName()+rand.String(5))
	if a.objects[c.key] != nil {
		return nil, apierrors.NewAlreadyExists(a.groupResource(), c.key.Name)
	}
	return a.store(c.key, sent, uuid.NewUUID(), metav1.Now()), nil
}

func (a *AggregatedAPI) update(c call) (any, *apierrors.StatusError) {
	old, failure := a.find(c)
	if failure != nil {
		return nil, failure
	}
	sent := &unstructured.Unstructured{}
	if err := sent.UnmarshalJSON(c.body); err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	if failure := a.check(old, sent.GetUID(), sent.GetResourceVersion()); failure != nil {
		return nil, failure
	}
	return a.store(c.key, sent, old.GetUID(), old.GetCreationTimestamp()), nil
}

func (a *AggregatedAPI) patch(c call) (any, *apierrors.StatusError) {
	var apply func(document, patch []byte) ([]byte, error)
	switch types.PatchType(c.Header.Get("Content-Type")) {
	case types.MergePatchType:
		apply = jsonpatch.MergePatch
	case types.JSONPatchType:
		apply = applyJSONPatch
	default:
		return nil, &apierrors.StatusError{ErrStatus: metav1.Status{
			Status: metav1.StatusFailure, Code: http.StatusUnsupportedMediaType, Reason: metav1.StatusReasonUnsupportedMediaType,
			Message: "the body of the request was in an unknown format - accepted media types include: application/json-patch+json, application/merge-patch+json",
		}}
	}
	old, failure := a.find(c)
	if failure != nil {
		return nil, failure
	}
	document, err := old.MarshalJSON()
	if err == nil {
		c.body, err = apply(document, c.body)
	}
	if err != nil {
		// kube-apiserver answers a failed test in the same way.
		return nil, apierrors.NewGenericServerResponse(http.StatusUnprocessableEntity, "", schema.GroupResource{}, "", err.Error(), 0, false)
	}
	return a.update(c)
}

func applyJSONPatch(document, patch []byte) ([]byte, error) {
	operations, err := jsonpatch.DecodePatch(patch)
	if err != nil {
		return nil, err
	}
	return operations.Apply(document)
}

func (a *AggregatedAPI) delete(c call) (any, *apierrors.StatusError) {
	old, failure := a.find(c)
	if failure != nil {
		return nil, failure
	}
	var options struct {
		Preconditions struct {
			UID             types.UID
			ResourceVersion string
		}
	}
	if err := json.Unmarshal(c.body, &options); err != nil && len(c.body) > 0 {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	if failure := a.check(old, options.Preconditions.UID, options.Preconditions.ResourceVersion); failure != nil {
		return nil, failure
	}
	a.version++
	delete(a.objects, c.key)
	return old, nil
}

// check refuses a write that names another uid or resourceVersion than old's.
func (a *AggregatedAPI) check(old *unstructured.Unstructured, uid types.UID, version string) *apierrors.StatusError {
	if uid != "" && uid != old.GetUID() || version != "" && version != old.GetResourceVersion() {
		return apierrors.NewConflict(a.groupResource(), old.GetName(), errors.New("the object has been modified; please apply your changes to the latest version and try again"))
	}
	return nil
}

func (a *AggregatedAPI) store(key types.NamespacedName, o *unstructured.Unstructured, uid types.UID, created metav1.Time) *unstructured.Unstructured {
	a.version++
	o.SetNamespace(key.Namespace)
	o.SetName(key.Name)
	o.SetUID(uid)
	o.SetCreationTimestamp(created)
	o.SetResourceVersion(strconv.Itoa(a.version))
	a.objects[key] = o
	return o
}
