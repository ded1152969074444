package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/link"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

// gadgets defines a kind in a group of the user's own, with these versions.
func (u *user) gadgets(scope string, served map[string]bool) string {
	var versions []string
	for name, on := range served {
		versions = append(versions, fmt.Sprintf("{name: %s, served: %t, storage: %t, schema: {openAPIV3Schema: "+
			"{type: object, properties: {spec: {type: object, properties: {size: {type: integer}, colour: {type: string}}}}}}}", name, on, name == "v1"))
	}
	return fmt.Sprintf("{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: gadgets.%[1]s.example}, "+
		"spec: {group: %[1]s.example, scope: %s, names: {plural: gadgets, kind: Gadget}, versions: [%s]}}", u.ns, scope, strings.Join(versions, ", "))
}

// awaitDiscovery waits until both forms of discovery list the user's gadgets so.
func (u *user) awaitDiscovery(version string, namespaced bool) {
	sandboxtest.Eventually(u.t, "discovery", func() error {
		out, err := u.Kubectl(u.t, "", "api-resources", "--api-group", u.ns+".example", "--cache-dir", u.t.TempDir())
		if want := fmt.Sprintf("gadgets %s.example/%s %t", u.ns, version, namespaced); !strings.Contains(strings.Join(strings.Fields(out), " "), want) {
			return fmt.Errorf("want %s in %s (%w)", want, out, err)
		}
		return nil
	})
}

func TestATypeIsFollowedWhenItsVersionOrScopeChanges(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	proxy := u.viaLink()
	definition := u.Apply(t, "", "test", u.gadgets("Namespaced", map[string]bool{"v1": true}))
	u.awaitDiscovery("v1", true)
	gadgets := "gadgets." + u.ns + ".example"
	document := "{apiVersion: " + u.ns + ".example/v1, kind: Gadget, metadata: {name: g}, spec: {size: 1, colour: red}}"
	gadget := object.With(u.Create(t, u.ns, document), u.ns+".example/v2", "apiVersion")
	u.sed("s/size: 1/size: 2/")
	u.run("edit", gadgets+"/g", "--yes").exits(0)
	u.sed("s/colour: red/colour: blue/")
	u.run("edit", gadgets+"/g", "--dry-run").exits(0)

	late := object.With(u.Create(t, u.ns, strings.Replace(document, "name: g", "name: late", 1)), u.ns+".example/v2", "apiVersion")
	deliver := proxy.DeliverLate(link.Writes)
	u.run("edit", gadgets+"/late", "--yes").exits(3)
	deliver()

	u.Apply(t, "", "test", u.gadgets("Namespaced", map[string]bool{"v1": false, "v2": true}))
	u.awaitDiscovery("v2", true)
	u.run("get", gadgets+"/g").exits(0, ".example/v2")
	u.pipe(document, "diff", "-f", "-").exits(2, "it serves Gadget as "+u.ns+".example/v2")
	u.run("history").exits(0).lacks("unknown")
	u.run("undo", gadgets+"/late", "--yes").exits(0)
	u.has(late, "spec.colour", `"red"`)
	u.run("undo", gadgets+"/g", "--yes").exits(0)
	u.has(gadget, "spec", `{"size": 1, "colour": "red"}`)
	u.run("resume", gadgets+"/g", "--yes").exits(0)
	u.has(gadget, "spec", `{"size": 1, "colour": "blue"}`)

	u.Delete(t, definition)
	sandboxtest.Eventually(t, "the definition to go", func() error {
		if u.Get(t, definition) != nil {
			return fmt.Errorf("%s is still there", gadgets)
		}
		return nil
	})
	u.Apply(t, "", "test", u.gadgets("Cluster", map[string]bool{"v1": false, "v2": true}))
	u.awaitDiscovery("v2", false)
	must(u.Kubectl(t, strings.Replace(strings.ReplaceAll(document, "{apiVersion", "---\n{apiVersion"), "/v1", "/v2", 1), "create", "-f", "-", "--validate=false", "--cache-dir", t.TempDir()))
	u.run("get", gadgets+"/g").exits(0, "size: 1").lacks("namespace:")
	u.run("undo", "--dry-run").exits(2, "was in namespace "+u.ns)
}
