// Command install finds or installs the programs that the tests run, and says
// which they are.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/kamend/kamend/kubeops/sandbox/binaries"
)

func main() {
	ctx, finder := context.Background(), binaries.FromEnvironment()
	plane, err := finder.ControlPlane(ctx)
	if err != nil {
		fmt.Fprintln(os.Stderr, "sandbox:", err)
		os.Exit(1)
	}
	fmt.Println("sandbox: using", plane.APIServer)
	// Most tests can do without the rest, so the run goes ahead.
	if plane.ControllerManager == "" {
		fmt.Fprintln(os.Stderr, "sandbox: found no kube-controller-manager, so the tests that need it will fail; conda-forge's kubernetes-server has one")
	}
	for _, tool := range []binaries.Tool{binaries.Helm, binaries.Flux} {
		if _, err := finder.Tool(ctx, tool); err != nil {
			fmt.Fprintln(os.Stderr, "sandbox: some tests will fail:", err)
		}
	}
}
