package gitops_test

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/kamend/kamend/kubeops/gitops"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/object/objecttest"
	"github.com/kamend/kamend/kubeops/sandbox/cases"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

var commit = regexp.MustCompile(`[0-9a-f]{40}`)

// expectOrigins checks the rows, of which want has a line for each origin. Names are pairs of a name and what stands for it.
func (s scene) expectOrigins(o object.Object, want string, names ...string) {
	s.t.Helper()
	var lines []string
	for _, origin := range gitops.NewFinder(s.client).Origins(s.t.Context(), s.Get(s.t, o)) {
		var rows []string
		for _, row := range origin.Rows() {
			rows = append(rows, row.Label+" "+row.Value)
		}
		lines = append(lines, strings.Join(rows, "; "))
	}
	if got := commit.ReplaceAllString(strings.NewReplacer(names...).Replace(strings.Join(lines, "\n")), "SHA"); got != want {
		s.t.Errorf("\n got %s\nwant %s", got, want)
	}
}

var readsDeployments = rbacv1.PolicyRule{APIGroups: []string{"apps"}, Resources: []string{"deployments"}, Verbs: []string{"get"}}

func TestOrigins(t *testing.T) {
	const (
		byArgo    = "Source of deployment/web; Deployed by Argo CD Application HOME/NS; "
		byFlux    = "Source of deployment/web; Deployed by Flux Kustomization HOME/NS; "
		byRelease = "Source of deployment/web; Deployed by Flux HelmRelease HOME/NS; "
		git       = "Repository https://git.example.com/shop.git; "
		released  = "Chart shop 1.0.0; Release NS/shop"
		flux      = "{apiVersion: source.toolkit.fluxcd.io/v1, metadata: {name: other}, "
		oci       = flux + "kind: OCIRepository, spec: {interval: 1m, url: 'oci://registry.example.com/shop', ref: {tag: v1}}}"
	)
	admin := newScene(t, sandboxtest.WithTools(t))
	for _, c := range []struct {
		name, from string
		changes    map[string]string
		source     string
		want       string
	}{
		{name: "an application", from: "argo-selfheal", want: byArgo + git + "Path app; Revision main; Applied SHA"},
		{name: "a set's", from: "argo-appset", want: byArgo + "Made by ApplicationSet HOME/NS; " + git + "Path app; Revision main; Applied SHA"},
		{name: "a chart and its values", from: "argo-selfheal", changes: of("Application", `{status: {history: [{revisions: [1.1.0, a]}, {revisions: [1.2.3, b]}]}, spec: {sources: [
			{repoURL: 'https://me:word@charts.example.com', chart: shop, targetRevision: 1.2.*, helm: {valueFiles: [$v/prod.yaml]}}, {repoURL: 'git@example.com:v.git', ref: v}]}}`),
			want: byArgo + "Repository https://charts.example.com; Applied 1.2.3; Chart shop 1.2.*; Release NS/NS; Values files $v/prod.yaml\n" +
				byArgo + "Repository git@example.com:v.git; Revision HEAD; Applied b"},
		{name: "values in a child application", from: "argo-app-of-apps", changes: of("Application", `spec: {source: {helm: {releaseName: shop, valuesObject: {a: b}}}}`),
			want: byArgo + git + "Path app; Revision main; Applied SHA; Release NS/shop; Values in application/NS\n" +
				"Source of application/NS; Deployed by Argo CD Application HOME/NS-root; " + git + "Path root; Revision main; Applied SHA"},
		{name: "hydrated", from: "argo-selfheal", want: byArgo + "Repository https://example.com/dry; Path base; Revision dev; Applied abc",
			changes: of("Application", `{spec: {sourceHydrator: {drySource: {repoURL: 'https://example.com/dry', path: base, targetRevision: dev}}}, status: {sourceHydrator: {lastSuccessfulOperation: {drySHA: abc}}}}`)},
		{name: "a Kustomization", from: "flux-parent", changes: of("Deployment", `metadata: {annotations: {config.kubernetes.io/origin: "path: ../base/web.yaml\n"}}`),
			want: byFlux + git + "Path app; File base/web.yaml; Revision main; Applied main@sha1:SHA"},
		{name: "an artifact", from: "flux-plain", source: oci, changes: of("Kustomization", `spec: {sourceRef: {kind: OCIRepository, name: other}}`),
			want: byFlux + "Repository oci://registry.example.com/shop; Path app; Revision v1; Applied main@sha1:SHA"},
		{name: "a bucket", from: "flux-plain", source: flux + "kind: Bucket, spec: {interval: 1m, endpoint: s3.example.com, bucketName: shop}}",
			changes: of("Kustomization", `spec: {sourceRef: {kind: Bucket, name: other}}`), want: byFlux + "Repository s3.example.com/shop; Path app; Applied main@sha1:SHA"},
		{name: "a release under a Kustomization", from: "helm-parent", source: flux + "kind: HelmRepository, spec: {url: 'https://charts.example.com'}}",
			changes: of("HelmRelease", `spec: {values: {a: b}, valuesFrom: [{kind: Secret, name: more}], chart: {spec: {chart: shop, version: 1.x, sourceRef: {kind: HelmRepository, name: other}}}}`),
			want: byRelease + "Repository https://charts.example.com; Revision 1.x; " + released + "; Values in secret/more and helmrelease/NS\n" +
				"Source of helmrelease/NS; Deployed by Flux Kustomization HOME/NS-root; Path root; Applied main@sha1:SHA; Not known GitRepository HOME/NS is not in this cluster."},
		{name: "a chartRef", from: "helm-drift-off", source: oci, changes: of("HelmRelease", `spec: {chart: null, chartRef: {kind: OCIRepository, name: other}}`),
			want: byRelease + "Repository oci://registry.example.com/shop; Revision v1; " + released},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, up := admin.in(t), cases.LoadSetUp(t, c.from)
			if c.source != "" {
				s.Create(t, up.Home, c.source)
			}
			for kind, patch := range c.changes {
				s.arrange(up.Object(kind), patch)
			}
			s.expectOrigins(up.Target(), c.want, up.Home, "HOME", up.Namespace, "NS")
		})
	}

	up := cases.LoadSetUp(t, "flux-plain")
	admin.with(admin.User(t, up.Namespace, readsDeployments)).
		expectOrigins(up.Target(), byFlux+"Not known You may not read the Kustomization.", up.Home, "HOME", up.Namespace, "NS")
	admin.expectOrigins(admin.Create(t, up.Namespace, strings.Replace(deployment, "NAME", "alone", 1)), "")
}

