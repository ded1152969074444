package intent

import (
	"testing"

	"github.com/kamend/kamend/kubeops/match"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/object/objecttest"
)

func TestGoalsOfAReplacement(t *testing.T) {
	const kept = " (warning ignored)"
	for name, c := range map[string]struct {
		text, with string
		recreates  bool
		live       object.Object
		want       string
	}{
		"a text":                    {text: "web:1", with: "web:2", live: web(t), want: "update image=web:2"},
		"a value that has changed":  {text: "web:1", with: "web:2", live: web(t, "web:1", "mirror/web:1"), want: "update image=mirror/web:2"},
		"one that lost the text":    {text: "web:1", with: "web:2", live: web(t, "web:1", "web:9"), want: "update" + kept},
		"a field that has gone":     {text: "DEBUG", with: "TRACE", live: web(t, "DEBUG", "OTHER"), want: "update" + kept},
		"a field that was not seen": {text: "web:1", with: "web:2", live: web(t, `value: "1"`, "value: web:1"), want: "update image=web:2"},
		"an item that has moved":    {text: "web:1", with: "web:2", live: web(t, "containers: [", "containers: [{name: tap, image: \"web:1\"}, "), want: "update image=web:2"},
		"a number":                  {text: "3", with: "4", live: web(t), want: "update replicas=4"},
		"a number to a word":        {text: "3", with: "three", live: web(t), want: "update" + kept},
		"a name and a selector":     {text: "web", with: "api", live: web(t), want: "update app=api image=api:1 name=api" + kept + kept + kept},
		"a selector, by recreating": {text: "web", with: "api", recreates: true, live: web(t), want: "update app=api app=api app=api image=api:1 name=api" + kept},
		"a deleted object":          {text: "web", with: "api", want: "update (error invalid)"},
	} {
		pattern, _ := match.Compile(c.text, false)
		in := Replace{Ref: object.RefOf(web(t)), Recreates: c.recreates}
		in.Replacement, _ = pattern.With(c.with)
		for _, f := range pattern.Fields(web(t), objecttest.DeploymentSchema()) {
			in.Paths = append(in.Paths, f.Path)
		}
		before := object.Copy(c.live)
		if got := spell(goal(in, c.live, Answers{})); got != c.want || !object.Equal(before, c.live) {
			t.Errorf("%s: got %q, want %q and the live object as it was", name, got, c.want)
		}
	}
}
