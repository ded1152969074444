package main

import (
	"bytes"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	findNamespace = "find"
	findTypes     = "deployments,services,configmaps"
	// soughtText is in one of every soughtEvery objects, once.
	soughtText  = "db.old"
	soughtEvery = 100
)

// find compares a search of size objects with kubectl's YAML through grep.
func (r *rig) find(size int) table {
	r.stock(size)
	progress("find")
	want := (size + soughtEvery - 1) / soughtEvery
	search := func(cmd *exec.Cmd) usage {
		out, used := r.watched(cmd)
		if got := strings.Count(out, soughtText); got != want {
			r.t.Fatalf("%s found %d of %d:\n%s", cmd, got, want, out)
		}
		return used
	}
	ours := func(types ...string) usage {
		return search(r.command(r.warm, r.kamend, append([]string{"find", "-n", findNamespace, soughtText}, types...)...))
	}
	theirs := func() usage {
		// After exec, the process that is watched is kubectl itself.
		script := `exec "$0" get "$1" -n "$2" -o yaml > >(grep -F "$3")`
		return search(r.command(r.warm, "bash", "-c", script, r.kubectl, findTypes, findNamespace, soughtText))
	}
	ours()
	r.timed(r.command(r.warm, r.kubectl, "get", "namespaces"))
	var took, cpu, memory [3]samples
	for range r.runs {
		for i, used := range []usage{ours(findTypes), ours(), theirs()} {
			took[i].add(used.seconds)
			cpu[i].add(used.cpuSeconds)
			memory[i].add(used.mebibytes)
		}
	}
	var sooner target
	if size == targetSize {
		sooner = timesBetter(5)
	}
	small := target{"100 MiB", func(ours, _ float64) bool { return ours < 100 }}
	return table{title: fmt.Sprintf("Find in %d objects", size), rival: "kubectl and grep", rows: []row{
		{"`find TEXT " + findTypes + "`", inSeconds, took[0].median(), took[2].median(), sooner},
		{"`find TEXT`, in all types", inSeconds, took[1].median(), took[2].median(), target{}},
		{"CPU time", inSeconds, cpu[0].median(), cpu[2].median(), target{}},
		{"peak memory", inMebibytes, max(memory[0].worst(), memory[1].worst()), memory[2].worst(), small},
	}}
}

// stock adds Deployments, Services and ConfigMaps in turn, until there are size of them.
func (r *rig) stock(size int) {
	progress("creating %d objects", size-r.stocked)
	if r.stocked == 0 {
		r.must(r.cluster.CreateNamespace(r.ctx, findNamespace))
	}
	template := r.deployment()
	group, ctx := errgroup.WithContext(r.ctx)
	group.SetLimit(32)
	for i := r.stocked; i < size && ctx.Err() == nil; i++ {
		host := "db.new"
		if i%soughtEvery == 0 {
			host = soughtText
		}
		meta, core, none := metav1.ObjectMeta{Name: fmt.Sprintf("app-%d", i/3)}, r.client.CoreV1(), metav1.CreateOptions{}
		group.Go(func() (err error) {
			switch i % 3 {
			case 0:
				d := template.DeepCopy()
				container := &d.Spec.Template.Spec.Containers[0]
				d.ObjectMeta, container.Env = meta, append(container.Env, corev1.EnvVar{Name: "DATABASE", Value: host})
				_, err = r.client.AppsV1().Deployments(findNamespace).Create(ctx, d, none)
			case 1:
				spec := corev1.ServiceSpec{Type: corev1.ServiceTypeExternalName, ExternalName: host}
				_, err = core.Services(findNamespace).Create(ctx, &corev1.Service{ObjectMeta: meta, Spec: spec}, none)
			default:
				file := strings.Repeat("[cache]\nseconds = 30\n", 50) + "host = " + host + "\n"
				_, err = core.ConfigMaps(findNamespace).Create(ctx, &corev1.ConfigMap{ObjectMeta: meta, Data: map[string]string{"shop.ini": file}}, none)
			}
			return err
		})
	}
	r.must(group.Wait())
	r.stocked = size
}

// usage is what one run of a program took.
type usage struct{ seconds, cpuSeconds, mebibytes float64 }

// watched runs cmd to its end. Its peak memory is polled, since the figure that
// the kernel gives at the exit counts the memory of the parent too.
func (r *rig) watched(cmd *exec.Cmd) (output string, used usage) {
	var out bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &out
	began := time.Now()
	r.must(cmd.Start())
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case err := <-ended:
			if err != nil {
				r.t.Fatalf("%s: %v\n%s", cmd, err, &out)
			}
			used.seconds, used.cpuSeconds = since(began), (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
			return out.String(), used
		case <-time.After(10 * time.Millisecond):
			field := procField(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid), "VmHWM")
			kibibytes, _ := strconv.ParseFloat(strings.TrimSuffix(field, " kB"), 64) // it may just have ended
			used.mebibytes = max(used.mebibytes, kibibytes/1024)
		}
	}
}
