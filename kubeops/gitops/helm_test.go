package gitops_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/object/objecttest"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
	"github.com/kamend/kamend/kubeops/strategy"
)

const (
	deployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: NAME}, spec: {replicas: 2, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}},
  spec: {nodeSelector: {zone: a}, containers: [{name: web, image: "registry.example.com/web:1.0", args: [a, b], env: [{name: MODE, value: live}], resources: {limits: {cpu: 0.5}}}]}}}}`
	custom   = `{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: NAME}, spec: {description: a, sourceRepos: [a], note: a}}`
	password = `{apiVersion: v1, kind: Secret, metadata: {name: NAME}, data: {word: YQ==}}`
	asText   = `{apiVersion: v1, kind: Secret, metadata: {name: NAME}, stringData: {word: a}}`

	// asHelm starts an edit that is pushed under Helm's name.
	asHelm = "# as helm\n"
)

// Each case is an object of one chart, so that one upgrade tries them all.
var helmCases = map[string]struct {
	document string
	edits    []string
}{
	"changed":            {deployment, []string{image("2")}},
	"changed-twice":      {deployment, []string{image("2"), image("3")}},
	"changed-back":       {deployment, []string{image("2"), image("1.0")}},
	"added":              {deployment, []string{addEnv}},
	"added-and-changed":  {deployment, []string{addEnv, changeEnv}},
	"defaulted":          {deployment, []string{"spec: {revisionHistoryLimit: 2}"}},
	"removed":            {deployment, []string{unlimit}},
	"changed-removed":    {deployment, []string{cpu("1"), unlimit}},
	"respelled-back":     {deployment, []string{cpu("1"), cpu("500m")}},
	"list-shortened":     {deployment, []string{dropArg}},
	"list-twice":         {deployment, []string{"[{op: add, path: " + container + "/args/-, value: c}]", dropArg}},
	"atomic-map":         {deployment, []string{nodeSelector("disk: ssd")}},
	"atomic-map-twice":   {deployment, []string{nodeSelector("disk: ssd"), nodeSelector("disk: nvme")}},
	"deleted":            {deployment, []string{deletion}},
	"as-helm":            {deployment, []string{asHelm + image("2")}},
	"as-helm-second":     {deployment, []string{image("2"), asHelm + image("3")}},
	"as-helm-back":       {deployment, []string{image("2"), asHelm + image("1.0")}},
	"as-helm-added":      {deployment, []string{asHelm + addEnv}},
	"back-after-helm":    {deployment, []string{asHelm + image("2"), image("1.0")}},
	"custom":             {custom, []string{"spec: {description: b}"}},
	"custom-twice":       {custom, []string{"spec: {description: b}", "spec: {description: c}"}},
	"custom-removed":     {custom, []string{"spec: {note: null}"}},
	"custom-added":       {custom, []string{"spec: {more: a}"}},
	"custom-list":        {custom, []string{"spec: {sourceRepos: [a, b]}"}},
	"custom-deleted":     {custom, []string{deletion}},
	"secret":             {password, []string{"data: {word: Yg==}"}},
	"secret-twice":       {password, []string{"data: {word: Yg==}", "data: {word: Yw==}"}},
	"secret-back":        {password, []string{"data: {word: Yg==}", "data: {word: YQ==}"}},
	"secret-as-text":     {asText, []string{"data: {word: Yg==}"}},
	"secret-as-text-too": {asText, []string{"data: {word: Yg==}", "data: {word: Yw==}"}},
}

const dropArg = "[{op: remove, path: " + container + "/args/0}]"

func cpu(amount string) string {
	return "[{op: replace, path: " + container + "/resources/limits/cpu, value: '" + amount + "'}]"
}

func nodeSelector(entry string) string {
	return "spec: {template: {spec: {nodeSelector: {" + entry + "}}}}"
}

func TestWhatIsSaidOfHelmIsWhatAnUpgradeDoes(t *testing.T) {
	env, chart := sandboxtest.WithTools(t), t.TempDir()
	var templates string
	for name, c := range helmCases {
		templates += "---\n" + strings.Replace(c.document, "NAME", name, 1) + "\n"
	}
	if err := errors.Join(os.Mkdir(filepath.Join(chart, "templates"), 0o700),
		os.WriteFile(filepath.Join(chart, "Chart.yaml"), []byte("{apiVersion: v2, name: shop, version: 1.0.0}"), 0o600),
		os.WriteFile(filepath.Join(chart, "templates", "all.yaml"), []byte(strings.ReplaceAll(templates, "---\n", "---\n# A document\n")), 0o600)); err != nil {
		t.Fatal(err)
	}
	for _, serverSide := range []bool{true, false} {
		t.Run(fmt.Sprint("server-side=", serverSide), func(t *testing.T) {
			s, ns := newScene(t, env), env.Namespace(t)
			if out, err := env.Helm(t, "install", "shop", chart, "-n", ns, fmt.Sprint("--server-side=", serverSide)); err != nil {
				t.Fatal(out)
			}
			find := func(name string) object.Object {
				return object.With(objecttest.Parse(t, helmCases[name].document, "NAME", name), ns, "metadata", "namespace")
			}
			said, pushed := map[string]string{}, map[string]object.Object{}
			for name, c := range helmCases {
				for i, edit := range c.edits {
					s := s
					if strings.HasPrefix(edit, asHelm) {
						s = s.by(map[bool]strategy.Name{true: strategy.ServerSide, false: strategy.Patch}[serverSide], "helm")
					}
					if i == len(c.edits)-1 {
						said[name] = strings.Join(s.says(find(name), edit), "\n")
					}
					s.push(find(name), edit)
				}
				pushed[name] = env.Get(t, find(name))
			}

			// Without the release's Secret, a second edit cannot be told from an edit of an addition.
			limited := s.with(env.User(t, ns, rbacv1.PolicyRule{APIGroups: []string{"apps"}, Resources: []string{"deployments"}, Verbs: []string{"get", "patch"}}))
			limited.expect(find("changed"), image("3"), "next-sync… may ")
			picked, found := s.review(find("changed"), image("3")).Trials[0].Consequence("kamend"), s.says(find("changed"), image("3"))
			if len(found) != 1 || !strings.Contains(found[0], picked) {
				t.Errorf("the picker says %q, and the findings %q", picked, found)
			}

			out, _ := env.Helm(t, "upgrade", "shop", chart, "-n", ns)
			for name, before := range pushed {
				after, happens := env.Get(t, find(name)), "^$"
				switch {
				case strings.Contains(out, "conflict occurred while applying object "+ns+"/"+name+" "):
					happens = "^next-sync.*will fail with a conflict"
				case slices.ContainsFunc([]string{"spec", "data"}, func(part string) bool { return !object.Equal(before[part], after[part]) }):
					happens = "^next-sync.*(reverts this|overwrites this|back, with no warning|makes this again)"
				}
				if !regexp.MustCompile(happens).MatchString(said[name]) || strings.Contains(said[name], "\n") {
					t.Errorf("%s: kamend said %q, and the upgrade did %q", name, said[name], happens)
				}
			}
			if failed := strings.Contains(out, "UPGRADE FAILED"); failed != serverSide {
				t.Error(out)
			}
		})
	}
}
