package compare

import (
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/compare"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/object/objecttest"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/tui/screen/screentest"
)

func open(pairs ...compare.Pair) *Model {
	place := func(context string) compare.Place {
		return compare.Place{Client: &cluster.Client{Info: cluster.Info{Context: context}}, Namespace: "shop"}
	}
	r := compare.Request{Here: place("staging"), There: place("prod"), Targets: []cluster.Target{{Type: cluster.Type{Resource: "deployments"}}}}
	m := New(screen.Env{Client: r.Here.Client}, false, r)
	m.Init()
	m.Update(screen.WindowMsg{Width: 80, Height: 14})
	m.Update(loadedMsg{load: 1, Comparison: compare.Comparison{Pairs: pairs}})
	return m
}

func deployments(t *testing.T) *Model {
	web := func(oldNew ...string) object.Object { return objecttest.Parse(t, objecttest.Deployment, oldNew...) }
	pair := func(name string, here, there object.Object) compare.Pair {
		s := objecttest.DeploymentSchema()
		return compare.NewPair(object.Ref{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "shop", Name: name}, here, there, s, s)
	}
	return open(pair("cart", web(), web()), pair("debug", web(), nil), pair("mailer", nil, web()),
		pair("web", web("web:1", "registry.example/shop/web:1.4"), web("web:1", "registry.example/shop/web:1.5", "replicas: 3", "replicas: 12")))
}

func TestEveryKeyIsHandled(t *testing.T) { screentest.HandlesItsKeys(t, deployments(t)) }

func TestScreens(t *testing.T) {
	m := deployments(t)
	screentest.Press(m, "j  ")
	screentest.Golden(t, "compare", m.View())
	diff := screentest.Press(m, "\r")[0].(screen.Open).Model
	diff.Update(screen.WindowMsg{Width: 80, Height: 20})
	screentest.Golden(t, "compare-diff", diff.View())
}

func TestWhatIsOnlyHereCannotBeTaken(t *testing.T) {
	m := deployments(t)
	for _, request := range screentest.Press(m, "t ") {
		if notice, _ := request.(screen.Notify); !strings.Contains(notice.Line.String(), "only here") {
			t.Errorf("got %#v", request)
		}
	}
	if screentest.Press(m, "\x01"); !strings.Contains(m.View(), "3 marked") {
		t.Errorf("got\n%s", m.View())
	}
}

func TestASecretIsMaskedUntilRevealed(t *testing.T) {
	db := func(password string) object.Object {
		return objecttest.Parse(t, "{apiVersion: v1, kind: Secret, metadata: {name: db}, data: {password: "+password+"}}")
	}
	m := open(compare.NewPair(object.RefOf(db("")), db("aHVudGVyMg=="), db("aHVudGVyMw=="), nil, nil))
	diff := screentest.Press(m, "\r")[0].(screen.Open).Model
	diff.Update(screen.WindowMsg{Width: 80, Height: 20})
	for _, view := range []string{m.View(), diff.View()} {
		if strings.Contains(view, "hunter") || !strings.Contains(view, "(hidden") {
			t.Errorf("got\n%s", view)
		}
	}
	if screentest.Press(m, "x"); !strings.Contains(m.View(), "hunter3") {
		t.Errorf("got\n%s", m.View())
	}
}
