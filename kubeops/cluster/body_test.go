package cluster_test

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

func TestLargeHTMLFits(t *testing.T) {
	env := sandboxtest.Shared(t)
	c, page := connect(t, env.Kubeconfig), strings.Repeat("<b>&</b>", 725_000/8)
	for _, method := range []cluster.Method{cluster.Create, cluster.Apply} {
		got, err := write(t, c, configMaps, env.Namespace(t), method, configMap("a", object.Object{"page": page}))
		if err != nil || object.String(got, "data", "page") != page {
			t.Errorf("%v: the page was not stored: %v", method, err)
		}
	}
}

func TestApplyKeepsEveryCharacter(t *testing.T) {
	env := sandboxtest.Shared(t)
	c, ns := connect(t, env.Kubeconfig), env.Namespace(t)
	for plane := rune(0); plane <= unicode.MaxRune; plane += 0x10000 {
		var sent []rune
		for r := plane; r < plane+0x10000; r++ {
			if utf8.ValidRune(r) {
				sent = append(sent, r, ' ') // YAML drops the spaces beside a line break
			}
		}
		got, err := write(t, c, configMaps, ns, cluster.Apply, configMap("a", object.Object{"text": string(sent)}))
		if err != nil || object.String(got, "data", "text") != string(sent) {
			t.Errorf("the plane from %U was not stored as sent: %v", plane, err)
		}
	}
}

func TestApplyKeepsWhatYAMLGivesAMeaning(t *testing.T) {
	env := sandboxtest.Shared(t)
	c, gvk := connect(t, env.Kubeconfig), newKind(t, env)
	env.CreateObject(t, "", definition(t, gvk, "size"))
	spec := object.Object{"<<": object.Object{"a": "*b"}, "&c": "!!int 1", "# d": "yes", "\u0085": "~", "e": int64(1<<62 + 1), "f": 1e21}
	widget := object.With(parse(t, `{apiVersion: `+gvk.Group+`/v1, kind: Widget, metadata: {name: a}}`), spec, "spec")
	got, err := write(t, c, awaitType(t, c, gvk), env.Namespace(t), cluster.Apply, widget)
	if err != nil || !object.Equal(got["spec"], spec) {
		t.Errorf("stored %v: %v", got["spec"], err)
	}
}
