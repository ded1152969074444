package object

import (
	"testing"

	kubeobject "github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/object/objecttest"
	"github.com/kamend/kamend/tui/screen/screentest"
)

func TestTheCursorStaysOnItsField(t *testing.T) {
	pod := func(version, containers string) kubeobject.Object {
		return objecttest.Parse(t, `{apiVersion: v1, kind: Pod, metadata: {name: db, resourceVersion: "`+version+`"}, spec: {dnsPolicy: ClusterFirst, containers: [`+containers+`]}}`)
	}
	m := open()
	at := func(path, line string) {
		t.Helper()
		if got := m.fieldAtCursor().String(); got != path {
			t.Errorf("the cursor is on %s, want %s", got, path)
		}
		wantIn(t, m, line)
	}
	see(m, pod("1", "{name: app, image: 'app:1'}"))
	screentest.Press(m, "\x12")
	see(m, pod("1", "{name: app, image: 'app:1'}"))
	screentest.Press(m, "G")
	at("spec.containers[0].image", "›    image: app:1")

	see(m, pod("2", "{name: proxy, image: 'proxy:7'}, {name: app, image: 'app:1'}"))
	at("spec.containers[1].image", "›    image: app:1")
	screentest.Press(m, "\t")
	at("spec.containers[1].image", "›    image: app:1")

	// The clean view hides the default, so the cursor goes to what is around it.
	screentest.Press(m, "j")
	at("spec.dnsPolicy", "›  dnsPolicy")
	screentest.Press(m, "\t\t")
	at("spec", "›spec:")
}
