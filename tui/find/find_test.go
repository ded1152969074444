package find

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/cluster"
	kubefind "github.com/kamend/kamend/kubeops/find"
	"github.com/kamend/kamend/kubeops/listing"
	"github.com/kamend/kamend/kubeops/match"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/object/objecttest"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/tui/screen/screentest"
)

// searching returns a screen whose search is under way, and is fed by the test.
func searching() *Model {
	m := New(screen.Env{Client: &cluster.Client{}}, Options{Namespace: "shop"})
	m.search.Pattern, _ = match.Compile("db.old", false)
	m.run = &kubefind.Run{}
	m.Update(screen.WindowMsg{Width: 80, Height: 14, Spinner: "*"})
	return m
}

func (m *Model) feed(t *testing.T, documents ...string) {
	msg := foundMsg{from: m.run}
	for _, document := range documents {
		o := objecttest.Parse(t, document)
		ref := object.RefOf(o)
		kind, _ := listing.Known(ref.Kind)
		msg.hits = append(msg.hits, kubefind.Hit{
			Target: cluster.Target{Type: kind, Namespace: "shop", Name: ref.Name}, Fields: m.search.Pattern.Fields(o, objecttest.DeploymentSchema()),
		})
	}
	m.Update(msg)
}

var (
	config = `{kind: ConfigMap, metadata: {name: app}, data: {app.ini: "[db]\nhost = db.old\e[2J\n\nspare = db.old\n", one.json: "` +
		strings.Repeat("before ", 4000) + "db.old" + strings.Repeat(" after", 4000) + `"}}`
	deployment = strings.Replace(objecttest.Deployment, `value: "1"`, `value: "postgres://db.old:5432"`, 1)
	login      = `{apiVersion: v1, kind: Secret, metadata: {name: login}, data: {url: dXNlcjpwd0BkYi5vbGQ=}}`
)

func TestEveryKeyIsHandled(t *testing.T) { screentest.HandlesItsKeys(t, searching()) }

func TestViews(t *testing.T) {
	m := searching()
	m.feed(t, login, deployment)
	views := []string{m.View()}
	m.feed(t, config)
	m.Update(foundMsg{from: m.run, ended: true})
	for _, keys := range []string{"x", "/spare\r"} {
		screentest.Press(m, keys)
		views = append(views, m.View())
	}
	m = searching()
	m.Update(foundMsg{from: m.run, ended: true})
	screentest.Golden(t, "find", regexp.MustCompile(`(?m) +$`).ReplaceAllString(strings.Join(append(views, m.View()), "\n"), ""))
}

func TestTheCursorStaysOnItsLineWhileResultsArrive(t *testing.T) {
	m := searching()
	m.feed(t, deployment, login)
	screentest.Press(m, "j")
	m.feed(t, config)
	m.Update(foundMsg{from: &kubefind.Run{}, ended: true}) // of an earlier search
	for _, c := range [][2]string{{"e", "login {stringData.url 0}"}, {"gje", `app {data["app.ini"] 4}`}} {
		at := screentest.Press(m, c[0])[0].(screen.EditPlace)
		if got := fmt.Sprint(at.Target.Name, " ", at.Place); got != c[1] || !m.State().Loading {
			t.Errorf("%s opens %s, want %s", c[0], got, c[1])
		}
	}
}
