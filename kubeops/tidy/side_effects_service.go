package tidy

import "github.com/kamend/kamend/kubeops/object"

// serviceFields lists fields with the condition under which a Service may have
// them. The server drops them when a change ends it.
var serviceFields = []struct {
	allowed func(spec object.Object) bool
	keys    []string
}{
	{
		func(spec object.Object) bool { return spec["type"] != "ExternalName" },
		[]string{"clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy", "internalTrafficPolicy"},
	},
	{isLoadBalancer, []string{"allocateLoadBalancerNodePorts", "loadBalancerClass"}},
	{
		func(spec object.Object) bool { return isLoadBalancer(spec) && spec["externalTrafficPolicy"] == "Local" },
		[]string{"healthCheckNodePort"},
	},
	{
		func(spec object.Object) bool {
			return hasNodePorts(spec) || spec["type"] != "ExternalName" && !object.IsEmpty(spec["externalIPs"])
		},
		[]string{"externalTrafficPolicy"},
	},
	{func(spec object.Object) bool { return spec["sessionAffinity"] == "ClientIP" }, []string{"sessionAffinityConfig"}},
}

func isLoadBalancer(spec object.Object) bool { return spec["type"] == "LoadBalancer" }

func hasNodePorts(spec object.Object) bool { return isLoadBalancer(spec) || spec["type"] == "NodePort" }

func adjustService(e edit) {
	spec := e.at("spec")
	spec.aliasFirst("clusterIP", "clusterIPs")
	for _, f := range serviceFields {
		if f.allowed(spec.live) && !f.allowed(spec.desired) {
			spec.shedUnchanged(f.keys...)
		}
	}
	if hasNodePorts(spec.live) && !hasNodePorts(spec.desired) {
		for _, port := range spec.each("ports") {
			port.shedUnchanged("nodePort")
		}
	}
	adjustFamilies(spec)
}

func adjustFamilies(spec edit) {
	if ip := object.String(spec.desired, "clusterIP"); ip != "" && ip != "None" && spec.changed("clusterIP") &&
		familyOf(ip) != familyOf(object.String(spec.live, "clusterIP")) {
		spec.shed("ipFamilies")
	}
	// Going back to one family gives up the second address.
	if spec.changed("ipFamilyPolicy") && spec.desired["ipFamilyPolicy"] == "SingleStack" {
		for _, key := range []string{"clusterIPs", "ipFamilies"} {
			if list := object.List(spec.desired, key); len(list) > 1 && !spec.changed(key) {
				spec.set(key, list[:1])
			}
		}
	}
}
