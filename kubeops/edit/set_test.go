package edit

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/assign"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/kubeops/tidy"
)

// twoWays is one change: as set takes it, and as a person would make it in the buffer.
type twoWays struct {
	// word is PATH=VALUE, or a path to unset.
	word string
	edit func(buffer object.Object)
}

// dig returns the map under keys, and makes what is missing on the way.
func dig(o object.Object, keys ...string) object.Object {
	for _, key := range keys {
		if o[key] == nil {
			o[key] = object.Object{}
		}
		o = o[key].(object.Object)
	}
	return o
}

// bare stands in a buffer for text that is typed with no quotes.
func bare(typed string) string { return "BARE" + typed + "BARE" }

func randomChange(random *rand.Rand, kind string) twoWays {
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	word, number, key := pick("yes", "8080", "1.10", "0x1f", "web", "007"), fmt.Sprint(random.IntN(4)), pick("a", "b")
	put := func(value string, keys ...string) twoWays {
		last := len(keys) - 1
		return twoWays{object.Fields(keys...).String() + "=" + value, func(o object.Object) { dig(o, keys[:last]...)[keys[last]] = bare(value) }}
	}
	drop := func(keys ...string) twoWays {
		last := len(keys) - 1
		return twoWays{object.Fields(keys...).String(), func(o object.Object) { delete(object.Map(o, keys[:last]...), keys[last]) }}
	}
	inContainers := func(rest string, edit func(container object.Object)) twoWays {
		which := pick("*", "name=c", "name=d")
		return twoWays{"spec.template.spec.containers[" + which + "]." + rest, func(o object.Object) {
			for _, item := range object.List(o, "spec", "template", "spec", "containers") {
				if c := item.(object.Object); which == "*" || which == fmt.Sprint("name=", c["name"]) {
					edit(c)
				}
			}
		}}
	}
	isKey := func(item any) bool { return item.(object.Object)["name"] == key }
	changes := map[string][]twoWays{
		"Secret":  {put(word, "stringData", key), put(word, "stringData", "a.txt"), drop("stringData", key), put("kubernetes.io/tls", "type")},
		"Service": {put(pick("NodePort", "ClusterIP", "LoadBalancer"), "spec", "type"), put(pick("None", "ClientIP"), "spec", "sessionAffinity"), put(word, "spec", "selector", key)},
		"Deployment": {
			put(number, "spec", "replicas"), put(pick("true", "no"), "spec", "paused"), put(pick("10", "2"), "spec", "revisionHistoryLimit"),
			put(pick("Recreate", "RollingUpdate"), "spec", "strategy", "type"), put(pick("1", "50%"), "spec", "strategy", "rollingUpdate", "maxSurge"),
			put(word, "spec", "selector", "matchLabels", key), put(number, "spec", "replicaz"),
			inContainers("image=c:"+word, func(c object.Object) { c["image"] = "c:" + word }),
			inContainers("args=[x, "+word+"]", func(c object.Object) { c["args"] = []any{"x", bare(word)} }),
			inContainers("resources.limits.cpu=0."+number+"5", func(c object.Object) { dig(c, "resources", "limits")["cpu"] = bare("0." + number + "5") }),
			inContainers("env[name="+key+"].value="+word, func(c object.Object) {
				env := object.List(c, "env")
				if !slices.ContainsFunc(env, isKey) {
					env = append(env, object.Object{"name": key})
				}
				c["env"], env[slices.IndexFunc(env, isKey)].(object.Object)["value"] = env, bare(word)
			}),
			inContainers("env[name="+key+"]", func(c object.Object) {
				if c["env"] != nil {
					c["env"] = slices.DeleteFunc(object.List(c, "env"), isKey)
				}
			}),
		},
	}[kind]
	changes = append(changes, put(word, "metadata", "labels", "x.io/"+key), drop("metadata", "labels", "x.io/"+key))
	return changes[random.IntN(len(changes))]
}

// Each change is made by set in one namespace, and in the editor in another.
func TestSetPushesWhatTheEditorWould(t *testing.T) {
	env := sandboxtest.Shared(t)
	workspace, namespaces := newWorkspace(t, env.Kubeconfig), []string{env.Namespace(t), env.Namespace(t)}
	t.Setenv("XDG_RUNTIME_DIR", t.TempDir())
	// outcome is what a push did, less what the server chooses for each object.
	outcome := func(s *Session, o object.Object) string {
		defer s.Close()
		status, kinds := report.Unchanged, []finding.Kind{}
		batch, err := s.Batch(t.Context(), strategy.Options{})
		if !errors.Is(err, ErrUnchanged) {
			r := s.Push(t.Context(), must(batch, err).Prepare(t.Context()).Try(t.Context()), push.Consent{}, nil)[0]
			status = r.Status
			for _, f := range r.Findings() {
				if status != report.Unchanged {
					kinds = append(kinds, f.Kind)
				}
			}
		}
		stored := object.Without(tidy.Show(env.Get(t, o), tidy.Defaults, nil), "metadata", "namespace")
		return fmt.Sprintln(status, kinds) + regexp.MustCompile(`nodePort: \d+|(\d+\.){3}\d+`).ReplaceAllString(string(manifest.Print(stored)), "chosen")
	}

	random, pushed := rand.New(rand.NewPCG(15, 15)), 0
	for _, c := range []struct {
		document string
		rounds   int
	}{
		{strings.Replace(deployment, "containers: [", "containers: [{name: d, image: d}, ", 1), 40},
		{"{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}", 12},
		{"{apiVersion: v1, kind: Secret, metadata: {name: web}, stringData: {a: b, kept: c}, data: {raw: /w==}}", 12},
	} {
		bySet, byEditor := env.Create(t, namespaces[0], c.document), env.Create(t, namespaces[1], c.document)
		targetOf := func(o object.Object) []cluster.Target {
			return []cluster.Target{must(workspace.target(t.Context(), object.RefOf(o), ""))}
		}
		for range c.rounds {
			ways := randomChange(random, object.RefOf(bySet).Kind)
			editing := must(workspace.Open(t.Context(), targetOf(byEditor), tidy.Clean))
			buffer := must(must(manifest.Parse("", must(editing.buffer.Read())))[0].Decode(nil))
			ways.edit(buffer)
			err := editing.buffer.Write(bytes.ReplaceAll(manifest.Print(buffer), []byte("BARE"), nil))
			if err != nil {
				t.Fatal(err)
			}
			want := outcome(editing, byEditor)

			path, value, found := assign.Cut(ways.word)
			setting, err := workspace.Set(t.Context(), Set{
				Targets: targetOf(bySet), Assignments: []assign.Assignment{{Path: must(assign.ParsePath(path)), Text: value, Unset: !found}},
			})
			if err != nil && !found && strings.HasPrefix(want, string(report.Unchanged)) {
				continue // there was nothing to remove
			}
			if got := outcome(must(setting, err), bySet); got != want {
				t.Fatalf("%s by set:\n%s\nin the editor:\n%s", ways.word, got, want)
			}
			if strings.HasPrefix(want, string(report.Pushed)) {
				pushed++
			}
		}
	}
	if pushed < 25 {
		t.Errorf("only %d of the changes were pushed", pushed)
	}
}
