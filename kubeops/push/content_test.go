package push_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/kamend/kamend/kubeops/certificate/certificatetest"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/strategy"
)

// warnsOfContent wants one finding at the line of source that holds at, and no echo of
// it from the server, or with no words none. It asks with a dry run and without.
func (r *rig) warnsOfContent(in intent.Intent, source, at, words string) {
	r.t.Helper()
	plans := r.cluster.Batch(strategy.Options{}, in).Prepare(r.t.Context())
	for _, review := range []push.Review{plans.Preview(r.t.Context()), plans.Try(r.t.Context())} {
		all := review.Trials[0].Findings
		got := finding.Only(all, finding.Content, finding.ServerWarning, finding.Invalid)
		switch {
		case words == "" && (finding.Has(all, finding.Content) || finding.AnyError(all)):
			r.t.Errorf("a harmless change got %+v", all)
		case words == "":
		case len(got) != 1 || got[0].Severity == finding.Note || !strings.Contains(got[0].Message, words) || got[0].Line == 0:
			r.t.Errorf("want %q, got %+v", words, all)
		case !strings.Contains(strings.Split(source, "\n")[got[0].Line-1], at):
			r.t.Errorf("%q is at line %d, want the one with %q in\n%s", words, got[0].Line, at, source)
		}
	}
}

func TestContentWarningsOfAnEdit(t *testing.T) {
	r := newRig(t)
	files := r.Create(t, r.ns, `{apiVersion: v1, kind: ConfigMap, metadata: {name: files},
  data: {a.json: "{\n  \"a\": 1,\n  \"b\": 2\n}\n", b.toml: "c = 3\nd = 4\n", inline: '{"e": 5}'}}`)
	hidden := r.Create(t, r.ns, `{apiVersion: v1, kind: Secret, metadata: {name: hidden}, stringData: {a.yaml: "f: 6\ng: 7\nh: 8\n"}}`)
	login := r.Create(t, r.ns, `{apiVersion: v1, kind: Secret, metadata: {name: login}, type: kubernetes.io/dockerconfigjson,
  stringData: {.dockerconfigjson: '{"auths":{"r.io":{"username":"me","password":"one","auth":"bWU6b25l"}}}'}}`)
	web := r.Create(t, r.ns, `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {a: b}},
  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: 'c:1', resources: {limits: {cpu: 250m, memory: 256Mi}}}]}}}}`)
	for _, c := range []struct {
		base                   map[string]any
		old, slip, words, twin string
	}{
		{files, `"b": 2`, `"b": two`, "no longer valid JSON", `"b": 3`},
		{files, "d = 4", "d = four", "no longer valid TOML", "d = 5"},
		{files, `"e": 5`, `"e": 5,`, "no longer valid JSON", `"e": 6`},
		{hidden, "h: 8", "f: 9", "repeats the key", "i: 9"},
		{login, `"one","auth":"bWU6b25l"`, `"two","auth":"bWU6b25l"`, "the kubelet uses auth", `"two","auth":"bWU6dHdv"`},
		{web, "256Mi", "512m", "Write 512Mi", "1.1Gi"},
		{web, "256Mi", "512MB", "Write 512Mi", "0.5Gi"},
		{web, "250m", "500Mi", "Write 500m", "0.5"},
	} {
		in, buffer := r.typed(c.base, c.old, c.slip)
		r.warnsOfContent(in, buffer, c.slip, c.words)
		in, _ = r.typed(c.base, c.old, c.twin)
		r.warnsOfContent(in, "", "", "")
	}

	// Lines that someone else has added are not in the buffer.
	in, buffer := r.typed(files, "d = 4", "d = four")
	r.Patch(t, files, "other", `{"data": {"b.toml": "x = 1\ny = 2\nc = 3\nd = 4\n"}}`)
	r.warnsOfContent(in, buffer, "four", "valid TOML")
}

func TestContentWarningsOfANewObject(t *testing.T) {
	r := newRig(t)
	good, goodKey := certificatetest.New(t, "good", time.Now(), false)
	old, oldKey := certificatetest.New(t, "old", time.Now().AddDate(-2, 0, 0), false)
	tls := func(crt, key string) string {
		return fmt.Sprintf("apiVersion: v1\nkind: Secret\nmetadata: {name: tls}\ntype: kubernetes.io/tls\nstringData:\n  tls.key: %q\n  tls.crt: %q\n", key, crt)
	}
	const encoded = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\ndata:\n  a.json: |\n    %s\n"
	for _, c := range []struct{ file, at, words string }{
		{tls(good, goodKey), "", ""},
		{tls(old, oldKey), "tls.crt", "for old expired"},
		{tls(good, oldKey), "tls.crt", "does not fit"},
		{tls("none", goodKey), "tls.crt", "no certificate in PEM form"},
		{fmt.Sprintf(encoded, "ewp9Cg=="), "", ""},
		{fmt.Sprintf(encoded, "ewpdCg=="), "a.json", "not valid JSON, at its line"},
	} {
		r.warnsOfContent(r.files(c.file)[0], c.file, c.at, c.words)
	}

	results := r.push(r.review(strategy.Options{}, r.files(tls(good, oldKey))...))
	if r.expect(results, "pushed"); len(results[0].News) > 0 {
		t.Errorf("the push says it again: %+v", results[0].News)
	}
}

func TestAMergeThatSpoilsAFileIsReviewedAgain(t *testing.T) {
	f := newSharedFile(t, "ConfigMap", "data")
	edit, _ := f.typed(f.base, "a: 1", "x: 1")
	review := f.review(strategy.Options{}, edit)
	f.otherWrites("e: 1", "x: 2")
	f.expect(f.push(review), "refused")
	f.is("a: 1\nb: 1\nc: 1\nd: 1\nx: 2\n")
}
