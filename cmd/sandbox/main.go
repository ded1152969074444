// Command sandbox runs a command against a throwaway Kubernetes control plane
// that holds a small sample shop.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"

	"github.com/kamend/kamend/kubeops/sandbox"
	"github.com/kamend/kamend/kubeops/sandbox/binaries"
	"github.com/kamend/kamend/kubeops/sandbox/demo"
	"github.com/kamend/kamend/kubeops/sandbox/link"
	"github.com/kamend/kamend/testdata/shop"
)

const usage = `Usage: sandbox [--delay 100ms] [--demo] -- COMMAND [ARG...]

Starts a real Kubernetes API server on loopback, loads a sample shop, runs
COMMAND with a private KUBECONFIG and kubectl on PATH, and removes everything
when COMMAND ends. The exit status is COMMAND's.

  sandbox -- kubectl get deployments
  sandbox --delay 100ms -- bash

`

const (
	introduction = `
payments is crashing in shop and in staging, and Flux reverts what is not in its
source. You start in that source, where a saved file counts as merged:
%s

`
	farewell = "sandbox: the cluster and the checkout are thrown away. Each run starts afresh.\n"
)

// Exit statuses of our own, as env and timeout have them.
const (
	exitUsage    = 2
	exitFailed   = 125
	exitNotFound = 127
	exitSignal   = 128
)

var endings = []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT}

func main() {
	delay := flag.Duration("delay", 0, "round-trip time of the link to the server")
	incident := flag.Bool("demo", false, "introduce the shop's incident, and run COMMAND in the checkout that Flux deploys")
	flag.Usage = func() {
		fmt.Fprint(os.Stderr, usage)
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() == 0 || *delay < 0 {
		flag.Usage()
		os.Exit(exitUsage)
	}
	klog.SetLogger(logr.Discard()) // the terminal belongs to the command
	status, err := run(*delay, *incident, flag.Args())
	if err != nil {
		fmt.Fprintln(os.Stderr, "sandbox:", err)
	}
	os.Exit(status)
}

func run(delay time.Duration, incident bool, args []string) (status int, err error) {
	if _, err := exec.LookPath(args[0]); err != nil && args[0] != "kubectl" {
		return exitNotFound, err
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, endings...)
	starting, stop := signal.NotifyContext(context.Background(), endings...)
	defer stop()
	failed := func(err error) (int, error) {
		if starting.Err() != nil {
			return exitSignal + int((<-signals).(syscall.Signal)), nil
		}
		return exitFailed, err
	}

	cluster, err := start(starting)
	if err != nil {
		return failed(err)
	}
	defer func() { err = errors.Join(err, cluster.Stop()) }()
	if incident {
		fmt.Fprintf(os.Stderr, introduction, demo.Checkout(cluster))
	}
	fmt.Fprintln(os.Stderr, "sandbox: loading the shop")
	if err := demo.Open(starting, cluster); err != nil {
		return failed(err)
	}

	config, kubeconfig := cluster.Config, filepath.Join(cluster.Dir, "shop.kubeconfig")
	if delay > 0 {
		proxy, err := link.Start(config, kubeconfig)
		if err != nil {
			return failed(err)
		}
		defer proxy.Close()
		proxy.Delay(delay)
		config = proxy.Config
	}
	if err := sandbox.WriteKubeconfig(kubeconfig, config, "admin", shop.Namespace); err != nil {
		return failed(err)
	}
	cmd, err := command(cluster, kubeconfig, args)
	if err != nil || starting.Err() != nil {
		return failed(err)
	}
	if incident {
		cmd.Dir = demo.Checkout(cluster)
		defer fmt.Fprint(os.Stderr, farewell)
	}
	return supervise(cmd, signals)
}

// start runs the controllers too, where there is a program for them.
func start(ctx context.Context) (*sandbox.Cluster, error) {
	finder := binaries.FromEnvironment()
	programs, err := finder.ControlPlane(ctx)
	if err != nil {
		return nil, err
	}
	fmt.Fprintln(os.Stderr, "sandbox: starting a Kubernetes control plane on loopback")
	if programs.ControllerManager == "" {
		fmt.Fprintln(os.Stderr, "sandbox: there is no kube-controller-manager, so workloads will have no Pods")
	}
	return sandbox.Start(ctx, sandbox.Options{Finder: finder, Controllers: programs.ControllerManager != ""})
}
