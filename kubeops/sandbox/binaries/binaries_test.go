//go:build unix

package binaries

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
)

// programs returns a folder of scripts that share one body.
func programs(t *testing.T, body string, names ...string) string {
	dir := t.TempDir()
	for _, name := range names {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+body+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func release(t *testing.T, version string) string {
	return programs(t, "echo Kubernetes v"+version, "etcd", "kube-apiserver", "kubectl")
}

// micromamba returns a folder with a stand-in that installs a copy of from,
// and adds its arguments to the file "calls" beside it.
func micromamba(t *testing.T, from string) string {
	return programs(t, `echo "$@" >>"${0%/*}/calls"; mkdir -p "$5" && cp -R '`+from+`' "$5/bin"`, "micromamba")
}

// newFinder's download index is on loopback and has nothing.
func newFinder(t *testing.T, path ...string) *Finder {
	index := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(index.Close)
	return &Finder{Path: strings.Join(path, ":"), Cache: t.TempDir(), IndexURL: index.URL}
}

func TestOrderOfSearch(t *testing.T) {
	assets, old, current := release(t, "1.29.0"), release(t, "1.30.30"), release(t, "1.30.3")
	conda := micromamba(t, current)
	const cache = ""
	for name, c := range map[string]struct {
		assets, version string
		path            []string
		want            string
	}{
		"assets win":                 {assets, "1.30.3", []string{current}, assets},
		"empty assets are passed":    {t.TempDir(), "", []string{old}, old},
		"any version on the path":    {"", "", []string{old, current, conda}, old},
		"the version asked for":      {"", "1.30.3", []string{old, current, conda}, current},
		"no other than that version": {"", "1.30.3", []string{old, conda}, cache},
		"kubectl alone is no plane":  {"", "", []string{programs(t, "", "kubectl"), conda}, cache},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFinder(t, c.path...)
			f.Assets, f.Version = c.assets, c.version
			plane, err := f.ControlPlane(t.Context())
			want := c.want
			if want == cache {
				want = f.Cache
			}
			if err != nil || !strings.HasPrefix(plane.APIServer, want+"/") || !strings.HasPrefix(plane.Kubectl, want+"/") {
				t.Errorf("got %+v, %v; want programs in %s", plane, err, want)
			}
		})
	}
}

func TestManyAtOnceInstallOnce(t *testing.T) {
	conda := micromamba(t, release(t, "1.30.3"))
	f := newFinder(t, conda)
	f.Version = "1.30.3"
	// What an interrupted install left must not be taken for the real thing.
	if err := os.CopyFS(filepath.Join(f.Cache, "kubernetes-1.30.3", "bin"), os.DirFS(release(t, "0.0.0"))); err != nil {
		t.Fatal(err)
	}
	var group errgroup.Group
	for range 8 {
		group.Go(func() error {
			plane, err := f.ControlPlane(t.Context())
			if err == nil && !f.wanted(t.Context(), plane.APIServer) {
				return errors.New("got the remains of the interrupted install")
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	calls, _ := os.ReadFile(filepath.Join(conda, "calls"))
	if bytes.Count(calls, []byte("\n")) != 1 || !bytes.Contains(calls, []byte("kubernetes-server=1.30.3")) {
		t.Errorf("micromamba's calls:\n%s", calls)
	}
}

func TestFailureSaysWhatToInstall(t *testing.T) {
	f := newFinder(t, programs(t, "echo no such package; exit 1", "micromamba"))
	_, err := f.ControlPlane(t.Context())
	for _, want := range []string{"no such package", "envtest's download", "KUBEBUILDER_ASSETS"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q in: %v", want, err)
		}
	}
	if _, err := newFinder(t).Tool(t.Context(), K9s); err == nil || !strings.Contains(err.Error(), "Install micromamba, or put k9s") {
		t.Errorf("without k9s: %v", err)
	}
	f.Version = "../latest"
	if _, err := f.ControlPlane(t.Context()); err == nil || !strings.Contains(err.Error(), "KUBE_VERSION") {
		t.Errorf("with a bad version: %v", err)
	}
}

func TestHelm3IsPassedOver(t *testing.T) {
	three, four := programs(t, "echo v3.14.4+g81c902a", "helm"), programs(t, "echo v4.0.1+g12500dd", "helm")
	if got, err := newFinder(t, three, four).Tool(t.Context(), Helm); got != filepath.Join(four, "helm") {
		t.Errorf("got %q, %v", got, err)
	}
	f := newFinder(t, three, micromamba(t, four))
	if got, err := f.Tool(t.Context(), Helm); !strings.HasPrefix(got, f.Cache) {
		t.Errorf("got %q, %v", got, err)
	}
}

// The stand-in for envtest's releases has another patch version than the one
// asked for, as the real index often does. Its programs lead to real ones.
func TestDownload(t *testing.T) {
	installed, err := FromEnvironment().ControlPlane(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var archive bytes.Buffer
	zipper := gzip.NewWriter(&archive)
	files := tar.NewWriter(zipper)
	for _, program := range []string{installed.Etcd, installed.APIServer, installed.Kubectl} {
		script := "#!/bin/sh\nexec '" + program + "' \"$@\"\n"
		_ = files.WriteHeader(&tar.Header{Name: "controller-tools/envtest/" + filepath.Base(program), Mode: 0o755, Size: int64(len(script))})
		_, _ = files.Write([]byte(script))
	}
	if err := errors.Join(files.Close(), zipper.Close()); err != nil {
		t.Fatal(err)
	}
	releases := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/archive" {
			_, _ = w.Write(archive.Bytes())
			return
		}
		fmt.Fprintf(w, "releases:\n  v1.34.1:\n    envtest-v1.34.1-%s-%s.tar.gz: {hash: '%x', selfLink: 'http://%s/archive'}\n",
			runtime.GOOS, runtime.GOARCH, sha512.Sum512(archive.Bytes()), r.Host)
	}))
	defer releases.Close()

	var progress bytes.Buffer
	f := &Finder{Version: "1.34.3", Cache: t.TempDir(), IndexURL: releases.URL, Progress: &progress}
	first, err := f.ControlPlane(t.Context())
	if err != nil || !strings.HasPrefix(first.APIServer, f.Cache) || !strings.Contains(progress.String(), "downloading") {
		t.Fatalf("got %+v, %v, after:\n%s", first, err, &progress)
	}
	releases.Close()
	if second, err := f.ControlPlane(t.Context()); second != first {
		t.Errorf("from the cache: %+v, %v", second, err)
	}
}
