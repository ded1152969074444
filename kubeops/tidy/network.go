package tidy

import (
	"strings"

	"github.com/kamend/kamend/kubeops/object"
)

func markService(n *node) {
	spec := n.at("spec")
	spec.defaults(values{
		"type": "ClusterIP", "sessionAffinity": "None", "allocateLoadBalancerNodePorts": true,
		"externalTrafficPolicy": "Cluster", "internalTrafficPolicy": "Cluster",
	})
	spec.shellAt("sessionAffinityConfig", "clientIP").defaults(values{"timeoutSeconds": 10800})
	spec.at("healthCheckNodePort").mark(allocated)
	markProtocols(spec.each("ports"))
	for _, port := range spec.each("ports") {
		port.at("targetPort").markIf(port.get("port"), handy)
		port.at("nodePort").mark(nodePort)
	}

	markFirstOf(spec, "clusterIP", "clusterIPs")
	policy := "SingleStack"
	if spec.text("clusterIP") == "None" {
		spec.at("clusterIP").mark(written)
		spec.at("clusterIPs").mark(defaulted)
		if object.IsEmpty(spec.get("selector")) {
			policy = "RequireDualStack"
		}
	}
	spec.defaults(values{"ipFamilyPolicy": policy})
	// With no record of who set it, IPv6 first is more likely a choice than
	// the cluster's order.
	if families := spec.at("ipFamilies"); len(families.each()) > 0 && (families.unowned || families.each()[0].is("IPv4")) {
		families.mark(allocated)
	}
}

func familyOf(ip string) string {
	if strings.Contains(ip, ":") {
		return "IPv6"
	}
	return "IPv4"
}

func markProtocols(ports []*node) {
	for _, port := range ports {
		port.at("protocol").markIf("TCP", defaulted)
	}
}

func markEndpoints(n *node) {
	for _, subset := range n.each("subsets") {
		markProtocols(subset.each("ports"))
	}
}

func markEndpointSlice(n *node) {
	for _, port := range n.each("ports") {
		port.defaults(values{"name": "", "protocol": "TCP"})
	}
	for _, endpoint := range n.each("endpoints") {
		endpoint.at("conditions").markShell()
	}
}

func markNetworkPolicy(n *node) {
	spec := n.at("spec")
	types := []any{"Ingress"}
	if len(spec.each("egress")) > 0 {
		types = append(types, "Egress")
	}
	spec.defaults(values{"policyTypes": types})
	for _, direction := range []string{"ingress", "egress"} {
		for _, rule := range spec.each(direction) {
			markProtocols(rule.each("ports"))
		}
	}
}
