package main

import (
	"strings"
	"testing"
)

// Each warning is held to what the other manager's next apply really does.
func TestAnEditThatUpsetsAnotherManagersNextApplySaysSo(t *testing.T) {
	const chart = webDeployment + `        readinessProbe: {tcpSocket: {port: 80}}
      volumes: [{name: v, emptyDir: {}}]
`
	for name, c := range map[string]struct{ edit, warning, refusal string }{
		"a volume's source":   {"s/emptyDir: {}/configMap: {name: c}/", "will fail: it puts emptyDir back beside configMap", "more than 1 volume type"},
		"a probe's handler":   {"s/tcpSocket/httpGet/", "will fail: it puts tcpSocket back beside httpGet", "more than 1 handler type"},
		"a variable's source": {"s/value: calm/valueFrom: {secretKeyRef: {name: s, key: k}}/", "will fail: it puts value back beside valueFrom", "may not be specified when"},
		"a container's name":  {"s/- name: web/- name: app/", "adds the old item again", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			web := u.Apply(t, u.ns, "helm", chart)
			u.sed(c.edit)
			u.run("edit", "deploy/web", "--dry-run", "--field-manager", "helm").exits(0).lacks(c.warning)
			u.run("edit", "deploy/web", "--yes").exits(0, "The next helm upgrade "+c.warning).lacks("puts this back", "resources: {}")
			out, err := u.Kubectl(t, chart, "-n", u.ns, "apply", "--server-side", "--field-manager", "helm", "-f", "-")
			if (err != nil) != (c.refusal != "") || !strings.Contains(out, c.refusal) {
				t.Fatalf("the next apply: %v: %s", err, out)
			}
			if err == nil {
				u.has(web, "spec.template.spec.containers[name=app].image", `"shop/web:1.4"`)
				u.has(web, webImage, `"shop/web:1.4"`)
			}
		})
	}
}
