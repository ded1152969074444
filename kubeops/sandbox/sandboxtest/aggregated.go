package sandboxtest

import (
	"errors"
	"fmt"
	"net"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"

	"github.com/kamend/kamend/kubeops/sandbox/link"
)

// An AggregatedAPI is an extension API server behind the real kube-apiserver.
// It serves one namespaced kind with any spec. Like some real ones, it stores
// a dry run, refuses server-side apply and publishes no OpenAPI.
type AggregatedAPI struct {
	// Group is unique to this server. APIVersion is its v1.
	Group, APIVersion string
	// Kind is "Gadget", and Resource "gadgets".
	Kind, Resource string

	mu      sync.Mutex
	objects map[types.NamespacedName]*unstructured.Unstructured
	version int
	writes  []link.Request
}

// Writes returns every request but a GET that reached the extension server,
// dry runs included, in order.
func (a *AggregatedAPI) Writes() []link.Request {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.writes)
}

// AggregatedAPI serves a new API on loopback and registers it. It is ready on
// return, and gone when the test ends.
//
// While it comes and goes, discovery lists a group that does not answer, which
// Helm takes for an error. On a shared server, call it from a test that is not
// parallel; a parallel one needs Start.
func (e *Env) AggregatedAPI(t testing.TB) *AggregatedAPI {
	t.Helper()
	name := e.uniqueName("aggregated")
	gv := schema.GroupVersion{Group: name + ".example.com", Version: "v1"}
	a := &AggregatedAPI{
		Group: gv.Group, APIVersion: gv.String(), Kind: "Gadget", Resource: "gadgets",
		objects: map[types.NamespacedName]*unstructured.Unstructured{},
	}
	server := httptest.NewTLSServer(a.handler())
	t.Cleanup(server.Close)

	// An endpoint may not be on loopback, but an ExternalName may.
	address, ns := server.Listener.Addr().(*net.TCPAddr), e.Namespace(t)
	service := e.Create(t, ns, fmt.Sprintf(`{apiVersion: v1, kind: Service, metadata: {name: %s},
		spec: {type: ExternalName, externalName: %q}}`, name, address.IP))
	registered := e.Create(t, "", fmt.Sprintf(`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.%s},
		spec: {group: %[1]s, version: v1, groupPriorityMinimum: 100, versionPriority: 10, insecureSkipTLSVerify: true,
		service: {namespace: %s, name: %s, port: %d}}}`, gv.Group, ns, name, address.Port))
	t.Cleanup(func() {
		e.Delete(t, registered)
		e.Delete(t, service)
		Eventually(t, a.APIVersion+" to go", func() error {
			listed, _, err := e.discovered(gv)
			if listed {
				return errors.New("still in discovery")
			}
			return err
		})
	})
	Eventually(t, a.APIVersion, func() error {
		_, answering, err := e.discovered(gv)
		if !answering {
			return errors.Join(errors.New("not in discovery"), err)
		}
		_, err = e.Dynamic.Resource(gv.WithResource(a.Resource)).List(background, metav1.ListOptions{})
		return err
	})
	return a
}

// discovered says whether discovery names gv, and whether it has its resources.
func (e *Env) discovered(gv schema.GroupVersion) (listed, answering bool, err error) {
	_, lists, failed, err := discovery.NewDiscoveryClient(e.Client.Discovery().RESTClient()).GroupsAndMaybeResources()
	return lists[gv] != nil || failed[gv] != nil, lists[gv] != nil && len(lists[gv].APIResources) > 0, err
}
