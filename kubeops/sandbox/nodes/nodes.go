// Package nodes stands in for the scheduler, the kubelets and a disk
// provisioner of a sandbox. No container runs: a Pod's fate follows from its
// image tags and from the ConfigMaps and Secrets that it refers to, and is
// reported in the statuses, Events and logs that the real programs would write.
// docs/development.md has the table of fates.
package nodes

import (
	"context"
	"fmt"
	"net"
	"net/http/httptest"
	"sync"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/kamend/kamend/kubeops/sandbox"
)

// zones has the name of each Node, and its zone.
var zones = map[string]string{"node-a": "west-1a", "node-b": "west-1b"}

// Nodes are a cluster's two Nodes, and the programs that serve them.
type Nodes struct {
	scheduler   *scheduler
	kubelet     *kubelet
	provisioner provisioner

	client  kubernetes.Interface
	life    context.Context // ends when the cluster stops
	running sync.WaitGroup
}

// Start registers the Nodes node-a and node-b. They leave every Pod and claim
// alone until Serve asks for it, and stop with the cluster.
func Start(ctx context.Context, cluster *sandbox.Cluster) (*Nodes, error) {
	// The server names a write's field manager after its user agent.
	clients := map[string]kubernetes.Interface{}
	for _, program := range []string{"kube-scheduler", "kubelet", "csi-provisioner"} {
		config := rest.CopyConfig(cluster.Config)
		config.UserAgent, config.WarningHandler = program, rest.NoWarnings{}
		client, err := kubernetes.NewForConfig(config)
		if err != nil {
			return nil, err
		}
		clients[program] = client
	}
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	n := &Nodes{
		kubelet:     newKubelet(life, clients["kubelet"], cluster.Minor),
		provisioner: provisioner{clients["csi-provisioner"]},
		client:      cluster.Client,
		life:        life,
	}
	logs := httptest.NewTLSServer(n.kubelet.logHandler())
	cluster.OnStop(func() {
		stop()
		n.running.Wait()
		logs.CloseClientConnections()
		logs.Close()
	})
	var err error
	if n.scheduler, err = newScheduler(life, clients["kube-scheduler"], cluster.Minor); err != nil {
		return nil, err
	}
	for name := range zones {
		if err := register(ctx, clients["kubelet"], name, logs.Listener.Addr().(*net.TCPAddr)); err != nil {
			return nil, fmt.Errorf("registering the Node %s: %w", name, err)
		}
	}
	return n, nil
}

// Serve runs the Pods of a namespace that match a label selector, and
// provisions that namespace's claims, until ctx ends. An empty namespace or
// selector means all. Other Pods are not even read, so they cost nothing. No
// two calls may cover the same Pod.
func (n *Nodes) Serve(ctx context.Context, namespace, podSelector string) {
	// Without a logger, client-go prints each request that the end of ctx cuts short.
	ctx, cancel := context.WithCancel(logr.NewContext(ctx, logr.Discard()))
	context.AfterFunc(n.life, cancel)
	core := n.client.CoreV1().RESTClient()
	n.running.Go(func() { tendAll(ctx, core, "pods", namespace, podSelector, &corev1.Pod{}, n.tendPod) })
	n.running.Go(func() {
		tendAll(ctx, core, "persistentvolumeclaims", namespace, "", &corev1.PersistentVolumeClaim{}, n.provisioner.tend)
	})
}

func (n *Nodes) tendPod(ctx context.Context, pod *tracked[*corev1.Pod]) {
	pod.repeat(ctx, n.scheduler.schedule)
	if zones[pod.latest().Spec.NodeName] != "" {
		n.kubelet.run(ctx, pod)
	}
}

// register makes a ready Node whose logs are served at address.
func register(ctx context.Context, client kubernetes.Interface, name string, address *net.TCPAddr) error {
	version, err := client.Discovery().ServerVersion()
	if err != nil {
		return err
	}
	room := corev1.ResourceList{
		corev1.ResourceCPU:              resource.MustParse("8"),
		corev1.ResourceMemory:           resource.MustParse("32Gi"),
		corev1.ResourceEphemeralStorage: resource.MustParse("100Gi"),
		corev1.ResourcePods:             resource.MustParse("110"),
	}
	_, err = client.CoreV1().Nodes().Create(ctx, &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{
			corev1.LabelHostname: name, corev1.LabelOSStable: "linux", corev1.LabelTopologyZone: zones[name],
		}},
		Status: corev1.NodeStatus{
			Capacity: room, Allocatable: room,
			NodeInfo: corev1.NodeSystemInfo{KubeletVersion: version.GitVersion},
			Conditions: []corev1.NodeCondition{{
				Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "KubeletReady", Message: "kubelet is posting ready status",
				LastHeartbeatTime: metav1.Now(), LastTransitionTime: metav1.Now(),
			}},
			// There is no Hostname address: the API server would prefer it, and look it up.
			Addresses:       []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: address.IP.String()}},
			DaemonEndpoints: corev1.NodeDaemonEndpoints{KubeletEndpoint: corev1.DaemonEndpoint{Port: int32(address.Port)}},
		},
	}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	// Admission taints a new Node as not ready.
	_, err = client.CoreV1().Nodes().Patch(ctx, name, types.MergePatchType, []byte(`{"spec":{"taints":null}}`),
		metav1.PatchOptions{FieldManager: "kube-controller-manager"})
	return err
}
