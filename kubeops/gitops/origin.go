package gitops

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/text"
)

// Origin is where a tool takes an object from, as far as the cluster knows. What it does not know is left empty.
type Origin struct {
	// Of is the object that comes from here: the one that was asked about, or one that holds its values.
	Of object.Ref `json:"of"`
	// Tool is "Argo CD", "Flux" or "Helm".
	Tool string `json:"tool"`
	// By is the managing object. Helm's is the Secret of the release.
	By object.Ref `json:"by,omitzero"`
	// MadeBy is the ApplicationSet that makes By.
	MadeBy object.Ref `json:"madeBy,omitzero"`
	// Repository has no password or token in it.
	Repository string `json:"repository,omitempty"`
	Path       string `json:"path,omitempty"`
	// Revision is what is asked for, such as a branch, and Applied what that last came to.
	Revision string `json:"revision,omitempty"`
	Applied  string `json:"appliedRevision,omitempty"`

	Chart            string   `json:"chart,omitempty"`
	ChartVersion     string   `json:"chartVersion,omitempty"`
	Release          string   `json:"release,omitempty"`
	ReleaseNamespace string   `json:"releaseNamespace,omitempty"`
	ValuesFiles      []string `json:"valuesFiles,omitempty"`
	// ValuesIn are the objects that hold values for the chart.
	ValuesIn []object.Ref `json:"valuesIn,omitempty"`

	// File is the object's own, from the top of the repository, and Template the chart's that makes it.
	File     string `json:"file,omitempty"`
	Template string `json:"template,omitempty"`
	// Unread is a sentence on what could not be read, and why.
	Unread string `json:"unread,omitempty"`
}

// Row is one fact of an Origin. Its value is safe to print.
type Row struct{ Label, Value string }

// Rows returns what is known, in the order in which to print it.
func (o Origin) Rows() []Row {
	rows := []Row{
		{"Source of", o.Of.String()},
		{"Deployed by", strings.TrimSpace(o.Tool + " " + o.manager())},
		{"Made by", kindAndName(o.MadeBy)},
		{"Repository", o.Repository},
		{"Path", o.Path},
		{"File", o.File},
		{"Revision", o.Revision},
		{"Applied", o.Applied},
		{"Chart", strings.TrimSpace(o.Chart + " " + o.ChartVersion)},
		{"Template", o.Template},
		{"Release", strings.Trim(o.ReleaseNamespace+"/"+o.Release, "/")},
		{"Values files", strings.Join(o.ValuesFiles, ", ")},
		{"Values in", text.ListOf(o.ValuesIn)},
		{"Not known", o.Unread},
	}
	for i := range rows {
		rows[i].Value = text.Safe(rows[i].Value)
	}
	return slices.DeleteFunc(rows, func(r Row) bool { return r.Value == "" })
}

func (o Origin) manager() string {
	if o.Tool == helmTool {
		return "" // the release has a row of its own
	}
	return kindAndName(o.By)
}

func kindAndName(ref object.Ref) string {
	return strings.TrimSpace(ref.Kind + " " + strings.Trim(ref.Namespace+"/"+ref.Name, "/"))
}

// deployer is a keeper that takes its objects from a source.
type deployer interface {
	// origins also returns the managing object, if that has settings that shape this one, and so may be the file to change.
	origins(r reader, live object.Object) (found []Origin, settings object.Object)
}

// HasSource reports whether an object shows that it is deployed from files.
func HasSource(live object.Object) bool {
	return object.Annotation(live, object.LastApplied) != "" || writtenBy(live, HelmManager) || writtenBy(live, forcingManagers...)
}

// forcingManagers are those of the tools that take a field back from whoever has it.
var forcingManagers = slices.Concat(argoManagers, []string{kustomizeManager, helmControllerManager})

// Forces reports whether a field manager is known never to stop at a conflict.
func Forces(manager string) bool { return slices.Contains(forcingManagers, manager) }

// Origins returns where an object comes from, and after that where the objects with its
// values come from, such as its HelmRelease. It is empty if the cluster knows nothing.
func (f *Finder) Origins(ctx context.Context, live object.Object) (all []Origin) {
	r := reader{ctx: ctx, finder: f}
	for queue := []object.Object{live}; len(queue) > 0; queue = queue[1:] {
		of := object.RefOf(queue[0])
		// An application can manage itself.
		if slices.ContainsFunc(all, func(o Origin) bool { return o.Of.Same(of) }) {
			continue
		}
		for _, k := range r.keepers(queue[0]) {
			d, deploys := k.(deployer)
			if !deploys {
				continue
			}
			found, settings := d.origins(r, queue[0])
			for _, o := range found {
				o.Of, o.Repository = of, withoutCredentials(o.Repository)
				all = append(all, o)
			}
			if settings != nil {
				queue = append(queue, settings)
			}
		}
	}
	return all
}

var (
	// A password may have any character in it, even a slash, so it reaches to the last @.
	userAndPassword = regexp.MustCompile(`^[^/:]*:.*@`)
	hostAndPort     = regexp.MustCompile(`^[^/:@]*:\d+/`)
	userAlone       = regexp.MustCompile(`^[^/]*@`)
)

// withoutCredentials takes out of a URL all that may be a password or a token. That is
// its query and its user too, but for the user of SSH, which is a part of the address.
func withoutCredentials(url string) string {
	scheme, rest, hasScheme := strings.Cut(url, "://")
	if hasScheme {
		scheme += "://"
	} else {
		scheme, rest = "", url
	}
	switch {
	case userAndPassword.MatchString(rest) && !hostAndPort.MatchString(rest):
		rest = userAndPassword.ReplaceAllString(rest, "")
	case hasScheme && scheme != "ssh://":
		rest = userAlone.ReplaceAllString(rest, "")
	}
	if at := strings.IndexAny(rest, "?#"); at >= 0 {
		rest = rest[:at]
	}
	return scheme + rest
}
