package verdict

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
)

// WithoutHeld returns a Service less the ports and addresses that live still
// holds. The server allocates before it validates, so in a dry-run create they
// would hide its verdict. Any other object is returned as it is.
func WithoutHeld(o, live object.Object) object.Object {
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

// UncheckedPorts warns of new node ports outside the usual range, which a dry
// run does not check.
func UncheckedPorts(a Attempt) (findings []finding.Finding) {
	const first, last = 30000, 32767
	if a.Ref.Type() != "Service" {
		return nil
	}
	held, wanted := nodePorts(a.Live), nodePorts(a.Desired)
	for _, port := range slices.Sorted(maps.Keys(wanted)) {
		if held[port] == nil && (port < first || port > last) {
			findings = append(findings, finding.NewWarning(finding.Unchecked, finding.Rule, wanted[port][0],
				fmt.Sprintf("Most clusters take node ports from %d to %d, and a dry run does not check that.", first, last)))
		}
	}
	return findings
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