func TestTheOriginOfAHelmRelease(t *testing.T) {
	s, chart := newScene(t, sandboxtest.WithTools(t)), t.TempDir()
	ns, web := s.Namespace(t), strings.Replace(deployment, "NAME", "web", 1)
	if err := errors.Join(os.Mkdir(filepath.Join(chart, "templates"), 0o700),
		os.WriteFile(filepath.Join(chart, "Chart.yaml"), []byte("{apiVersion: v2, name: shop, version: 1.2.0}"), 0o600),
		os.WriteFile(filepath.Join(chart, "templates", "web.yaml"), []byte("# A document\n"+web), 0o600)); err != nil {
		t.Fatal(err)
	}
	if out, err := s.Helm(t, "install", "prod", chart, "-n", ns); err != nil {
		t.Fatal(out)
	}
	const byHelm = "Source of deployment/web; Deployed by Helm; "
	live := object.With(objecttest.Parse(t, web), ns, "metadata", "namespace")
	s.expectOrigins(live, byHelm+"Chart shop 1.2.0; Template shop/templates/web.yaml; Release NS/prod", ns, "NS")
	s.with(s.User(t, ns, readsDeployments)).expectOrigins(live, byHelm+"Release NS/prod; Not known You may not read the release's Secret.", ns, "NS")
}
