package breakage

// This file has the checks of ports that a container declares and others name.

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/refs"
	"github.com/kamend/kamend/kubeops/text"
)

func portNames(containers ...container) (names []string) {
	for _, c := range containers {
		for _, port := range c.Ports {
			if port.Name != "" && !slices.Contains(names, port.Name) {
				names = append(names, port.Name)
			}
		}
	}
	return names
}

// namedPort is a probe or hook whose container has no port of the name that it gives.
type namedPort struct {
	container container
	path      object.Path
	name      string
}

func unresolvedPorts(o object.Object) (all []namedPort) {
	for _, c := range containersOf(o) {
		content, _ := c.path.Get(o)
		for _, handler := range [][]string{{"startupProbe"}, {"livenessProbe"}, {"readinessProbe"}, {"lifecycle", "postStart"}, {"lifecycle", "preStop"}} {
			for _, way := range []string{"httpGet", "tcpSocket"} {
				keys := append(slices.Clip(handler), way, "port")
				fields, _ := content.(object.Object)
				if name := object.String(fields, keys...); name != "" && !slices.Contains(portNames(c), name) {
					all = append(all, namedPort{c, slices.Concat(c.path, object.Fields(keys...)), name})
				}
			}
		}
	}
	return all
}

func missingProbePorts(_ world, c Change) (findings []finding.Finding) {
	if !c.specChanges("containers", "initContainers") {
		return nil
	}
	before := unresolvedPorts(c.Before)
	for _, p := range unresolvedPorts(c.After) {
		if !slices.ContainsFunc(before, func(old namedPort) bool { return old.name == p.name && old.path.String() == p.path.String() }) {
			findings = append(findings, warning(p.path, nil, "Container %s has no port named %s, so its %s cannot work.%s",
				p.container.Name, p.name, p.path[len(p.path)-3].Field, didYouMean(p.name, portNames(p.container), "It has")))
		}
	}
	return findings
}

// targetPorts returns the ports on its Pods that a Service sends to, or a policy lets in, as names or numbers.
func targetPorts(o object.Object) (ports []any, paths []object.Path) {
	for i, item := range object.List(o, "spec", "ports") {
		port, _ := item.(object.Object)
		target := port["targetPort"]
		if target == nil {
			target = port["port"]
		}
		ports, paths = append(ports, target), append(paths, object.Fields("spec", "ports").Item(i).Field("targetPort"))
	}
	for _, rule := range object.List(o, "spec", "ingress") {
		rule, _ := rule.(object.Object)
		for _, item := range object.List(rule, "ports") {
			port, _ := item.(object.Object)
			ports, paths = append(ports, port["port"]), append(paths, nil)
		}
	}
	return ports, paths
}

// missingTargetPorts checks a Service's named ports.
func missingTargetPorts(w world, c Change) (findings []finding.Finding) {
	selections := refs.Selections(c.After)
	old, _ := targetPorts(c.Before)
	ports, paths := targetPorts(c.After)
	for i, port := range ports {
		name, isName := port.(string)
		if !isName || name == "" || selections == nil || slices.Contains(old, port) && !c.changes("spec", "selector") {
			continue
		}
		selected := w.selected(c.Ref().Namespace, selections[0])().objects
		var names []string
		for _, o := range selected {
			names = append(names, portNames(containersOf(o)...)...)
		}
		if len(selected) > 0 && !slices.Contains(names, name) && !w.podsHavePort(c, selections[0], name) {
			who := workloadsOf(selected)
			findings = append(findings, warning(paths[i], who, "The Pods of %s have no port named %s, so this port leads nowhere.%s",
				text.ListOf(who), name, didYouMean(name, slices.Compact(slices.Sorted(slices.Values(names))), "They have")))
		}
	}
	return findings
}

