package rules

import "github.com/kamend/kamend/kubeops/object"

var service = []string{"Service"}

var networkRules = []rule{
	{
		kinds: service, fields: []string{"spec.clusterIP"}, onceSet: true, marked: true,
		allow:     func(e *edit, _, to any) bool { return to == nil || external(e.after) },
		condition: "once set, unless the type becomes ExternalName",
		message:   "A Service's clusterIP cannot change. {recreate}.",
	},
	{
		kinds: service, fields: []string{"spec.clusterIPs[*]"}, onceSet: true, marked: true,
		allow: func(e *edit, _, to any) bool {
			saidOfClusterIP := e.changed("spec", "clusterIP") && object.At(e.after, "spec", "clusterIP") != nil
			return to == nil || external(e.after) || saidOfClusterIP
		},
		condition: "once set, unless the type becomes ExternalName; a second can be added or removed",
	},
	{
		kinds: service, fields: []string{"spec.clusterIP", "spec.clusterIPs"}, ignored: true,
		find: func(e *edit) []object.Path {
			for _, name := range []string{"clusterIP", "clusterIPs"} {
				if e.changed("spec", name) && object.At(e.after, "spec", name) == nil && !external(e.after) {
					return []object.Path{object.Fields("spec", name)}
				}
				if e.changed("spec", name) {
					break
				}
			}
			return nil
		},
		condition: "on removal, unless the type becomes ExternalName",
		message:   "The server would put this {field} back. Only a new Service gets another.",
	},
	{
		kinds: service, fields: []string{"spec.ipFamilies[0]"}, onceSet: true, marked: true,
		when:      func(e *edit) bool { return object.At(e.before, "spec", "clusterIP") != "None" },
		allow:     func(e *edit, _, to any) bool { return to == nil || external(e.after) },
		condition: "unless the Service is headless or the type becomes ExternalName",
		message:   "A Service's first IP family cannot change. {recreate}.",
	},
	{
		kinds: service, fields: []string{"spec.loadBalancerClass"}, marked: true,
		when:      func(e *edit) bool { return balanced(e.before) },
		allow:     func(e *edit, _, _ any) bool { return !balanced(e.after) },
		condition: "while the type stays LoadBalancer",
		message:   "A load balancer's class cannot change. {recreate}, or go by way of another type.",
	},
	{
		kinds: service, fields: []string{"spec.healthCheckNodePort"}, onceSet: true, marked: true,
		allow:     func(e *edit, _, to any) bool { return to == nil || !healthChecked(e.after) },
		condition: "while the type stays LoadBalancer and `externalTrafficPolicy` Local",
	},
	{
		kinds: service, fields: []string{"spec.healthCheckNodePort"}, onceSet: true, ignored: true,
		allow:     func(e *edit, _, to any) bool { return to != nil || !healthChecked(e.after) },
		condition: "on removal, while the type stays LoadBalancer and `externalTrafficPolicy` Local",
		message:   "The server would put this port back. Set externalTrafficPolicy: Cluster to free it.",
	},
	{
		kinds: service, fields: []string{"spec.ports[*].nodePort"}, ignored: true, find: restoredNodePorts,
		condition: "on removal, while the Service allocates node ports and the port keeps its name",
		message:   "The server would put this nodePort back. Give another, or set type: ClusterIP.",
	},
	{kinds: []string{"EndpointSlice.discovery.k8s.io"}, fields: []string{"addressType"}},
	{
		kinds: []string{"EndpointSlice.discovery.k8s.io"}, fields: []string{"endpoints[*].deprecatedTopology"}, ignored: true,
		when:    func(e *edit) bool { return e.ref.GVK().Version == "v1" },
		allow:   removed,
		message: "The server would drop deprecatedTopology. Use zone and nodeName.",
	},
	{kinds: []string{"IngressClass.networking.k8s.io"}, fields: []string{"spec.controller"}},
	{kinds: []string{"IPAddress.networking.k8s.io"}, fields: []string{"spec.parentRef"}},
	{
		kinds: []string{"ServiceCIDR.networking.k8s.io"}, fields: []string{"spec.cidrs"},
		allow:     func(e *edit, from, to any) bool { return !e.olderThan(33) && startsWith(asList(to), asList(from)) },
		condition: "a range of the other IP family can be added",
		message:   "A ServiceCIDR's ranges cannot change. Create another ServiceCIDR.",
	},
}

func external(svc object.Object) bool { return object.At(svc, "spec", "type") == "ExternalName" }

func balanced(svc object.Object) bool { return object.At(svc, "spec", "type") == "LoadBalancer" }

func healthChecked(svc object.Object) bool {
	return balanced(svc) && object.At(svc, "spec", "externalTrafficPolicy") == "Local"
}

func allocatesNodePorts(svc object.Object) bool {
	return object.At(svc, "spec", "type") == "NodePort" ||
		balanced(svc) && object.At(svc, "spec", "allocateLoadBalancerNodePorts") != false
}

// restoredNodePorts finds the ports that lose their node port and would get it
// back: the server matches them by name, unless another port took the number.
func restoredNodePorts(e *edit) (paths []object.Path) {
	if !allocatesNodePorts(e.before) || !allocatesNodePorts(e.after) {
		return nil
	}
	at := object.Fields("spec", "ports")
	ports := object.List(e.after, "spec", "ports")
	for i, item := range ports {
		port := asMap(item)
		old := itemWith(object.List(e.before, "spec", "ports"), "name", port["name"])["nodePort"]
		if port["nodePort"] == nil && old != nil && itemWith(ports, "nodePort", old) == nil {
			paths = append(paths, at.Item(i, e.Schema.At(at).KeysOf(port)...).Field("nodePort"))
		}
	}
	return paths
}
