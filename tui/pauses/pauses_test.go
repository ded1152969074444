package pauses

import (
	"errors"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/gitops"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/tui/screen/screentest"
	"github.com/kamend/kamend/tui/table"
)

var held = []pause.Pause{
	{For: object.Ref{Kind: "Deployment", Namespace: "shop", Name: "web"}, Of: "Argo CD application shop", By: "ann", At: time.Now().Add(-80 * time.Hour)},
	{For: object.Ref{Kind: "ConfigMap", Namespace: "shop", Name: "mode"}, Of: "Flux HelmRelease shop", By: "\x1b[2Jbob", At: time.Now().Add(-9 * time.Hour)},
}

func showing(listing gitops.Listing) *Model {
	m := New(screen.Env{Client: &cluster.Client{}}, "shop")
	m.Init()
	m.Update(screen.WindowMsg{Width: 80, Height: 10})
	m.Update(table.LoadedMsg[gitops.Listing]{Load: 1, Data: listing})
	return m
}

func TestEveryKeyIsHandled(t *testing.T) {
	screentest.HandlesItsKeys(t, showing(gitops.Listing{Pauses: held}))
}

func TestViews(t *testing.T) {
	var views []string
	lapsed := held[0]
	lapsed.Fields, lapsed.Lapsed = []object.Path{object.Fields("spec", "replicas")}, "spec.syncPolicy.automated.enabled of application/shop is not as the pause set it"
	for _, listing := range []gitops.Listing{{Pauses: held}, {}, {Pauses: []pause.Pause{lapsed}}, {Pauses: held[:1], Problems: []error{errors.New("cannot list secrets: the link is down")}}} {
		views = append(views, showing(listing).View())
	}
	screentest.Golden(t, "pauses", regexp.MustCompile(`(?m) +$`).ReplaceAllString(strings.Join(views, "\n"), ""))
}

func TestTheChosenPauseIsLifted(t *testing.T) {
	asked := screentest.Press(showing(gitops.Listing{Pauses: held}), "ju")
	if len(asked) != 1 || asked[0] != (screen.Unpause{Ref: held[1].For}) {
		t.Errorf("got %v", asked)
	}
}
