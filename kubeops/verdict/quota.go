package verdict

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
)

// countedByName are the core types that a quota also counts without "count/".
var countedByName = []string{"configmaps", "persistentvolumeclaims", "pods", "replicationcontrollers", "resourcequotas", "secrets", "services"}

// OverQuota returns an error for each new object that no longer fits a quota's
// count once those before it are made, by its index. A dry run sees only one.
//
// The objects are all of one type, such as "deployments.apps". Quota is as it
// is live, and planned as the same batch leaves it.
func OverQuota(quota, planned object.Object, typeName string, created []object.Object) map[int]finding.Finding {
	if !object.IsBlank(object.At(planned, "spec", "scopes")) || !object.IsBlank(object.At(planned, "spec", "scopeSelector")) {
		return nil // it may not count these
	}
	over := map[int]finding.Finding{}
	counts := countsOf(typeName, created)
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		// The server goes by status, which a controller brings in line with spec.
		inForce, enforced := quotaAmount(quota, "status", "hard", name)
		wanted, stays := quotaAmount(planned, "spec", "hard", name)
		used, known := quotaAmount(quota, "status", "used", name)
		counted, room := counts[name], max(max(inForce, wanted)-used, 0)
		if !enforced || !stays || !known || room >= int64(len(counted)) {
			continue
		}
		for _, i := range counted[room:] {
			over[i] = finding.NewError(finding.Forbidden, finding.Rule, nil, fmt.Sprintf(
				"This batch creates %d, but %s has room for only %d more under %s. Raise the quota, or leave some out.", len(counted), object.RefOf(quota), room, name))
		}
	}
	return over
}

// countsOf returns the indexes of the objects under each name that counts them.
func countsOf(typeName string, objects []object.Object) map[string][]int {
	counts := map[string][]int{}
	for i, o := range objects {
		names := []string{"count/" + typeName}
		if slices.Contains(countedByName, typeName) {
			names = append(names, typeName)
		}
		if typeName == "services" && object.String(o, "spec", "type") == "LoadBalancer" {
			names = append(names, "services.loadbalancers")
		}
		for _, name := range names {
			counts[name] = append(counts[name], i)
		}
	}
	return counts
}

func quotaAmount(quota object.Object, keys ...string) (_ int64, present bool) {
	amount, present := object.Quantity(object.At(quota, keys...))
	return amount.Value(), present
}
