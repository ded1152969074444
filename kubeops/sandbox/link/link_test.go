package link_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	clientv1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/kamend/kamend/kubeops/sandbox/link"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

func TestMain(m *testing.M) { sandboxtest.Main(m) }

// setUp returns a proxy, and clients that go through it and around it.
func setUp(t testing.TB) (proxy *link.Proxy, through, direct clientv1.ConfigMapInterface) {
	env := sandboxtest.Shared(t)
	ns := env.Namespace(t)
	proxy = env.Link(t)
	return proxy, kubernetes.NewForConfigOrDie(proxy.Config).CoreV1().ConfigMaps(ns), env.Client.CoreV1().ConfigMaps(ns)
}

func create(ctx context.Context, client clientv1.ConfigMapInterface, name string) error {
	_, err := client.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
	return err
}

func get(ctx context.Context, client clientv1.ConfigMapInterface, name string) error {
	_, err := client.Get(ctx, name, metav1.GetOptions{})
	return err
}

func TestKubectlWorksAndIsRecorded(t *testing.T) {
	env := sandboxtest.Shared(t)
	ns, proxy := env.Namespace(t), env.Link(t)
	for _, dryRun := range []string{"server", "none"} {
		if out, err := env.Kubectl(t, "", "--kubeconfig", proxy.Kubeconfig, "-n", ns, "create", "cm", "a", "--dry-run="+dryRun); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	writes := proxy.Requests(link.Writes)
	if len(writes) != 1 || !strings.HasPrefix(writes[0].String(), "POST /api/v1/namespaces/"+ns+"/configmaps") {
		t.Errorf("writes = %v", writes)
	}
	if out, _ := env.Kubectl(t, "", "--kubeconfig", proxy.Kubeconfig, "--as", "nobody", "get", "cm"); !strings.Contains(out, "Forbidden") {
		t.Errorf("--as was not passed on: %s", out)
	}
	_, err := kubernetes.NewForConfigOrDie(rest.AnonymousClientConfig(proxy.Config)).Discovery().ServerVersion()
	if !apierrors.IsUnauthorized(err) {
		t.Errorf("without the token: %v", err)
	}
}

func TestCutAroundAWrite(t *testing.T) {
	for _, written := range []bool{false, true} {
		for _, outage := range []link.Outage{link.Briefly, link.UntilHealed} {
			t.Run(fmt.Sprintf("written=%v,outage=%d", written, outage), func(t *testing.T) {
				proxy, through, direct := setUp(t)
				if written {
					proxy.CutAfter(link.Writes, outage)
				} else {
					proxy.CutBefore(link.Writes, outage)
				}
				var broken *url.Error
				if err := create(t.Context(), through, "a"); !errors.As(err, &broken) {
					t.Fatalf("create: %v, want a broken connection", err)
				}
				if err := get(t.Context(), direct, "a"); (err == nil) != written {
					t.Errorf("on the server: %v", err)
				}
				if outage == link.UntilHealed {
					if err := get(t.Context(), through, "a"); !errors.Is(err, syscall.ECONNREFUSED) {
						t.Errorf("while cut: %v", err)
					}
					proxy.Heal()
				}
				if err := create(t.Context(), through, "b"); err != nil {
					t.Errorf("afterwards: %v", err)
				}
			})
		}
	}
}

func TestSilenceHoldsAWatchAndCutEndsIt(t *testing.T) {
	proxy, through, direct := setUp(t)
	watch, err := through.Watch(t.Context(), metav1.ListOptions{ResourceVersion: "0"})
	if err != nil {
		t.Fatal(err)
	}
	proxy.Silence()
	if err := create(t.Context(), direct, "a"); err != nil {
		t.Fatal(err)
	}
	select {
	case event := <-watch.ResultChan():
		t.Fatalf("a silent link carried %v", event)
	case <-time.After(300 * time.Millisecond):
	}
	proxy.Heal()
	if event := <-watch.ResultChan(); event.Type != "ADDED" {
		t.Fatalf("after healing: %v", event)
	}
	proxy.Cut()
	for range watch.ResultChan() { // ends only if the connection does
	}
}

func TestFaultsAreUsedInOrderThenSpent(t *testing.T) {
	proxy, through, direct := setUp(t)
	proxy.Fail(link.Any, 1, http.StatusServiceUnavailable)
	proxy.Throttle(link.Writes, 1)
	proxy.Before(link.Writes, func() { _ = create(t.Context(), direct, "a") })
	if err := create(t.Context(), through, "a"); !apierrors.IsServiceUnavailable(err) {
		t.Errorf("first: %v", err)
	}
	// The client retries after the 429, by when the name is taken.
	if err := create(t.Context(), through, "a"); !apierrors.IsAlreadyExists(err) {
		t.Errorf("second: %v", err)
	}
	if got := proxy.Requests(); len(got) != 3 {
		t.Errorf("requests = %v", got)
	}
}

func TestNoRequestSeesWhatIsDoneMeanwhileHalfDone(t *testing.T) {
	proxy, through, direct := setUp(t)
	second := make(chan error, 1)
	proxy.Meanwhile(link.Writes, func() {
		go func() { second <- create(t.Context(), through, "last") }()
		for i := 0; i < 10 || len(proxy.Requests()) < 2; i++ {
			_ = create(t.Context(), direct, fmt.Sprint("step-", i))
		}
		_ = create(t.Context(), direct, "last")
	})
	if err := create(t.Context(), through, "first"); err != nil {
		t.Errorf("first: %v", err)
	}
	if err := <-second; !apierrors.IsAlreadyExists(err) {
		t.Errorf("the second request did not wait: %v", err)
	}
}

// Only lower bounds are checked, which load cannot break.
func TestDelayIsPaidByHandshakesToo(t *testing.T) {
	const roundTrip = 50 * time.Millisecond
	proxy, through, _ := setUp(t)
	proxy.Delay(roundTrip)
	for _, least := range []time.Duration{3 * roundTrip, roundTrip} { // TCP, TLS and the request; then the request alone
		began := time.Now()
		if err := get(t.Context(), through, "a"); !apierrors.IsNotFound(err) {
			t.Fatal(err)
		}
		if took := time.Since(began); took < least {
			t.Errorf("took %v, less than %v", took, least)
		}
	}
}

func TestWrites(t *testing.T) {
	for _, c := range []struct {
		method, url, body string
		want              bool
	}{
		{"GET", "/api/v1/pods", "", false},
		{"PATCH", "/api/v1/nodes/a", "{}", true},
		{"PATCH", "/api/v1/nodes/a?dryRun=All", "{}", false},
		{"POST", "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", "{}", false},
		{"DELETE", "/api/v1/nodes/a?dryRun=All", "", false},
		{"DELETE", "/api/v1/nodes/a?dryRun=All", "{}", true},
		{"DELETE", "/api/v1/nodes/a", `{"dryRun":["All"]}`, false},
	} {
		u, _ := url.Parse(c.url)
		if got := link.Writes(link.Request{Method: c.method, URL: u, Body: []byte(c.body)}); got != c.want {
			t.Errorf("Writes(%s %s %s) = %v", c.method, c.url, c.body, got)
		}
	}
}

// BenchmarkDelay shows that a large answer costs a round trip, not one a packet.
func BenchmarkDelay(b *testing.B) {
	for _, size := range []int{1, 1 << 19} {
		b.Run(fmt.Sprintf("100ms/%dB", size), func(b *testing.B) {
			proxy, through, _ := setUp(b)
			large := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "a"}, Data: map[string]string{"a": strings.Repeat("x", size)}}
			if _, err := through.Create(b.Context(), large, metav1.CreateOptions{}); err != nil {
				b.Fatal(err)
			}
			proxy.Delay(100 * time.Millisecond)
			for b.Loop() {
				if err := get(b.Context(), through, "a"); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestFailAfterLooksLikeTheServersOwn500(t *testing.T) {
	proxy, through, direct := setUp(t)
	// An object that etcd will not take gets a bare 500 from the real server.
	owner := metav1.OwnerReference{APIVersion: "v1", Kind: "Pod", UID: "1", Name: strings.Repeat("x", 1_700_000)}
	_, own := direct.Create(t.Context(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "b", OwnerReferences: []metav1.OwnerReference{owner}}}, metav1.CreateOptions{})
	if !apierrors.IsInternalError(own) {
		t.Fatal(own)
	}
	proxy.FailAfter(link.Writes, http.StatusInternalServerError, own.Error())
	if err := create(t.Context(), through, "a"); !reflect.DeepEqual(err, own) {
		t.Errorf("got %#v, want %#v", err, own)
	}
	if err := get(t.Context(), direct, "a"); err != nil {
		t.Error(err)
	}
}

func TestDeliverLate(t *testing.T) {
	proxy, through, direct := setUp(t)
	deliver := proxy.DeliverLate(link.Writes)
	deliver() // nothing is kept yet
	if err := create(t.Context(), through, "a"); !apierrors.IsTimeout(err) || get(t.Context(), direct, "a") == nil {
		t.Fatalf("want a 504 and nothing stored, got %v", err)
	}
	deliver()
	if err := get(t.Context(), direct, "a"); err != nil {
		t.Error(err)
	}
}

func TestAfterAndClear(t *testing.T) {
	proxy, through, direct := setUp(t)
	meanwhile := make(chan error, 1)
	proxy.After(link.Writes, func() { meanwhile <- get(t.Context(), direct, "a") })
	proxy.Fail(link.Writes, 1, http.StatusBadGateway)
	if err := errors.Join(create(t.Context(), through, "a"), <-meanwhile); err != nil || proxy.MostInFlight() != 1 {
		t.Errorf("%v, with %d in flight", err, proxy.MostInFlight())
	}
	proxy.Clear()
	if err := create(t.Context(), through, "b"); err != nil || len(proxy.Requests()) != 1 {
		t.Errorf("after Clear: %v, and requests %v", err, proxy.Requests())
	}
}
