package views

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/workload"
)

// Revisions returns the table of a workload's revisions. It has a column of causes only if there is one.
func Revisions(revisions []workload.Revision, now time.Time) Grid {
	g := newGrid("REVISION", "AGE", "CHANGE", "CAUSE")
	for _, r := range revisions {
		number := Text(Plain, strconv.FormatInt(r.Number, 10))
		if r.Current {
			number = number.Add(Good, " current")
		}
		g = append(g, []Line{number, Text(Plain, Age(r.Time, now)), revisionGist(r), Text(Muted, r.Cause)})
	}
	if !slices.ContainsFunc(revisions, func(r workload.Revision) bool { return r.Cause != "" }) {
		for i := range g {
			g[i] = g[i][:len(g[i])-1]
		}
	}
	return g
}

// RevisionsText is the table of revisions as plain text, for a window of some width.
func RevisionsText(revisions []workload.Revision, now time.Time, width int) string {
	return Revisions(revisions, now).textWithin(width)
}

// revisionGist says what a revision changed, with a new image first.
func revisionGist(r workload.Revision) Line {
	switch {
	case r.Against == 0:
		return Text(Muted, "the oldest that is kept")
	case len(r.Changes) == 0:
		return Text(Muted, fmt.Sprintf("the same as revision %d", r.Against))
	}
	var images, others []string
	for _, op := range r.Changes {
		words := changeGist(op)
		switch {
		case slices.Contains(images, words), slices.Contains(others, words):
		case op.Path[len(op.Path)-1].Field == "image":
			images = append(images, words)
		default:
			others = append(others, words)
		}
	}
	return Text(Plain, strings.Join(append(images, others...), ", "))
}

// changeGist puts one change in a few words: "image web:1.4 → 1.5", "+env DEBUG".
func changeGist(op change.Op) string {
	from, to := fmt.Sprint(op.From), fmt.Sprint(op.To)
	name := placeGist(innermost(op))
	switch {
	case name == "restartedAt" && !op.Removed:
		return "restart"
	case op.Added:
		return "+" + name
	case op.Removed:
		return "-" + name
	case name == "image":
		return "image " + imageGist(from, to)
	}
	switch op.To.(type) {
	case []any, map[string]any:
		return name
	}
	return name + " " + from + " → " + to
}

// innermost returns the path of what is added or removed, past any map that holds nothing else.
func innermost(op change.Op) object.Path {
	path, value := op.Path, op.To
	if op.Removed {
		value = op.From
	}
	for op.Added || op.Removed {
		only, _ := value.(object.Object)
		if len(only) != 1 || path[len(path)-1].Item {
			break
		}
		for key := range only {
			path, value = path.Field(key), only[key]
		}
	}
	return path
}

// placeGist names a change by the end of its path. An item goes by its list and key, as in "env MODE".
func placeGist(path object.Path) string {
	last := len(path) - 1
	if path[last].Field == "value" && path[last-1].Item {
		last--
	}
	if !path[last].Item {
		field := path[last].Field
		return field[strings.LastIndex(field, "/")+1:]
	}
	name := path[last-1].Field
	if keys := path[last].Keys; len(keys) > 0 {
		name += " " + keys[0].Value
	}
	return name
}

// imageGist leaves out what two images share, so that the tags stay in sight.
func imageGist(from, to string) string {
	short := func(image string) string { return image[strings.LastIndex(image, "/")+1:] }
	if strings.TrimSuffix(from, short(from)) == strings.TrimSuffix(to, short(to)) {
		from, to = short(from), short(to)
	}
	name, _, _ := strings.Cut(from, ":")
	return from + " → " + strings.TrimPrefix(to, name+":")
}

// RevisionDiff returns what a revision changed, under its time and cause.
func RevisionDiff(r workload.Revision) *Diff {
	d := r.Diff
	about := "First used " + r.Time.Local().Format("2006-01-02 15:04:05 MST") + "."
	if r.Cause != "" {
		about += " Cause: " + r.Cause
	}
	d.Findings = []finding.Finding{{Severity: finding.Note, Message: about}}
	if r.Against == 0 {
		d.Before = nil
		d.Findings = append(d.Findings, finding.Finding{Severity: finding.Note, Message: "No earlier revision is kept, so this is its whole template."})
	}
	return NewDiff(d)
}
