package review_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/tui/screen/screentest"
)

func TestAPauseIsShownLikeAnyChange(t *testing.T) {
	r := newRig(t)
	app := r.Apply(t, r.ns, "kustomize-controller", `{apiVersion: v1, kind: ConfigMap, data: {mode: calm},
  metadata: {name: app, labels: {kustomize.toolkit.fluxcd.io/name: apps, kustomize.toolkit.fluxcd.io/namespace: flux-system}}}`)
	p := r.edit(app)
	p.WaitFor(isOK, "P adds a pause")
	p.Type("P")
	p.WaitFor(isOK, "kamend/pause-", "P reviews this without a pause")
	_, view, _ := strings.Cut(p.Screen(), "\n")
	view = regexp.MustCompile(`pause-\w{6}`).ReplaceAllString(strings.ReplaceAll(view, r.ns, "shop"), "pause-abcdef")
	screentest.Golden(t, "review-pause", view)
	p.Type("z")
	p.WaitFor("lift: kamend unpause configmap/app")
	p.Type("p")
	ends(t, p, report.Pushed, "Paused Flux Kustomization apps for configmap/app.", "To lift the pause: kamend unpause configmap/app")
}
