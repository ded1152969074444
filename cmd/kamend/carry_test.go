//go:build unix

package main

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

const (
	loudMode = "s/value: calm/value: loud/"
	modePath = "spec.template.spec.containers[name=web].env[name=MODE].value"
)

// firstPod waits for a controller to make a Pod, and returns it as TYPE/NAME.
func (u *user) firstPod() (name string) {
	sandboxtest.Eventually(u.t, "a Pod", func() error {
		out, err := u.Kubectl(u.t, "", "-n", u.ns, "get", "pods", "-o", "name")
		if name, _, _ = strings.Cut(out, "\n"); name == "" {
			return errors.New("there is none")
		}
		return err
	})
	return name
}

func TestAPodsEditIsCarriedToItsDeployment(t *testing.T) {
	t.Parallel()
	u := newUserOf(t, sandboxtest.WithControllers(t))
	web := u.Create(t, u.ns, webDeployment)
	u.sed("s/value: loud/value: louder/", loudMode)
	term := u.onScreen("edit", u.firstPod())
	term.WaitFor("env cannot change", "O carries this edit")
	term.Send("O")
	term.WaitFor("Review deployment/web", "value: loud", reviewIsOK)
	term.Send("e")
	term.WaitFor("Review deployment/web", "value: louder", reviewIsOK)
	term.Send("q")
	ends(term, 1, "Your edit is kept")
	u.run("drafts").exits(0, "deployment/web", "edited").lacks("pod/")
	u.run("resume", "deploy/web", "--yes").exits(0)
	u.has(web, modePath, `"louder"`)
}

func TestWhatCannotBeCarriedIsNamedAndKept(t *testing.T) {
	t.Parallel()
	u := newUserOf(t, sandboxtest.WithControllers(t))
	u.Create(t, u.ns, webDeployment)
	const toNode = `s/^spec:/spec:\n  nodeName: n1/`
	u.sed(toNode)
	pod := u.firstPod()
	term := u.onScreen("edit", pod)
	term.WaitFor("O carries this edit")
	term.Send("O")
	term.WaitFor("Nothing can be carried to deployment/web: spec.nodeName")
	term.Send("q")
	ends(term, 1)

	u.sed(loudMode, newImage)
	term = u.onScreen("resume", pod)
	term.WaitFor("O carries this edit")
	term.Send("O")
	term.WaitFor("Review deployment/web", "Your change of spec.nodeName", reviewIsOK)
	term.Send("q")
	ends(term, 1)
	u.run("drafts").exits(0, "deployment/web", pod)
}

func TestARefusedPodNamesACommandThatWorks(t *testing.T) {
	const template = "template: {spec: {restartPolicy: Never, containers: [{name: web, image: web, env: [{name: MODE, value: calm}]}]}}"
	for kind, document := range map[string]string{
		"deployment": webDeployment,
		"job":        "{apiVersion: batch/v1, kind: Job, metadata: {name: web}, spec: {" + template + "}}",
		"cronjob":    "{apiVersion: batch/v1, kind: CronJob, metadata: {name: web}, spec: {schedule: '@yearly', jobTemplate: {spec: {" + template + "}}}}",
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			u := newUserOf(t, sandboxtest.WithControllers(t))
			workload, path := u.Create(t, u.ns, document), modePath
			if kind == "cronjob" {
				path = "spec.jobTemplate." + path
				u.Create(t, u.ns, "{apiVersion: batch/v1, kind: Job, metadata: {name: web-1, ownerReferences: [{apiVersion: batch/v1, kind: CronJob, name: web, "+
					"controller: true, uid: "+object.UID(workload)+"}]}, spec: {"+template+"}}")
			}
			u.sed(loudMode)
			refusal := u.run("edit", u.firstPod(), "--yes").exits(1, "kamend edit "+kind+"/web").lacks("replicaset/")
			command := regexp.MustCompile(`kamend (edit .*)`).FindStringSubmatch(refusal.stdout)[1]
			u.run(append(strings.Fields(command), "--yes")...).exits(0)
			u.has(workload, path, `"loud"`)
		})
	}
}
