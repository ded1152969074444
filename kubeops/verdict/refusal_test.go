package verdict

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/object/objecttest"
)

// reply returns a refusal that a real server sent.
func reply(t *testing.T, name string) error {
	t.Helper()
	data, err := os.ReadFile("../../testdata/replies/" + name + ".json")
	refusal := &apierrors.StatusError{}
	if err != nil || json.Unmarshal(data, &refusal.ErrStatus) != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return refusal
}

func TestRefused(t *testing.T) {
	negative, reselected := edit{"replicas: 3", "replicas: -1"}, edit{"matchLabels: {app: web}", "matchLabels: {app: api}"}
	for name, c := range map[string]struct {
		desired      edit
		reply, asNew string
		patchPasses  bool
		outcome      Outcome
		want         string
	}{
		"invalid as a new one too":   {negative, "negative-replicas", "negative-replicas", false, Rejected, "error invalid spec.replicas: Must be greater than or equal to 0."},
		"valid as a new one":         {reselected, "selector", "exists", false, Rejected, "error immutable spec.selector.matchLabels.app: This cannot change"},
		"only the apply fails":       {negative, "negative-replicas", "exists", true, Rejected, "error invalid spec.replicas: As an apply, this comes out invalid"},
		"a create that says nothing": {negative, "negative-replicas", "quota", false, Rejected, "error invalid spec.replicas"},
		"a misspelled field":         {edit{"replicas: 3", "replicas: 3, replicaz: 1"}, "unknown-field", "", false, Rejected, "error unknown-field spec.replicaz"},
		"a conflict":                 {scaled, "conflict", "", false, Conflict, "error conflict spec.replicas: helm "},
		"no right":                   {scaled, "rbac", "", false, Rejected, "error forbidden : You (guest) may not patch deployment/web."},
		"a full quota":               {scaled, "quota", "", false, Rejected, "error forbidden : Exceeded quota: q"},
	} {
		t.Run(name, func(t *testing.T) {
			r := Refusal{Err: reply(t, c.reply), User: "guest", PatchPasses: c.patchPasses}
			if c.asNew != "" {
				r.AsNew = Created(reply(t, c.asNew))
			}
			findings := Refused(attempt(edit{}.of(t), c.desired.of(t)), r)
			expect(t, objecttest.Spell(findings), c.want)
			if outcome, _ := Sum(findings); outcome != c.outcome {
				t.Errorf("outcome = %s", outcome)
			}
		})
	}
}

func TestAConflictKeepsTheDotInAKey(t *testing.T) {
	const configMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {app.ini: old}}"
	a := attempt(objecttest.Parse(t, configMap), objecttest.Parse(t, configMap, "old", "new"))
	expect(t, objecttest.Spell(Refused(a, Refusal{Err: reply(t, "conflict-dotted-key")})), `error conflict data["app.ini"]`)
}

func TestASecretThatTheServerEchoesIsNotQuoted(t *testing.T) {
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {k: aHVudGVyMng=}}"
	a := attempt(objecttest.Parse(t, secret), objecttest.Parse(t, secret, " data:", " dta: {k: hunter2x}, data:"))
	findings := Refused(a, Refusal{Err: reply(t, "secret-echoed")})
	expect(t, objecttest.Spell(findings), "error unknown-field dta")
	if detail := findings[0].Detail; strings.Contains(detail, "hunter2") || strings.Contains(detail, "aHVudGVy") {
		t.Error(detail)
	}
}

func TestWhichRefusalsMayComeFromAGuard(t *testing.T) {
	for name, want := range map[string]bool{"stale": true, "failed-test": true, "exists": true, "negative-replicas": false, "rbac": false, "quota": false} {
		if got := MayBeStale(reply(t, name)); got != want {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestNeeds(t *testing.T) {
	const (
		quota     = "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q, namespace: shop}, spec: {hard: {services: '0'}}}"
		namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: absent}}"
	)
	changed := func(text string, oldNew ...string) Attempt {
		return attempt(objecttest.Parse(t, text), objecttest.Parse(t, text, oldNew...))
	}
	for name, c := range map[string]struct {
		reply string
		other Attempt
		want  bool
	}{
		"a quota that is raised":        {"quota", changed(quota, "'0'", "'1'"), true},
		"a quota that drops the limit":  {"quota", changed(quota, "services", "pods"), true},
		"a quota that is still full":    {"quota", changed(quota, "hard: {", "hard: {pods: '9', "), false},
		"a quota in another namespace":  {"quota", changed(quota, "'0'", "'1'", "shop", "other"), false},
		"a namespace that is created":   {"no-namespace", attempt(nil, objecttest.Parse(t, namespace)), true},
		"another namespace":             {"no-namespace", attempt(nil, objecttest.Parse(t, namespace, "absent", "other")), false},
		"no right, whatever is created": {"rbac", attempt(nil, objecttest.Parse(t, namespace)), false},
	} {
		if got := Needs(attempt(nil, edit{}.of(t)), reply(t, c.reply), c.other); got != c.want {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestAHeadlineDoesNotStopAtTheOpeningOfAList(t *testing.T) {
	for said, want := range map[string]string{
		"failed to create typed patch object: errors:\n  .spec.a: duplicate entries\n  .spec.b: wrong": "Failed to create typed patch object: .spec.a: duplicate entries.",
		"denied the request:\n\n- no latest tag\n- no root":                                            "Denied the request: no latest tag.",
		"one line\nand another": "One line.",
	} {
		if got := headline(said); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOverQuota(t *testing.T) {
	const quota = "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {pods: 3}}, status: {hard: {pods: '3'}, used: {pods: '2'}}}"
	for name, c := range map[string]struct {
		live, planned edit
		over          int
	}{
		"room for one":           {over: 2},
		"over its limit already": {live: edit{"'2'", "'9'"}, over: 3},
		"raised by the batch":    {planned: edit{"pods: 3", "pods: 4"}, over: 1},
		"lifted by the batch":    {planned: edit{"pods: 3", "cpu: 3"}},
		"not yet in force":       {live: edit{"hard: {pods: '3'}, ", ""}},
		"for some Pods only":     {planned: edit{"spec: {", "spec: {scopes: [BestEffort], "}},
	} {
		live, planned := objecttest.Parse(t, quota, c.live...), objecttest.Parse(t, quota, c.planned...)
		if over := OverQuota(live, planned, "pods", make([]object.Object, 3)); len(over) != c.over {
			t.Errorf("%s: got %v, want %d", name, over, c.over)
		}
	}
}
