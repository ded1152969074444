package cluster_test

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/link"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

func TestTheServersOwn5xxRefusals(t *testing.T) {
	env := sandboxtest.Shared(t)
	c := connect(t, env.Kubeconfig)
	plain := configMap("a", nil)
	padded := func(size int) object.Object {
		// Validation bounds a ConfigMap's data, but not this.
		return object.With(plain, []any{object.Object{"apiVersion": "v1", "kind": "Pod", "uid": "1", "name": strings.Repeat("x", size)}}, "metadata", "ownerReferences")
	}
	for name, test := range map[string]struct {
		method  cluster.Method
		body    object.Object
		webhook func() admissionv1.AdmissionResponse
		says    string
	}{
		"a webhook that fails": {cluster.Create, plain, func() admissionv1.AdmissionResponse { panic(http.ErrAbortHandler) }, "failed calling webhook"},
		"a webhook that denies with 503": {cluster.Create, plain, func() admissionv1.AdmissionResponse {
			return admissionv1.AdmissionResponse{Result: &metav1.Status{Code: 503, Message: "context deadline exceeded"}}
		}, "denied the request"},
		"a webhook with a bad patch": {cluster.Create, plain, func() admissionv1.AdmissionResponse {
			return admissionv1.AdmissionResponse{Allowed: true, Patch: []byte(`[{"op":"add","path":"/no/such","value":1}]`)}
		}, "does not apply"},
		"an apply with an unknown field":  {cluster.Apply, object.With(plain, "x", "spec"), nil, "typed patch object"},
		"an apply that cannot be decoded": {cluster.Apply, object.With(plain, "not base64", "binaryData", "k"), nil, "failed to convert"},
		"too large for etcd":              {cluster.Create, padded(1_700_000), nil, "request is too large"},
		"too large to send to etcd":       {cluster.Create, padded(2_500_000), nil, "larger than max"},
	} {
		t.Run(name, func(t *testing.T) {
			ns := env.Namespace(t)
			if test.webhook != nil {
				env.Webhook(t, ns, sandboxtest.Webhook{Mutating: true, Handle: func(admissionv1.AdmissionRequest) admissionv1.AdmissionResponse { return test.webhook() }})
			}
			_, err := write(t, c, configMaps, ns, test.method, test.body)
			if !apierrors.IsInternalError(err) && !apierrors.IsServiceUnavailable(err) || !strings.Contains(err.Error(), test.says) {
				t.Fatalf("got %v, want a 5xx that says %q", err, test.says)
			}
			if !cluster.Refused(err) || cluster.LinkBroke(err) || stored(t, env, ns) {
				t.Errorf("%v: Refused = %v, LinkBroke = %v, stored = %v", err, cluster.Refused(err), cluster.LinkBroke(err), stored(t, env, ns))
			}
		})
	}
}

func TestWritesWithoutAnAnswer(t *testing.T) {
	env := sandboxtest.Shared(t)
	failAfter := func(code int, message string) func(*link.Proxy, func()) {
		return func(p *link.Proxy, _ func()) { p.FailAfter(link.Writes, code, message) }
	}
	for name, test := range map[string]struct {
		fault         func(p *link.Proxy, cancel func())
		broke, stored bool
	}{
		"etcd is lost":        {failAfter(500, "rpc error: code = Unavailable desc = error reading from server: EOF"), false, true},
		"etcd times out":      {failAfter(500, "etcdserver: request timed out"), false, true},
		"a quoted refusal":    {failAfter(500, `decoding: failed calling webhook "x"`), false, true},
		"the server gives up": {failAfter(504, "Timeout: request did not complete within the allotted timeout"), false, true},
		"a gateway's 408":     {failAfter(408, "stream timeout"), false, true},
		"a gateway's 502":     {func(p *link.Proxy, _ func()) { p.Fail(link.Writes, 1, 502) }, false, false},
		"a gateway's 504":     {func(p *link.Proxy, _ func()) { p.DeliverLate(link.Writes) }, false, false},
		"a cut before":        {func(p *link.Proxy, _ func()) { p.CutBefore(link.Writes, link.Briefly) }, true, false},
		"a cut after":         {func(p *link.Proxy, _ func()) { p.CutAfter(link.Writes, link.UntilHealed) }, true, true},
		"a cancellation":      {func(p *link.Proxy, cancel func()) { p.After(link.Writes, func() { p.Silence(); cancel() }) }, false, true},
	} {
		t.Run(name, func(t *testing.T) {
			ns, proxy := env.Namespace(t), env.Link(t)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			test.fault(proxy, cancel)
			_, err := connect(t, proxy.Kubeconfig).Write(ctx, cluster.Target{Type: configMaps, Namespace: ns}, cluster.Write{Method: cluster.Create, Body: configMap("a", nil)})
			if err == nil || cluster.Refused(err) || cluster.LinkBroke(err) != test.broke {
				t.Errorf("%v: Refused = %v, LinkBroke = %v", err, cluster.Refused(err), cluster.LinkBroke(err))
			}
			if stored(t, env, ns) != test.stored || len(proxy.Requests(link.Writes)) != 1 {
				t.Errorf("stored = %v after %v", stored(t, env, ns), proxy.Requests(link.Writes))
			}
		})
	}
}

