// Package sandbox runs a real Kubernetes control plane on loopback, for the
// demo, the tests and the benchmarks. It has no kubelet and no scheduler, for
// which package nodes stands in.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/kamend/kamend/kubeops/sandbox/binaries"
)

// patience bounds every wait. Only a failure takes this long, so it allows for
// a heavily loaded machine.
const patience = 3 * time.Minute

// Options say what to start.
type Options struct {
	// Controllers adds kube-controller-manager: garbage collection, rollouts,
	// finalizers and the like.
	Controllers bool
	// APIServerFlags are extra flags, named without their dashes.
	APIServerFlags map[string]string
	// Finder locates the programs. By default it follows the environment.
	Finder *binaries.Finder
}

// A Cluster is a running control plane.
type Cluster struct {
	// Config is an administrator's, with no client-side rate limit.
	Config *rest.Config
	// Kubeconfig is the path of a file that holds Config as the context "sandbox".
	Kubeconfig string
	// Minor is the server's minor version, such as 34.
	Minor int
	// Dir is a private folder that is removed with the cluster.
	Dir string
	// Programs are what the cluster runs, and a kubectl to go with them.
	Programs binaries.ControlPlane
	// Client and Dynamic use Config.
	Client  kubernetes.Interface
	Dynamic dynamic.Interface

	env       envtest.Environment
	guard     *guard
	log       *os.File
	resources sync.Map // schema.GroupVersionKind to metav1.APIResource
	onStop    []func()
}

// Start returns once the cluster is ready for use. On Unix, its processes and
// files go when this process ends, however it ends.
func Start(ctx context.Context, o Options) (*Cluster, error) {
	if o.Finder == nil {
		o.Finder = binaries.FromEnvironment()
	}
	programs, err := o.Finder.ControlPlane(ctx)
	if err != nil {
		return nil, err
	}
	if o.Controllers && programs.ControllerManager == "" {
		return nil, fmt.Errorf("found no kube-controller-manager beside %s or on PATH; conda-forge's kubernetes-server has one", programs.APIServer)
	}
	c := &Cluster{Programs: programs}
	if c.Dir, err = os.MkdirTemp("", "kamend-sandbox-"); err != nil {
		return nil, err
	}
	if err := c.start(ctx, o); err != nil {
		return nil, errors.Join(fmt.Errorf("starting the sandbox: %w%s", err, c.logTail()), c.Stop())
	}
	return c, nil
}

