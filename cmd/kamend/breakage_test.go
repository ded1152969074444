//go:build unix

package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kamend/kamend/cmd/internal/ptytest"
)

const usesMode = goodImage + ", env: [{name: MODE, valueFrom: {configMapKeyRef: {name: settings, key: mode}}}]"

func TestAWarningOfBreakageHasItsLineAndStopsNothing(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, u.ns, configMapYAML("calm"))
	u.Create(t, u.ns, workloadYAML("Deployment", "web", usesMode, ""))
	u.editor(`sed -i 's/key: mode/key: mood/' "$1"; grep -n 'key: mood' "$1" | sed 's/:.*/ is the line/' >&2`)
	out := u.run("edit", "deploy/web", "--yes", "-o", "json").exits(0, `"related":[{"apiVersion":"v1","kind":"ConfigMap"`)
	f := out.finding("reference")
	if f.Severity != "warning" || f.Path != "spec.template.spec.containers[name=app].env[name=MODE].valueFrom.configMapKeyRef.key" {
		t.Errorf("got %+v", f)
	}
	out.exits(0, fmt.Sprint(f.Line, " is the line"))

	u.sed("s/replicas: 1/replicas: 0/")
	u.run("edit", "deploy/web", "--subresource", "scale", "--dry-run").exits(0, "This stops its only Pod")
}

func TestTheReviewGoesToWhatItWouldBreakAndComesBack(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, u.ns, configMapYAML("calm"))
	u.Create(t, u.ns, workloadYAML("Deployment", "web", usesMode, ""))
	u.sed("s/mode: calm/style: calm/", "s/key: mode/key: style/")
	term := u.onScreen("edit", "cm/settings")
	term.WaitFor("deployment/web still uses the key mode", "U goes to deployment/web", reviewIsOK)
	term.Send("U")
	term.WaitFor("Objects that the review names")
	term.Send("e")
	term.WaitFor("ConfigMap settings has no key style", reviewIsOK)
	term.Send("p")
	term.WaitFor(following)
	term.Send(ptytest.Esc)
	term.WaitFor("Objects that the review names")
	term.Send("U")
	term.WaitFor("Uses and users of deployment/web", "uses  configmap/settings  ✗ no key style")
	term.Send(ptytest.Esc)
	term.WaitFor("Objects that the review names")
	term.Send(ptytest.Esc)
	term.WaitFor("Review configmap/settings", reviewIsOK)
	if strings.Contains(term.Screen(), "still uses") {
		term.Fatalf("the warning outlasts its cause")
	}
}
