package tui

import (
	"github.com/kamend/kamend/kubeops/cluster"
	kubecompare "github.com/kamend/kamend/kubeops/compare"
	"github.com/kamend/kamend/kubeops/history"
	"github.com/kamend/kamend/kubeops/recorded"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/tui/compare"
	"github.com/kamend/kamend/tui/place"
	"github.com/kamend/kamend/tui/review"
	"github.com/kamend/kamend/tui/screen"
)

// compareScreen asks for the other place, and then opens the comparison.
func (m opener) compareScreen(r screen.Compare) screen.Model {
	namespace := r.Query.Namespace
	if !r.Targets[0].Type.Namespaced {
		namespace = ""
	}
	return place.New(m.env, place.Options{
		Title: "Compare with", Namespace: namespace,
		Then: func(client *cluster.Client, there string) screen.Request {
			return screen.Open{Model: compare.New(m.env, m.review.ShowSecrets, kubecompare.Request{
				Here: kubecompare.Place{Client: m.env.Client, Namespace: namespace}, There: kubecompare.Place{Client: client, Namespace: there},
				Targets: r.Targets, Labels: r.Query.Labels, Fields: r.Query.Fields,
			})}
		},
	})
}

// replayScreen asks where to replay, and then opens the review there.
func (m opener) replayScreen(r screen.Replay) screen.Model {
	if r.Here {
		return review.New(m.env, m.reviewOptions(), review.Replay(r.RecordID, r.Batch, ""))
	}
	// A failure shows in the review, which reads them again.
	changes, _ := history.Changes(store.Open(), r.RecordID, r.Batch)
	changes = recorded.WithoutPauses(changes)
	title := "Replay " + text.Count(len(changes), "object") + " in"
	if len(changes) == 1 {
		title = "Replay " + changes[0].Object.String() + " in"
	}
	return place.New(m.env, place.Options{
		Title: title, Namespace: onlyNamespace(changes),
		Then: func(client *cluster.Client, there string) screen.Request {
			m.env.Client = client
			return screen.Open{Model: review.New(m.env, m.reviewOptions(), review.Replay(r.RecordID, r.Batch, there))}
		},
	})
}

// onlyNamespace returns "" for changes in several namespaces, which then each keep theirs.
func onlyNamespace(changes []recorded.Change) (only string) {
	for _, c := range changes {
		switch ns := c.Object.Namespace; {
		case only == "":
			only = ns
		case ns != "" && ns != only:
			return ""
		}
	}
	return only
}
