package manifest

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/text"
)

var kustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// Kustomize renders a folder with the user's own kustomize, or else their
// kubectl's. Warnings are what that program said although it succeeded. Its
// errors are of type [*Error], and may quote the program's own.
func Kustomize(ctx context.Context, dir string) (source Source, warnings string, err error) {
	path, err := kustomizationFolder(dir)
	if err != nil {
		return Source{}, "", err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	name, cmd := "kustomize build", exec.CommandContext(ctx, "kustomize", "build", path)
	if cmd.Err != nil {
		name, cmd = "kubectl kustomize", exec.CommandContext(ctx, "kubectl", "kustomize", path)
	}
	if cmd.Err != nil {
		return Source{}, "", fault(0, "rendering it needs kustomize or kubectl on PATH").in(dir)
	}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return Source{}, "", fault(0, "cannot run %s: %v", name, err).in(dir)
	}
	source, readErr := read(dir+" (rendered)", stdout)
	if readErr != nil {
		stop() // it would wait for ever to write the rest
	}
	err = cmd.Wait()
	said := text.SafeLines(withoutGeneratorValues(strings.TrimSpace(stderr.String())))
	if readErr == nil && err != nil {
		return Source{}, "", fault(0, "%s failed: %s", name, cmp.Or(said, err.Error())).in(dir)
	}
	return source, said, readErr
}

var (
	badLiteral = regexp.MustCompile(`(?s)literal sources \[.*`)
	badEnvLine = regexp.MustCompile(`(?s)(env source files: \[[^\n]*?\]: )(line \[|"[^\n]*" is not a valid key).*`)
)

// withoutGeneratorValues cuts a complaint where it starts to quote a generator's input, which may be a Secret's.
func withoutGeneratorValues(complaint string) string {
	complaint = badLiteral.ReplaceAllLiteralString(complaint, "one of a generator's literals is not like KEY=VALUE")
	return badEnvLine.ReplaceAllString(complaint, "${1}a line is not like KEY=VALUE, in UTF-8")
}

// kustomizationFolder checks dir, and returns its absolute path, which kustomize
// cannot take for a flag or a repository to fetch.
func kustomizationFolder(dir string) (string, error) {
	if urlScheme.MatchString(dir) {
		return "", fault(0, "kamend does not fetch URLs; clone it, or pipe kustomize build to -f -").in(dir)
	}
	info, err := os.Stat(dir)
	if err != nil {
		return "", unreadable(dir, err)
	}
	if !info.IsDir() {
		return "", fault(0, "-k takes a folder, and this is a file; use %s", kustomizeFlag(dir)).in(dir)
	}
	path, err := filepath.Abs(dir)
	if err != nil {
		return "", unreadable(dir, err)
	}
	if KustomizationIn(path) == "" {
		return "", fault(0, "the folder has no kustomization.yaml; -f takes plain manifests").in(dir)
	}
	return path, nil
}

// KustomizationIn returns the path of a folder's kustomization, or "".
func KustomizationIn(dir string) string {
	for _, name := range kustomizationNames {
		if _, err := os.Stat(filepath.Join(dir, name)); !os.IsNotExist(err) {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

// kustomizeFlag spells the flag that renders the folder of a file.
func kustomizeFlag(file string) string { return "-k " + text.Safe(text.Shell(filepath.Dir(file))) }

var topAPIVersion = regexp.MustCompile(`(?m)^apiVersion:`)

// isKustomization reports whether a file is kustomize's own. One of that name
// may also hold objects, such as Flux's Kustomization.
func isKustomization(s Source) bool {
	if !slices.Contains(kustomizationNames, filepath.Base(s.Name)) {
		return false
	}
	docs, err := parse(s.Data)
	if err != nil {
		// kustomize needs neither apiVersion nor kind.
		return !topAPIVersion.Match(s.Data) || bytes.Contains(s.Data, []byte(kustomizeGroup))
	}
	return slices.ContainsFunc(docs, func(d *Document) bool { return d.Ref().GVK().Group == kustomizeGroup })
}

const kustomizeGroup = "kustomize.config.k8s.io"
