package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
	"github.com/kamend/kamend/kubeops/text"
)

// The test binary is kamend too, when it is run with this variable set.
const beKamend = "KAMEND_TEST_MAIN"

func TestMain(m *testing.M) {
	if os.Getenv(beKamend) != "" {
		main()
	}
	sandboxtest.Main(m)
}

// user is someone with a home of their own and a namespace on a real server.
type user struct {
	t *testing.T
	*sandboxtest.Env
	ns, home string
	// kubeconfig may be swapped for a restricted user's or a proxy's.
	kubeconfig string
	// vars are added to kamend's environment.
	vars []string
}

func newUser(t *testing.T) *user { return newUserOf(t, sandboxtest.Shared(t)) }

func newUserOf(t *testing.T, env *sandboxtest.Env) *user {
	u := &user{t: t, Env: env, ns: env.Namespace(t), home: t.TempDir(), kubeconfig: env.Kubeconfig}
	u.memoryFolder()
	return u
}

// memoryFolder gives Secret drafts a place that does not outlive the test.
func (u *user) memoryFolder() {
	if dir, err := os.MkdirTemp("/dev/shm", "kamend-test-"); err == nil {
		u.t.Cleanup(func() { _ = os.RemoveAll(dir) })
		u.vars = append(u.vars, "XDG_RUNTIME_DIR="+dir)
	}
}

// command returns kamend with the user's environment and namespace.
func (u *user) command(args ...string) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		u.t.Fatal(err)
	}
	if !slices.Contains(args, "-n") {
		args = append([]string{"-n", u.ns}, args...)
	}
	cmd := exec.Command(self, args...)
	cmd.Dir = u.home
	cmd.Env = append([]string{
		beKamend + "=1", "HOME=" + u.home, "KUBECONFIG=" + u.kubeconfig, "PATH=" + os.Getenv("PATH"),
		"TERM=xterm-256color", "LANG=C.UTF-8", "EDITOR=false",
	}, u.vars...)
	return cmd
}

// file writes a file in the user's home, and returns its path.
func (u *user) file(name, content string) string {
	u.t.Helper()
	path := filepath.Join(u.home, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o700)); err != nil {
		u.t.Fatal(err)
	}
	return path
}

// editor makes a shell script the user's editor. It gets the buffer as $1.
func (u *user) editor(script string) {
	u.vars = append(u.vars, "EDITOR=sh "+text.Shell(u.file(fmt.Sprintf("editor%d.sh", len(u.vars)), script)))
}

// sed makes the editor run sed commands on the buffer, but for kamend's own lines.
func (u *user) sed(commands ...string) {
	script := "sed -e '/^#:/b'"
	for _, c := range commands {
		script += " -e " + text.Shell(c)
	}
	u.editor(script + ` "$1" > "$HOME/edited.$$" && cat "$HOME/edited.$$" > "$1" && rm "$HOME/edited.$$"`)
}

// outcome is how a run of kamend ended.
type outcome struct {
	t              *testing.T
	code           int
	stdout, stderr string
}

func (u *user) run(args ...string) outcome { return u.pipe("", args...) }

func (u *user) pipe(stdin string, args ...string) outcome {
	u.t.Helper()
	cmd := u.command(args...)
	var stdout, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		u.t.Fatal(err)
	}
	return outcome{u.t, cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func (o outcome) String() string {
	return fmt.Sprintf("exit status %d\nstdout:\n%s\nstderr:\n%s", o.code, o.stdout, o.stderr)
}

// exits checks the exit status, and that the output holds each text.
func (o outcome) exits(code int, texts ...string) outcome {
	o.t.Helper()
	if o.code != code {
		o.t.Fatalf("want exit status %d, got %s", code, o)
	}
	for _, want := range texts {
		if !strings.Contains(o.stdout+o.stderr, want) {
			o.t.Fatalf("want %q in the output, got %s", want, o)
		}
	}
	return o
}

func (o outcome) lacks(texts ...string) outcome {
	o.t.Helper()
	for _, unwanted := range texts {
		if strings.Contains(o.stdout+o.stderr, unwanted) {
			o.t.Fatalf("want no %q in the output, got %s", unwanted, o)
		}
	}
	return o
}

// jsonReport is the report as a script reads it, apart from kamend's own types.
type jsonReport struct {
	Object                                        struct{ APIVersion, Kind, Namespace, Name string }
	Result, Action, Strategy, FieldManager, Draft string
	Changes                                       []map[string]json.RawMessage
	Findings                                      []jsonFinding
	Strategies                                    []struct{ Name, Outcome, Reason string }
}

type jsonFinding struct {
	Kind, Severity, Source, Path, Message string
	Line                                  int
}

func (o outcome) reports() (reports []jsonReport) {
	o.t.Helper()
	for line := range strings.Lines(o.stdout) {
		var r jsonReport
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			o.t.Fatalf("%v in %s", err, o)
		}
		reports = append(reports, r)
	}
	return reports
}

// report returns the only report, which must have the given result.
func (o outcome) report(result string) jsonReport {
	o.t.Helper()
	reports := o.reports()
	if len(reports) != 1 || reports[0].Result != result {
		o.t.Fatalf("want one report with the result %s, got %s", result, o)
	}
	return reports[0]
}

// finding returns the first finding of a kind in any report.
func (o outcome) finding(kind string) jsonFinding {
	o.t.Helper()
	for _, r := range o.reports() {
		for _, f := range r.Findings {
			if f.Kind == kind {
				return f
			}
		}
	}
	o.t.Fatalf("want a finding of kind %s, got %s", kind, o)
	return jsonFinding{}
}

// has checks a value of the live object, given as JSON. "" means absent.
func (u *user) has(obj object.Object, path, wantJSON string) {
	u.t.Helper()
	p, err := object.ParsePath(path)
	if err != nil {
		u.t.Fatal(err)
	}
	var want any
	if err := utiljson.Unmarshal([]byte(wantJSON), &want); err != nil && wantJSON != "" {
		u.t.Fatal(err)
	}
	live := u.Get(u.t, obj)
	if live == nil {
		u.t.Fatalf("%s does not exist", object.RefOf(obj))
	}
	if got, present := p.Get(live); present != (wantJSON != "") || !object.Equal(got, want) {
		u.t.Fatalf("%s is %#v, want %s", path, got, wantJSON)
	}
}

const (
	webDeployment = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {app: web}
spec:
  replicas: 3
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - name: web
        image: shop/web:1.4
        env:
        - {name: MODE, value: calm}
`
	webImage = "spec.template.spec.containers[name=web].image"
)
