package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/kamend/kamend/kubeops/sandbox"
)

// command prepares the user's command, with the sandbox's kubectl first on
// PATH and with no way to the user's own kubeconfig, drafts or history.
func command(cluster *sandbox.Cluster, kubeconfig string, args []string) (*exec.Cmd, error) {
	bin, runtime := filepath.Join(cluster.Dir, "bin"), filepath.Join(cluster.Dir, "run")
	kubectl := filepath.Join(bin, filepath.Base(cluster.Programs.Kubectl))
	if err := errors.Join(os.Mkdir(runtime, 0o700), os.Mkdir(bin, 0o700), os.Symlink(cluster.Programs.Kubectl, kubectl)); err != nil {
		return nil, err
	}
	if err := os.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH")); err != nil {
		return nil, err
	}
	cmd := exec.Command(args[0], args[1:]...)
	program, err := filepath.Abs(cmd.Path) // it may be run in another folder
	if err != nil {
		return nil, err
	}
	cmd.Path = program
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Env = append(goSettings(), sandbox.Environ(kubeconfig, cluster.Dir)...)
	cmd.Env = append(cmd.Env, "XDG_RUNTIME_DIR="+runtime)
	return cmd, nil
}

// goSettings pins the go command's default places, which would otherwise move
// with the XDG folders and make "go run" in the sandbox compile from nothing.
func goSettings() (env []string) {
	if dir, err := os.UserCacheDir(); err == nil {
		env = append(env, "GOCACHE="+filepath.Join(dir, "go-build"))
	}
	if dir, err := os.UserConfigDir(); err == nil {
		env = append(env, "GOENV="+filepath.Join(dir, "go", "env"))
	}
	return env
}

// supervise runs cmd to its end and returns its status as a shell would.
// Signals are passed on, and it is for cmd to decide whether they end it.
func supervise(cmd *exec.Cmd, signals <-chan os.Signal) (int, error) {
	if err := cmd.Start(); err != nil {
		return exitNotFound, err
	}
	go func() {
		for signal := range signals {
			_ = cmd.Process.Signal(signal)
		}
	}()
	if err := cmd.Wait(); cmd.ProcessState == nil {
		return exitFailed, err
	}
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return exitSignal + int(status.Signal()), nil
	}
	return cmd.ProcessState.ExitCode(), nil
}