func (c *Cluster) start(ctx context.Context, o Options) (err error) {
	if c.guard, err = newGuard(c.Dir); err != nil {
		return err
	}
	if c.log, err = os.OpenFile(filepath.Join(c.Dir, "log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600); err != nil {
		return err
	}
	if err := c.configure(o); err != nil {
		return err
	}
	ctrllog.SetLogger(logr.Discard()) // without one, envtest prints a stack trace
	if c.Config, err = c.env.Start(); err != nil {
		return err
	}
	// envtest's unused webhook certificates lie outside Dir, where a kill would leave them.
	if err := c.env.WebhookInstallOptions.Cleanup(); err != nil {
		return err
	}
	c.Config.QPS, c.Config.Burst = -1, 0
	quiet := rest.CopyConfig(c.Config)
	quiet.WarningHandler = rest.NoWarnings{}
	if c.Client, err = kubernetes.NewForConfig(quiet); err != nil {
		return err
	}
	if c.Dynamic, err = dynamic.NewForConfig(quiet); err != nil {
		return err
	}
	c.Kubeconfig = filepath.Join(c.Dir, "kubeconfig")
	if err := WriteKubeconfig(c.Kubeconfig, c.Config, "admin", ""); err != nil {
		return err
	}
	if err := c.awaitReady(ctx); err != nil {
		return err
	}
	info, err := c.Client.Discovery().ServerVersion()
	if err != nil {
		return err
	}
	v, err := version.ParseGeneric(info.GitVersion)
	if err != nil {
		return err
	}
	c.Minor = int(v.Minor())
	if o.Controllers {
		return c.startControllers(ctx)
	}
	return nil
}

func (c *Cluster) configure(o Options) (err error) {
	etcd := &envtest.Etcd{DataDir: filepath.Join(c.Dir, "etcd"), Out: c.log, Err: c.log}
	server := &envtest.APIServer{CertDir: filepath.Join(c.Dir, "certs"), Out: c.log, Err: c.log}
	if etcd.Path, err = c.guard.wrap(c.Programs.Etcd); err != nil {
		return err
	}
	if server.Path, err = c.guard.wrap(c.Programs.APIServer); err != nil {
		return err
	}
	flags := server.Configure().
		// envtest turns ServiceAccount admission off, and Pods would lack their token volume.
		Disable("disable-admission-plugins").
		Set("service-cluster-ip-range", "10.96.0.0/16").
		// Left alone, the server wants an outside address, which an offline machine lacks.
		Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none")
	for name, value := range o.APIServerFlags {
		flags.Set(name, value)
	}
	c.env = envtest.Environment{
		ControlPlane: envtest.ControlPlane{Etcd: etcd, APIServer: server, KubectlPath: c.Programs.Kubectl},
		// Otherwise USE_EXISTING_CLUSTER would aim everything at the user's own cluster.
		UseExistingCluster:       ptr.To(false),
		ControlPlaneStartTimeout: patience,
		ControlPlaneStopTimeout:  patience,
	}
	return os.Mkdir(server.CertDir, 0o700)
}

func (c *Cluster) awaitReady(ctx context.Context) error {
	return Await(ctx, "the API server", func(ctx context.Context) error {
		if err := c.Client.Discovery().RESTClient().Get().AbsPath("/readyz").Do(ctx).Error(); err != nil {
			return err
		}
		// This Service appears once addresses can be allocated.
		_, err := c.Client.CoreV1().Services("default").Get(ctx, "kubernetes", metav1.GetOptions{})
		return err
	})
}

// Restart kills the API server and starts it again on the same port, with the
// same data. It returns once the server is ready.
func (c *Cluster) Restart(ctx context.Context) error {
	server := c.env.ControlPlane.APIServer
	c.guard.kill(c.Programs.APIServer)
	if err := server.Stop(); err != nil && !gone(err) {
		return err
	}
	if err := server.Start(); err != nil {
		return fmt.Errorf("%w%s", err, c.logTail())
	}
	return c.awaitReady(ctx)
}

// OnStop has Stop call stop first, while the server still answers.
func (c *Cluster) OnStop(stop func()) { c.onStop = append(c.onStop, stop) }

// Stop ends the cluster's processes and removes its files. The data is thrown
// away, so nothing is given time to shut down in good order.
func (c *Cluster) Stop() error {
	for _, stop := range c.onStop {
		stop()
	}
	if c.guard != nil {
		c.guard.release()
	}
	err := c.env.Stop()
	if gone(err) {
		err = nil
	}
	if c.log != nil {
		err = errors.Join(err, c.log.Close())
	}
	return errors.Join(err, os.RemoveAll(c.Dir))
}

func (c *Cluster) logTail() string {
	data, _ := os.ReadFile(filepath.Join(c.Dir, "log"))
	if len(data) == 0 {
		return ""
	}
	lines := strings.Split(strings.TrimSpace(string(data)), "\n")
	return "\nThe control plane's log ends:\n" + strings.Join(lines[max(0, len(lines)-15):], "\n")
}

// Await calls check until it returns nil. If that takes minutes, the error
// names what was awaited and check's last complaint.
func Await(ctx context.Context, what string, check func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var last error
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, 200*time.Millisecond) {
		err := check(ctx)
		if err == nil {
			return nil
		}
		if last == nil || ctx.Err() == nil {
			last = err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("waiting for %s: %w: %w", what, ctx.Err(), last)
		case <-time.After(pause):
		}
	}
}
