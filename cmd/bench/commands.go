package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kamend/kamend/cmd/internal/ptytest"
	"github.com/kamend/kamend/kubeops/cluster"
)

// editor shows a line of the file that it was given, and waits for a key.
const editor = "#!/bin/sh\necho \"editing $(grep -o 'image: .*' \"$1\")\"\nread -r _\n"

// commands compares edit and apply with kubectl's.
func (r *rig) commands() table {
	t := table{title: "Commands", rival: "kubectl"}
	t.rows = r.edit()
	if r.objects > 0 {
		rows, note := r.apply()
		t.rows, t.note = append(t.rows, rows...), note
	}
	return t
}

func (r *rig) edit() []row {
	progress("edit")
	d, err := r.client.AppsV1().Deployments(namespace).Create(r.ctx, r.deployment(), metav1.CreateOptions{})
	r.must(err)
	script := filepath.Join(r.cluster.Dir, "editor")
	r.must(os.WriteFile(script, []byte(editor), 0o700))
	open := func(home, program string) (seconds float64) {
		cmd := r.command(home, program, "edit", "deploy/"+d.Name, "-n", namespace)
		cmd.Env = append(cmd.Env, "KUBE_EDITOR="+script)
		r.inTerminal(cmd, func(term *ptytest.Terminal, began time.Time) {
			term.WaitFor("editing image: " + d.Spec.Template.Spec.Containers[0].Image)
			seconds = since(began)
			time.Sleep(time.Second) // caches may be filled while the editor is open
			term.Send(ptytest.Enter)
			if status := term.Wait(); status != 0 {
				term.Fatalf("%s ended with status %d", cmd, status)
			}
		})
		return seconds
	}
	var warm, cold [2]samples
	for i, program := range []string{r.kamend, r.kubectl} {
		open(r.warm, program)
		for range r.runs {
			warm[i].add(open(r.warm, program))
			cold[i].add(open(r.newHome(), program))
		}
	}
	return []row{
		{"`edit`, until the editor opens", inSeconds, warm[0].median(), warm[1].median(), timesBetter(1)},
		{"the same with empty caches", inSeconds, cold[0].median(), cold[1].median(), timesBetter(1)},
	}
}

// apply runs once: kubectl takes a round trip for each object, which makes its
// time both long and steady.
func (r *rig) apply() (rows []row, note string) {
	var (
		took     [2][2]float64
		inFlight [2]int
	)
	for i, command := range [][]string{{r.kamend, "apply", "--yes"}, {r.kubectl, "apply", "--server-side"}} {
		progress("%s apply", filepath.Base(command[0]))
		into := fmt.Sprintf("apply-%d", i)
		r.must(r.cluster.CreateNamespace(r.ctx, into))
		for round := range took {
			cmd := r.command(r.warm, command[0], append(command[1:], "-n", into, "-f", r.manifests(round))...)
			r.proxy.Clear()
			_, took[round][i] = r.timed(cmd)
			inFlight[i] = max(inFlight[i], r.proxy.MostInFlight())
			stored, _ := r.timed(r.command(r.warm, r.kubectl, "get", "deployments,services,configmaps", "-n", into, "-l", "round="+strconv.Itoa(round), "-o", "name"))
			if n := len(strings.Fields(stored)); n != r.objects {
				r.t.Fatalf("%s wrote %d of %d objects", cmd, n, r.objects)
			}
		}
	}
	return []row{
			{fmt.Sprintf("`apply`, creating %d objects", r.objects), inSeconds, took[0][0], took[0][1], timesBetter(5)},
			{fmt.Sprintf("`apply`, updating %d objects", r.objects), inSeconds, took[1][0], took[1][1], timesBetter(5)},
		}, fmt.Sprintf("The most requests in flight during `apply`: %d from kamend, %d from kubectl. At most %s.",
			inFlight[0], inFlight[1], verdict(strconv.Itoa(cluster.MaxInFlight), inFlight[0] <= cluster.MaxInFlight))
}

// manifests writes a file of Deployments, Services and ConfigMaps in turn, all
// of which change with the round.
func (r *rig) manifests(round int) (path string) {
	var file bytes.Buffer
	for i := range r.objects {
		meta := metav1.ObjectMeta{Name: fmt.Sprintf("app-%d", i/3), Labels: map[string]string{"round": strconv.Itoa(round)}}
		d := r.deployment()
		d.ObjectMeta, d.Spec.Template.Spec.Containers[0].Image = meta, fmt.Sprintf("registry.example.com/shop:2.15.%d", round)
		object := []map[string]any{
			{"apiVersion": "apps/v1", "kind": "Deployment", "spec": d.Spec},
			{"apiVersion": "v1", "kind": "Service", "spec": corev1.ServiceSpec{Selector: d.Spec.Selector.MatchLabels, Ports: []corev1.ServicePort{{Port: 8080, TargetPort: d.Spec.Template.Spec.Containers[0].ReadinessProbe.HTTPGet.Port}}}},
			{"apiVersion": "v1", "kind": "ConfigMap", "data": map[string]string{"shop.ini": fmt.Sprintf("[cache]\nseconds = %d\n", 30+round)}},
		}[i%3]
		object["metadata"] = meta
		file.WriteString("---\n")
		r.must(json.NewEncoder(&file).Encode(object))
	}
	path = filepath.Join(r.cluster.Dir, "manifests.yaml")
	r.must(os.WriteFile(path, file.Bytes(), 0o600))
	return path
}
