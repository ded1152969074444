package push_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/history"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/sandbox/link"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/kubeops/tidy"
)

func TestMain(m *testing.M) { sandboxtest.Main(m) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// rig is a client behind a proxy, with a namespace and a history of its own.
type rig struct {
	t *testing.T
	*sandboxtest.Env
	ns      string
	proxy   *link.Proxy
	cluster *push.Cluster
	history history.History
}

func newRig(t *testing.T) *rig {
	env := sandboxtest.Shared(t)
	r := &rig{t: t, Env: env, ns: env.Namespace(t), proxy: env.Link(t)}
	flags := genericclioptions.NewConfigFlags(false)
	flags.KubeConfig, flags.CacheDir = &r.proxy.Kubeconfig, sandboxtest.CacheDir(t)
	client := must(cluster.Connect(flags, false))
	r.cluster, r.history = push.NewCluster(client), history.History{Client: client, Store: store.At(t.TempDir())}
	return r
}

// files returns the intents of YAML documents.
func (r *rig) files(documents ...string) (intents []intent.Intent) {
	for _, doc := range must(manifest.Parse("", []byte(strings.Join(documents, "\n---\n")))) {
		intents = append(intents, intent.File{Doc: doc, Namespace: r.ns})
	}
	return intents
}

// edit returns the intent of replacing text in the buffer of a live object.
func (r *rig) edit(subject intent.Subject, base object.Object, old, replacement string) intent.Intent {
	s := must(r.cluster.SchemaOf(r.t.Context(), subject))
	shown := intent.Show(base, tidy.Clean, subject.Subresource, s)
	doc := must(manifest.Parse("", []byte(strings.Replace(string(manifest.Print(shown)), old, replacement, 1))))[0]
	in, changed, err := intent.Edit(intent.Opened{Subject: subject, View: tidy.Clean, Base: base, Shown: shown, Schema: s}, doc)
	if err != nil || !changed {
		r.t.Fatalf("the edit of %q: changed = %v, %v", old, changed, err)
	}
	return in
}

func (r *rig) review(o strategy.Options, intents ...intent.Intent) push.Review {
	return r.cluster.Batch(o, intents...).Prepare(r.t.Context()).Try(r.t.Context())
}

// push agrees to all that the review asks.
func (r *rig) push(review push.Review) []push.Result {
	return r.pushWith(review, push.Consent{Given: review.Confirmations(push.Policy{})})
}

func (r *rig) pushWith(review push.Review, consent push.Consent) []push.Result {
	j := journal{&history.Recorder{Store: r.history.Store}}
	results := review.Push(r.t.Context(), consent, j, nil)
	if j.Err != nil {
		r.t.Error(j.Err)
	}
	return results
}

// undo returns the intents that reverse every record, newest first.
func (r *rig) undo() (intents []intent.Intent) {
	for _, record := range r.records() {
		intents = append(intents, must(r.history.Undo(r.t.Context(), must(r.history.Store.Lookup(record.ID))))...)
	}
	return intents
}

func (r *rig) records() []store.Record {
	r.history.Settle(r.t.Context())
	records, damaged := r.history.Records(nil)
	if err := errors.Join(damaged...); err != nil {
		r.t.Error(err)
	}
	return records
}

type journal struct{ *history.Recorder }

func (journal) Backup(object.Object) (string, error) { return "The old object is saved.", nil }

func statuses(results []push.Result) string {
	var all []string
	for _, r := range results {
		all = append(all, string(r.Status))
	}
	return strings.Join(all, " ")
}

func (r *rig) expect(results []push.Result, want string) {
	r.t.Helper()
	if got := statuses(results); got != want {
		r.t.Fatalf("results: %s, want %s\n%s", got, want, explain(results...))
	}
}

func explain(results ...push.Result) (said string) {
	for _, r := range results {
		said += r.Summary() + "\n"
		for _, f := range r.Findings() {
			said += fmt.Sprintf("  %s %s: %s\n", f.Severity, f.Kind, f.Message)
		}
	}
	return said
}

var knobs sync.Once

// defineKnobs makes a kind whose schema is small, so that each new client is cheap.
func (r *rig) defineKnobs() {
	knobs.Do(func() {
		r.Create(r.t, "", `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: knobs.push.example.com},
  spec: {group: push.example.com, scope: Namespaced, names: {plural: knobs, kind: Knob}, versions: [{name: v1, served: true, storage: true,
    subresources: {scale: {specReplicasPath: .spec.mine, statusReplicasPath: .status.replicas}},
    schema: {openAPIV3Schema: {type: object, properties: {status: {type: object, properties: {replicas: {type: integer}}},
      spec: {type: object, properties: {mine: {type: integer}, theirs: {type: integer}}}}}}}]}}`)
	})
}

func knob(name string, mine int) string {
	return fmt.Sprintf("{apiVersion: push.example.com/v1, kind: Knob, metadata: {name: %s}, spec: {mine: %d}}", name, mine)
}