// undeclaredTargetPorts checks a Service's numbered ports. A program may listen on a
// port that is not declared, so it warns only of a move away from one that is.
func undeclaredTargetPorts(w world, c Change) (findings []finding.Finding) {
	selections := refs.Selections(c.After)
	old, _ := targetPorts(c.Before)
	ports, paths := targetPorts(c.After)
	for i, port := range ports {
		number, _ := port.(int64)
		was := earlierPort(c, i)
		if number == 0 || was < 0 || selections == nil || slices.Contains(old, port) {
			continue
		}
		selected := w.selected(c.Ref().Namespace, selections[0])().objects
		var declared, declaredBefore []any
		for _, o := range selected {
			declared = append(declared, declaredPorts(o)...)
			declaredBefore = append(declaredBefore, declaredPorts(w.changed[identify(object.RefOf(o))].Before)...)
		}
		wasDeclared := slices.Contains(declared, old[was]) || slices.Contains(declaredBefore, old[was])
		numbers := portNumbers(declared)
		if wasDeclared && numbers != nil && !slices.Contains(declared, port) && !w.podsHavePort(c, selections[0], port) {
			who := workloadsOf(selected)
			findings = append(findings, warning(paths[i], who, "The Pods of %s declare %s %s, but not %d. Nothing may be listening there.",
				text.ListOf(who), verb(numbers, "port", "ports"), text.List(numbers), number))
		}
	}
	return findings
}

// earlierPort returns where a Service had its i-th port before, by name or else by number, or -1.
func earlierPort(c Change, i int) int {
	now, _ := object.List(c.After, "spec", "ports")[i].(object.Object)
	by := func(field string) int {
		return slices.IndexFunc(object.List(c.Before, "spec", "ports"), func(item any) bool {
			old, _ := item.(object.Object)
			return object.Equal(old[field], now[field])
		})
	}
	if at := by("name"); at >= 0 {
		return at
	}
	return by("port")
}

func portNumbers(ports []any) (numbers []string) {
	for _, port := range ports {
		if _, isName := port.(string); !isName && !slices.Contains(numbers, fmt.Sprint(port)) {
			numbers = append(numbers, fmt.Sprint(port))
		}
	}
	return numbers
}

// podsHavePort finds a port that no template shows, such as an injected sidecar's.
func (w world) podsHavePort(c Change, selection refs.Selection, port any) bool {
	return slices.ContainsFunc(w.somePods(c.Ref().Namespace, selection)().objects, func(pod object.Object) bool {
		return !w.isGoing(pod) && slices.Contains(declaredPorts(pod), port)
	})
}

func declaredPorts(o object.Object) (ports []any) {
	for _, c := range containersOf(o) {
		for _, port := range c.Ports {
			ports = append(ports, int64(port.ContainerPort), port.Name)
		}
	}
	return ports
}

// lostContainerPorts finds the Services and policies that name a port which the change takes away.
func lostContainerPorts(w world, c Change) (findings []finding.Finding) {
	if c.After == nil || !c.specChanges("containers", "initContainers") {
		return nil
	}
	kept := declaredPorts(c.After)
	for _, port := range declaredPorts(c.Before) {
		if port == "" || slices.Contains(kept, port) {
			continue
		}
		kept = append(kept, port) // each is told of once
		users := slices.DeleteFunc(w.selectors(c.Ref().Namespace), func(o object.Object) bool {
			targets, _ := targetPorts(o)
			selections := refs.Selections(o)
			return selections == nil || !selections[0].Matches(refs.PodLabels(c.After)) || !slices.Contains(targets, port)
		})
		if len(users) == 0 {
			continue
		}
		effect := "That traffic stops with the new Pods."
		if _, isName := port.(string); !isName {
			effect = "If the program no longer listens there, that traffic stops."
		}
		findings = append(findings, warning(portsPath(c, port), refsOf(users), "%s still %s port %s, which this takes away. %s Change both in one edit.",
			text.ListOf(refsOf(users)), verb(users, "names", "name"), fmt.Sprint(port), effect))
	}
	return findings
}

// portsPath returns the list of ports that had one, or the containers if that container goes.
func portsPath(c Change, port any) object.Path {
	for _, old := range containersOf(c.Before) {
		has := slices.ContainsFunc(old.Ports, func(p corev1.ContainerPort) bool { return port == p.Name || port == int64(p.ContainerPort) })
		if has {
			return old.path.Field("ports")
		}
	}
	return nil
}
