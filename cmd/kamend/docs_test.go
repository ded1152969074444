package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/shlex"

	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
	"github.com/kamend/kamend/kubeops/text"
)

var shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")

func shellIn(path string) (script string) {
	for _, block := range shellBlock.FindAllStringSubmatch(string(must(os.ReadFile(path))), -1) {
		script += block[1]
	}
	return script
}

func TestTheRecipesWorkOnTheSampleShop(t *testing.T) {
	sandboxtest.NeedsServer(t)
	t.Parallel()
	bin := t.TempDir()
	wrapper := "#!/bin/sh\n" + beKamend + "=1 exec " + text.Shell(must(os.Executable())) + ` "$@"` + "\n"
	if err := os.WriteFile(filepath.Join(bin, "kamend"), []byte(wrapper), 0o700); err != nil {
		t.Fatal(err)
	}
	script := "unset KUBE_EDITOR; PATH=" + text.Shell(bin) + ":$PATH\n" + shellIn("../../docs/recipes.md")
	out, err := exec.CommandContext(t.Context(), "go", "run", "../sandbox", "--", "sh", "-ec", script).CombinedOutput()
	// A recipe that no longer fits the shop changes nothing, and still exits with 0.
	if err != nil || regexp.MustCompile(`Cancelled|: unchanged|Nothing needs`).Match(out) {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestCommandsInDocsAndHelpExist(t *testing.T) {
	all := shellIn("../../README.md")
	for _, page := range must(filepath.Glob("../../docs/*.md")) {
		all += shellIn(page)
	}
	for _, cmd := range newCLI().rootCommand().Commands() {
		all += regexp.MustCompile(`(?m)(\S)  +.*$`).ReplaceAllString(cmd.Example, "$1") + "\n"
	}
	lines := regexp.MustCompile(`(?m)(?:^\s*|\| |' )kamend( [^|<>#\n]*)?`).FindAllStringSubmatch(all, -1)
	for _, line := range lines {
		cmd, flags, err := newCLI().rootCommand().Find(must(shlex.Split(line[1])))
		if err == nil {
			err = cmd.ParseFlags(flags)
		}
		if args := cmd.Flags().Args(); err != nil || !cmd.HasParent() && len(args) > 0 && !strings.Contains(args[0], "/") {
			t.Errorf("kamend%s: %v", line[1], err)
		}
	}
	if len(lines) < 50 {
		t.Errorf("found only %d commands", len(lines))
	}
}
