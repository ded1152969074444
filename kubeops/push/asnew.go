package push

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
)

// successor is the object that a recreate makes.
func (t *Trial) successor() object.Object {
	p := t.Plan
	o := fresh(p.Live, t.desired, p.schema, false)
	// Without the subresource, status is content like any other.
	if status := t.desired["status"]; status != nil && !p.Target.Type.Has("status") {
		return object.With(o, status, "status")
	}
	return o
}

// creation is the server's verdict on the desired object as a new one.
type creation struct {
	causes []cause
	// err is any refusal, with causes or without.
	err error
}

func (c creation) valid() bool { return c.err == nil }

func (t *Trial) dryCreate(ctx context.Context, o object.Object) (cluster.Reply, error) {
	return t.Plan.client().Write(ctx, t.Plan.Target, cluster.Write{Method: cluster.Create, Body: o, Manager: t.Manager, DryRun: true})
}

// tryCreating dry-runs a create under the name of the live object. Validation
// comes first, so "already exists" means valid.
func (t *Trial) tryCreating(ctx context.Context) creation {
	if _, err := t.dryCreate(ctx, withoutHeld(t.successor(), t.Plan.Live)); err != nil && !apierrors.IsAlreadyExists(err) {
		return creation{causesOf(err), err}
	}
	return creation{}
}

// tryBeside dry-runs a create under an unused name, which alone shows what the
// server would store. A kind whose names are not free gives no answer.
func (t *Trial) tryBeside(ctx context.Context) []finding.Finding {
	const random = 4
	name := t.Plan.Ref.Name
	o := object.With(withoutHeld(t.successor(), t.Plan.Live), name[:max(len(name)-random, 1)]+rand.String(random), "metadata", "name")
	reply, err := t.dryCreate(ctx, o)
	if err != nil {
		return nil
	}
	return append(t.serverWarnings(reply), t.judgeCreated(o, reply.Object)...)
}

// judgeCreated says which of the user's changes a new object lacks or has altered.
func (t *Trial) judgeCreated(sent, created object.Object) []finding.Finding {
	plan := *t.Plan
	plan.Live = nil
	asNew := Trial{Plan: &plan, Options: t.Options, Action: Creating, desired: sent, ops: change.Diff(nil, sent, plan.schema)}
	return slices.DeleteFunc(asNew.judge(created, false).findings, func(f finding.Finding) bool { return !t.touches(change.Op{Path: f.Path}) })
}

// withoutHeld returns a Service less the ports and addresses that live still
// holds. The server allocates before it validates, so they would hide its verdict.
func withoutHeld(o, live object.Object) object.Object {
	if object.RefOf(o).Type() != "Service" {
		return o
	}
	held := nodePorts(live)
	for port, paths := range nodePorts(o) {
		for _, path := range paths {
			if held[port] != nil {
				o = object.Remove(o, path)
			}
		}
	}
	if ip := object.String(o, "spec", "clusterIP"); ip != "None" && ip == object.String(live, "spec", "clusterIP") {
		o = object.Without(object.Without(o, "spec", "clusterIP"), "spec", "clusterIPs")
	}
	return o
}

// nodePorts returns where a Service names each of its node ports.
func nodePorts(service object.Object) map[int64][]object.Path {
	paths := []object.Path{object.Fields("spec", "healthCheckNodePort")}
	for i := range object.List(service, "spec", "ports") {
		paths = append(paths, object.Fields("spec", "ports").Item(i).Field("nodePort"))
	}
	ports := map[int64][]object.Path{}
	for _, path := range paths {
		v, _ := path.Get(service)
		if port, _ := v.(int64); port != 0 {
			ports[port] = append(ports[port], path)
		}
	}
	return ports
}

// uncheckedPorts warns of new node ports outside the usual range, which a dry
// run does not check.
func (t *Trial) uncheckedPorts() (findings []finding.Finding) {
	const first, last = 30000, 32767
	held := nodePorts(t.Plan.Live)
	for port, paths := range nodePorts(t.desired) {
		if t.Plan.Ref.Type() == "Service" && held[port] == nil && (port < first || port > last) {
			findings = append(findings, warning(finding.Unchecked, finding.Rule, paths[0],
				fmt.Sprintf("Most clusters take node ports from %d to %d, and a dry run does not check that.", first, last)))
		}
	}
	return findings
}
