package binaries

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// An installer puts programs in prefix/bin. The prefix does not exist yet.
type installer func(ctx context.Context, prefix string) error

// cached returns the bin folder of a cache entry, filled by the first
// installer that works. Test packages start at the same moment, so one
// installs under a file lock while the others wait. An entry counts only once
// it is marked, which an interrupted install never is.
func (f *Finder) cached(ctx context.Context, entry string, installers ...installer) (string, error) {
	prefix := filepath.Join(f.Cache, entry)
	bin, mark := filepath.Join(prefix, "bin"), filepath.Join(prefix, "complete")
	if _, err := os.Stat(mark); err == nil {
		return bin, nil
	}
	if err := os.MkdirAll(f.Cache, 0o700); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(f.Cache, "lock"))
	defer lock.Close()
	if free, err := lock.TryLock(); err != nil {
		return "", err
	} else if !free {
		f.progress("waiting for another install into %s", f.Cache)
		if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
			return "", err
		}
	}
	if _, err := os.Stat(mark); err == nil {
		return bin, nil
	}
	var failures []error
	for _, install := range installers {
		if err := errors.Join(ctx.Err(), os.RemoveAll(prefix)); err != nil {
			return "", err
		}
		began := time.Now()
		if err := install(ctx, prefix); err != nil {
			failures = append(failures, fmt.Errorf("  %w", err))
			continue
		}
		f.progress("installed %s in %s", prefix, time.Since(began).Round(time.Second))
		return bin, os.WriteFile(mark, nil, 0o600)
	}
	return "", errors.Join(append(failures, os.RemoveAll(prefix))...)
}

func (f *Finder) conda(specs ...string) installer {
	return func(ctx context.Context, prefix string) error {
		micromamba := look("micromamba", filepath.SplitList(f.Path)...)
		if micromamba == "" {
			return errors.New("conda-forge: micromamba is not on PATH")
		}
		f.progress("installing %s from conda-forge (first run only)", strings.Join(specs, " "))
		args := []string{"create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"}
		cmd := exec.CommandContext(ctx, micromamba, append(args, specs...)...)
		cmd.Env = f.Environ
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("conda-forge: %w: %s", err, strings.TrimSpace(string(out)))
		}
		return nil
	}
}

// download uses envtest's releases. They skip most patch versions, so the
// newest of the same minor version stands in for one that is missing.
func (f *Finder) download(version string) installer {
	return func(ctx context.Context, prefix string) error {
		var err error
		for _, v := range []string{version, version[:strings.LastIndex(version, ".")]} {
			f.progress("downloading envtest's Kubernetes %s (first run only)", v)
			// envtest takes no context, and an interrupt must not wait for it.
			done := make(chan error, 1)
			go func() { done <- f.fetch(v, prefix) }()
			select {
			case <-ctx.Done():
				return ctx.Err()
			case err = <-done:
			}
			if err == nil {
				return nil
			}
		}
		return fmt.Errorf("envtest's download: %w", err)
	}
}

// fetch starts and stops a control plane, as envtest downloads in no other
// way. That also shows that the programs run on this machine.
func (f *Finder) fetch(version, prefix string) error {
	env := envtest.Environment{
		DownloadBinaryAssets:         true,
		DownloadBinaryAssetsVersion:  version,
		DownloadBinaryAssetsIndexURL: f.IndexURL,
		BinaryAssetsDirectory:        prefix,
		UseExistingCluster:           ptr.To(false),
		ControlPlaneStartTimeout:     3 * time.Minute,
		ControlPlaneStopTimeout:      time.Minute,
	}
	server := env.ControlPlane.GetAPIServer()
	server.Configure().Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none")
	_, err := env.Start()
	if err := errors.Join(err, env.Stop()); err != nil {
		return err
	}
	return os.Rename(filepath.Dir(server.Path), filepath.Join(prefix, "bin"))
}
