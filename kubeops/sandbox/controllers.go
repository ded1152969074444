package sandbox

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func (c *Cluster) startControllers(ctx context.Context) error {
	certs := c.env.ControlPlane.APIServer.CertDir
	rootCA := filepath.Join(certs, "root-ca.crt")
	if err := os.WriteFile(rootCA, c.Config.CAData, 0o600); err != nil {
		return err
	}
	exited, err := c.guard.start(c.Programs.ControllerManager, c.log,
		"--kubeconfig="+c.Kubeconfig,
		"--leader-elect=false",
		"--secure-port=0",
		"--kube-api-qps=200", "--kube-api-burst=400",
		"--root-ca-file="+rootCA,
		"--service-account-private-key-file="+filepath.Join(certs, "sa-signer.key"),
		"--flex-volume-plugin-dir="+filepath.Join(c.Dir, "volume-plugins"),
		// With no kubelet every Node looks dead, and these two would remove its Pods.
		"--controllers=*,-nodelifecycle,-podgc",
	)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() { cancel(fmt.Errorf("kube-controller-manager exited: %w", <-exited)) }()
	err = Await(ctx, "the controllers", func(ctx context.Context) error {
		_, err := c.Client.CoreV1().ServiceAccounts("default").Get(ctx, "default", metav1.GetOptions{})
		return err
	})
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