func TestATimeOutIsNoAnswer(t *testing.T) {
	env := sandboxtest.Shared(t)
	ns, proxy := env.Namespace(t), env.Link(t)
	c := connect(t, proxy.Kubeconfig, func(f *genericclioptions.ConfigFlags) { f.Timeout = new("1s") })
	sandboxtest.Eventually(t, "a connection", func() error {
		_, err := c.List(t.Context(), configMaps, cluster.Query{Namespace: ns})
		return err
	})
	proxy.Silence()
	if _, err := write(t, c, configMaps, ns, cluster.Create, configMap("a", nil)); err == nil || cluster.Refused(err) || cluster.LinkBroke(err) {
		t.Errorf("%v: Refused = %v, LinkBroke = %v", err, cluster.Refused(err), cluster.LinkBroke(err))
	}
}

func TestWritesThatWereNeverSent(t *testing.T) {
	env := sandboxtest.Shared(t)
	ns, proxy, cut := env.Namespace(t), env.Link(t), env.Link(t)
	cut.Cut()
	for says, kubeconfig := range map[string]string{
		"cannot reach": cut.Kubeconfig,
		"is not trusted": variant(t, proxy.Kubeconfig, func(c *clientcmdapi.Cluster, _ *clientcmdapi.AuthInfo) {
			c.CertificateAuthorityData = env.Config.CAData
		}),
		"login plugin": variant(t, proxy.Kubeconfig, func(_ *clientcmdapi.Cluster, user *clientcmdapi.AuthInfo) {
			*user = clientcmdapi.AuthInfo{Exec: &clientcmdapi.ExecConfig{
				APIVersion: "client.authentication.k8s.io/v1", Command: "false", InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
			}}
		}),
	} {
		c := connect(t, kubeconfig)
		if _, err := write(t, c, configMaps, ns, cluster.Create, configMap("a", nil)); !cluster.Refused(err) || !strings.Contains(c.Explain(err), says) {
			t.Errorf("%s: Refused(%v) = %v", says, err, cluster.Refused(err))
		}
	}
	if sent := proxy.Requests(); len(sent) > 0 {
		t.Errorf("sent %v", sent)
	}
}

func TestAFailedConversionIsARefusalOnlyOnTheWayIn(t *testing.T) {
	env := sandboxtest.Shared(t)
	ns, v1 := env.Namespace(t), newKind(t, env)
	var failsTo atomic.Value
	webhook := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review object.Object
		_ = json.NewDecoder(r.Body).Decode(&review)
		desired, objects := object.String(review, "request", "desiredAPIVersion"), object.List(review, "request", "objects")
		if desired == failsTo.Load() {
			http.Error(w, "down", http.StatusBadGateway)
			return
		}
		for _, o := range objects {
			o.(object.Object)["apiVersion"] = desired
		}
		review["response"] = object.Object{"uid": object.At(review, "request", "uid"), "convertedObjects": objects, "result": object.Object{"status": "Success"}}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(review)
	}))
	defer webhook.Close()
	crd := definition(t, v1, "size")
	storage := object.List(crd, "spec", "versions")[0].(object.Object)
	crd = object.With(crd, []any{storage, object.With(object.With(storage, "v2", "name"), false, "storage")}, "spec", "versions")
	crd = object.With(crd, object.Object{"strategy": "Webhook", "webhook": object.Object{"conversionReviewVersions": []any{"v1"}, "clientConfig": object.Object{
		"url": webhook.URL, "caBundle": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: webhook.Certificate().Raw}),
	}}}, "spec", "conversion")
	env.CreateObject(t, "", crd)

	c := connect(t, env.Kubeconfig)
	v2 := awaitType(t, c, v1.GroupKind().WithVersion("v2"))
	for version, refused := range map[string]bool{"v1": true, "v2": false} {
		failsTo.Store(v1.Group + "/" + version)
		widget := parse(t, `{apiVersion: `+v1.Group+`/v2, kind: Widget, metadata: {namespace: `+ns+`, name: to-`+version+`}}`)
		_, err := write(t, c, v2, ns, cluster.Create, widget)
		if err == nil || !strings.Contains(err.Error(), "conversion webhook") {
			t.Fatalf("to %s: %v", version, err)
		}
		if stored := env.Get(t, object.With(widget, v1.Group+"/v1", "apiVersion")) != nil; cluster.Refused(err) != refused || stored == refused {
			t.Errorf("%v: Refused = %v, stored = %v", err, cluster.Refused(err), stored)
		}
	}
}
