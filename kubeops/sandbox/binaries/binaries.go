// Package binaries finds the programs that a sandbox runs, and installs those
// that are missing into a cache of its own.
package binaries

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// DefaultVersion is the Kubernetes version installed when none is asked for.
const DefaultVersion = "1.34.3"

var exactVersion = regexp.MustCompile(`^\d+\.\d+\.\d+$`)

// A Finder looks for programs. It holds a copy of the environment, so a test
// that later changes HOME or PATH does not change what is found.
type Finder struct {
	// Version is the Kubernetes version required. When empty, any version on
	// Path will do.
	Version string
	// Assets is a folder that is tried first, whatever its version.
	Assets string
	// Path lists folders as PATH does.
	Path string
	// Cache is where programs are installed.
	Cache string
	// IndexURL replaces envtest's index of releases.
	IndexURL string
	// Environ is the installer's environment.
	Environ []string
	// Progress is told of anything slow. It may be nil.
	Progress io.Writer
}

// FromEnvironment returns a Finder set up by KUBE_VERSION, KUBEBUILDER_ASSETS
// and PATH, which reports progress on standard error.
func FromEnvironment() *Finder {
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.TempDir()
	}
	return &Finder{
		Version:  strings.TrimPrefix(os.Getenv("KUBE_VERSION"), "v"),
		Assets:   os.Getenv("KUBEBUILDER_ASSETS"),
		Path:     os.Getenv("PATH"),
		Cache:    filepath.Join(cache, "kamend-sandbox"),
		Environ:  os.Environ(),
		Progress: os.Stderr,
	}
}

// ControlPlane holds the paths of a control plane's programs.
type ControlPlane struct {
	Etcd, APIServer, Kubectl string
	// ControllerManager is empty where there is none, as in envtest's download.
	ControllerManager string
}

// ControlPlane tries Assets, Path, the cache, conda-forge and envtest's
// download, in that order.
func (f *Finder) ControlPlane(ctx context.Context) (ControlPlane, error) {
	version := f.Version
	if version == "" {
		version = DefaultVersion
	}
	if !exactVersion.MatchString(version) {
		return ControlPlane{}, fmt.Errorf("KUBE_VERSION is %q; it must be a whole version such as %s", version, DefaultVersion)
	}
	if f.Assets != "" {
		if plane, ok := controlPlaneIn(f.Assets); ok {
			return plane, nil
		}
		f.progress("KUBEBUILDER_ASSETS (%s) lacks etcd, kube-apiserver or kubectl; looking elsewhere", f.Assets)
	}
	if plane, ok := f.controlPlaneOnPath(ctx); ok {
		return plane, nil
	}
	bin, err := f.cached(ctx, "kubernetes-"+version,
		f.conda("kubernetes-server="+version, "kubernetes-client="+version, "etcd=3.4.16"),
		f.download(version))
	if err == nil {
		if plane, ok := controlPlaneIn(bin); ok {
			return plane, nil
		}
		err = fmt.Errorf("%s is incomplete; remove it", filepath.Dir(bin))
	}
	return ControlPlane{}, fmt.Errorf("found no Kubernetes %s control plane:\n%w\n"+
		"Install micromamba, or put etcd, kube-apiserver and kubectl on PATH or in a folder named by KUBEBUILDER_ASSETS",
		version, err)
}

// controlPlaneOnPath prefers the programs beside the API server, which are of
// its version, to those earlier on the path.
func (f *Finder) controlPlaneOnPath(ctx context.Context) (ControlPlane, bool) {
	dirs := filepath.SplitList(f.Path)
	for _, dir := range dirs {
		server := look("kube-apiserver", dir)
		if server == "" || !f.wanted(ctx, server) {
			continue
		}
		if plane, ok := controlPlaneIn(append([]string{dir}, dirs...)...); ok {
			if !f.wanted(ctx, plane.ControllerManager) {
				plane.ControllerManager = ""
			}
			return plane, true
		}
	}
	return ControlPlane{}, false
}

// wanted reports whether a Kubernetes server program is of the required version.
func (f *Finder) wanted(ctx context.Context, program string) bool {
	if f.Version == "" {
		return true
	}
	out, err := exec.CommandContext(ctx, program, "--version").Output()
	return err == nil && regexp.MustCompile(`\bv`+regexp.QuoteMeta(f.Version)+`\b`).Match(out)
}

func controlPlaneIn(dirs ...string) (plane ControlPlane, complete bool) {
	plane = ControlPlane{
		Etcd:              look("etcd", dirs...),
		APIServer:         look("kube-apiserver", dirs...),
		Kubectl:           look("kubectl", dirs...),
		ControllerManager: look("kube-controller-manager", dirs...),
	}
	return plane, plane.Etcd != "" && plane.APIServer != "" && plane.Kubectl != ""
}

// A Tool is a client that tests and benchmarks run beside kamend.
type Tool struct {
	name, pkg, version string
	// An installed copy is used if, run with versionArgs, it prints a match of accept.
	versionArgs []string
	accept      *regexp.Regexp
}

var (
	// Helm is Helm 4, the first to use server-side apply.
	Helm = Tool{"helm", "kubernetes-helm", "4.2.0", []string{"version", "--short"}, regexp.MustCompile(`(?m)^v?4\.`)}
	// Flux is the flux command, which holds the definitions of Flux's kinds.
	Flux = Tool{"flux", "flux", "2.8.8", []string{"--version"}, regexp.MustCompile(`flux version v?2\.([89]|\d\d)\.`)}
	// K9s is the browser that benchmarks compare with.
	K9s = Tool{name: "k9s", pkg: "k9s", version: "0.50.18"}
)

// Tool returns a tool's path, trying Path, the cache and conda-forge.
func (f *Finder) Tool(ctx context.Context, tool Tool) (string, error) {
	for _, dir := range filepath.SplitList(f.Path) {
		if path := look(tool.name, dir); path != "" && tool.accepts(ctx, path) {
			return path, nil
		}
	}
	bin, err := f.cached(ctx, tool.name+"-"+tool.version, f.conda(tool.pkg+"="+tool.version))
	if err == nil {
		if path := look(tool.name, bin); path != "" {
			return path, nil
		}
		err = errors.New(filepath.Dir(bin) + " is incomplete; remove it")
	}
	return "", fmt.Errorf("found no %s:\n%w\nInstall micromamba, or put %s %s on PATH", tool.name, err, tool.name, tool.version)
}

func (t Tool) accepts(ctx context.Context, path string) bool {
	if t.accept == nil {
		return true
	}
	out, err := exec.CommandContext(ctx, path, t.versionArgs...).Output()
	return err == nil && t.accept.Match(out)
}

// look returns the absolute path of the first program of that name in dirs, or "".
func look(name string, dirs ...string) string {
	for _, dir := range dirs {
		abs, err := filepath.Abs(filepath.Join(dir, name))
		if dir == "" || err != nil {
			continue
		}
		if path, err := exec.LookPath(abs); err == nil {
			return path
		}
	}
	return ""
}

func (f *Finder) progress(format string, args ...any) {
	if f.Progress != nil {
		fmt.Fprintf(f.Progress, "sandbox: "+format+"\n", args...)
	}
}
