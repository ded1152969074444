package tidy

import (
	"slices"
	"strings"
)

func markPodTemplate(template *node) {
	markEmbeddedMetadata(template)
	markPodSpec(template.at("spec"))
}

// markPodSpec marks what the server fills in both in Pods and in templates.
func markPodSpec(spec *node) {
	spec.defaults(values{
		"dnsPolicy": "ClusterFirst", "restartPolicy": "Always", "schedulerName": "default-scheduler",
		"terminationGracePeriodSeconds": 30,
	})
	spec.at("securityContext").markShell()
	if old, name := spec.at("serviceAccount"), spec.at("serviceAccountName"); name != nil && old.is(name.value) {
		old.mark(defaulted)
		if old.declared() {
			name.mark(defaulted)
		}
	}
	for _, c := range containersOf(spec) {
		markContainer(c)
	}
	for _, volume := range spec.each("volumes") {
		markPodVolume(volume)
	}
}

func containersOf(spec *node) []*node {
	return slices.Concat(spec.each("initContainers"), spec.each("containers"), spec.each("ephemeralContainers"))
}

func markContainer(c *node) {
	c.defaults(values{
		"imagePullPolicy":        PullPolicy(c.text("image")),
		"terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File",
	})
	c.at("resources").markShell()
	markProtocols(c.each("ports"))
	for _, env := range c.each("env") {
		markFieldSelectors(env.at("valueFrom"))
		env.at("valueFrom", "fileKeyRef").defaults(values{"optional": false})
	}
	for _, key := range []string{"livenessProbe", "readinessProbe", "startupProbe"} {
		if probe := c.at(key); probe != nil {
			probe.defaults(values{"timeoutSeconds": 1, "periodSeconds": 10, "successThreshold": 1, "failureThreshold": 3})
			markHandler(probe)
		}
	}
	markHandler(c.at("lifecycle", "postStart"))
	markHandler(c.at("lifecycle", "preStop"))
}

// PullPolicy returns the default for an image: Always for the tag latest, which
// is implied when there is neither a tag nor a digest.
func PullPolicy(image string) string {
	name, _, pinned := strings.Cut(image, "@")
	repository, tag := name, ""
	if colon := strings.LastIndex(name, ":"); colon > strings.LastIndex(name, "/") {
		repository, tag = name[:colon], name[colon+1:]
	}
	// The server finds no tag in a name that it cannot parse, such as a placeholder.
	path := repository[strings.Index(repository, "/")+1:]
	parses := path != "" && strings.Trim(path, "abcdefghijklmnopqrstuvwxyz0123456789._-/") == ""
	if parses && (tag == "latest" || tag == "" && !pinned) {
		return "Always"
	}
	return "IfNotPresent"
}

func markHandler(n *node) {
	if n != nil {
		n.at("httpGet").defaults(values{"path": "/", "scheme": "HTTP"})
		n.at("grpc").defaults(values{"service": ""})
	}
}

func markFieldSelectors(n *node) {
	n.at("fieldRef", "apiVersion").markIf("v1", defaulted)
	n.at("resourceFieldRef", "divisor").markIf("0", defaulted)
}

func markPodVolume(volume *node) {
	for _, source := range []string{"configMap", "secret", "downwardAPI", "projected"} {
		volume.at(source, "defaultMode").markIf(0o644, defaulted)
	}
	for _, source := range append([]*node{volume}, volume.each("projected", "sources")...) {
		source.at("serviceAccountToken", "expirationSeconds").markIf(3600, defaulted)
		for _, item := range source.each("downwardAPI", "items") {
			markFieldSelectors(item)
		}
	}
	volume.at("image", "pullPolicy").markIf(PullPolicy(volume.text("image", "reference")), defaulted)
	markClaimTemplate(volume.at("ephemeral", "volumeClaimTemplate"))
	markDisk(volume)
}
