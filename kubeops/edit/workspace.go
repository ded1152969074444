// Package edit is the life of an edit: the buffer, its draft, and its way to the
// push. The screens and the headless commands both go through it.
package edit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/history"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/rules"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/kubeops/tidy"
)

// Workspace starts sessions in one cluster.
type Workspace struct {
	Client *cluster.Client
	Store  *store.Store
}

// NewWorkspace returns a Workspace that keeps its records in the user's state folder.
func NewWorkspace(c *cluster.Client) Workspace { return Workspace{c, store.Open()} }

// History returns the record of pushes to the Workspace's cluster.
func (w Workspace) History() history.History {
	return history.History{Client: w.Client, Store: w.Store}
}

func (w Workspace) origin() store.Origin { return history.Origin(w.Client.Info) }

// Run starts a session for intents that have no buffer, such as a release.
func (w Workspace) Run(intents ...intent.Intent) *Session {
	return &Session{workspace: w, cluster: push.NewCluster(w.Client), intents: intents, recordIDs: map[*push.Trial]string{}, schemas: newSchemaFiles(w.Client)}
}

// Open reads objects and puts them in one buffer, which is a draft from then
// on. The look-ups that the review needs go on under ctx.
func (w Workspace) Open(ctx context.Context, targets []cluster.Target, view tidy.View) (*Session, error) {
	return w.open(ctx, targets, view, "")
}

// OpenCopy is Open with a new name already typed in.
func (w Workspace) OpenCopy(ctx context.Context, target cluster.Target, name string) (*Session, error) {
	return w.open(ctx, []cluster.Target{target}, tidy.Clean, name)
}

func (w Workspace) open(ctx context.Context, targets []cluster.Target, view tidy.View, rename string) (*Session, error) {
	bases, schemas := make([]object.Object, len(targets)), make([]*schema.Schema, len(targets))
	g, fetching := errgroup.WithContext(ctx)
	g.SetLimit(cluster.MaxInFlight)
	for i, t := range targets {
		g.Go(func() (err error) { bases[i], err = w.Client.Get(fetching, t); return err })
		g.Go(func() error { schemas[i] = w.Client.ViewSchema(fetching, t.Type.GVK()); return nil })
	}
	if err := g.Wait(); err != nil {
		return nil, err
	}

	s := w.Run()
	draft := store.Draft{Origin: w.origin(), View: string(view), Subresource: targets[0].Subresource, Bases: bases}
	var documents [][]byte
	for i, t := range targets {
		shown := intent.Show(bases[i], view, t.Subresource, schemas[i])
		if view != tidy.Raw {
			shown = secret.Decode(shown)
		}
		draft.Objects, draft.Shown = append(draft.Objects, t.Ref()), append(draft.Shown, shown)
		s.cluster.Prefetch(ctx, t, bases[i])
		if rename != "" {
			documents = append(documents, manifest.Print(object.With(shown, rename, "metadata", "name")))
			continue
		}
		var modeline []byte
		if i > 0 && t.Subresource != "scale" {
			modeline = []byte(s.schemas.modeline(t.Ref())) // the header has the first
		}
		marks := immutableMarks(bases[i], shown, schemas[i], w.Client.KnownMinor())
		documents = append(documents, append(modeline, manifest.PrintCommented(shown, marks)...))
	}
	return s, s.begin(draft, documents, rename != "")
}

// begin saves the first text of the buffer as a draft.
func (s *Session) begin(draft store.Draft, documents [][]byte, startsChanged bool) error {
	first := manifest.Join(documents)
	top, _ := header{draft: draft, info: s.workspace.Client.Info, holdsChange: startsChanged}.print(0)
	locked, err := s.workspace.Store.NewDraft(draft, append(top, first...))
	if err != nil {
		return fmt.Errorf("cannot save the buffer: %w", err)
	}
	s.buffer = &buffer{LockedDraft: locked, first: first, startsChanged: startsChanged}
	return nil
}

func immutableMarks(live, shown object.Object, s *schema.Schema, minor int) func(object.Path) string {
	fixed := map[string]bool{}
	for _, p := range rules.Fixed(secret.Decode(live), s, minor) {
		fixed[p.String()] = object.Has(shown, p)
	}
	return func(p object.Path) string {
		if len(fixed) > 0 && fixed[p.String()] {
			return intent.ImmutableMark
		}
		return ""
	}
}

// Apply starts a session for manifests, with no editor unless one is asked for.
func (w Workspace) Apply(sources []manifest.Source) (*Session, error) {
	docs, err := Documents(sources)
	if err != nil {
		return nil, err
	}
	s := w.Run()
	s.sources = sources
	for _, doc := range docs {
		s.intents = append(s.intents, w.file(doc, w.Client.Info.Namespace))
	}
	return s, nil
}

// EditFiles starts a session with a copy of the manifests in the buffer. They
// need not parse yet.
func (w Workspace) EditFiles(sources []manifest.Source) (*Session, error) {
	s := w.Run()
	s.sources = sources
	return s, s.draftFiles()
}

// file is the intent of a manifest. The namespace is for one that names none.
func (w Workspace) file(doc *manifest.Document, namespace string) intent.File {
	f := intent.File{Doc: doc, Namespace: namespace}
	if info := w.Client.Info; info.NamespaceSet {
		f.OnlyNamespace = info.Namespace
	}
	return f
}

// Documents parses manifests, and finds every fault that needs no schema.
func Documents(sources []manifest.Source) ([]*manifest.Document, error) {
	var all []*manifest.Document
	for _, source := range sources {
		docs, err := manifest.Parse(source.Name, source.Data)
		if err != nil {
			return nil, err
		}
		for _, doc := range docs {
			if _, err := doc.Decode(nil); err != nil {
				return nil, err
			}
		}
		all = append(all, docs...)
	}
	if len(all) == 0 {
		return nil, errors.New("the input holds no objects")
	}
	return manifest.WithoutRepeats(all), nil
}

var (
	secretKind = regexp.MustCompile(`(?i)\bkind\W+secrets?\b|\btype\W+(Opaque|kubernetes\.io/)`)
	anyKind    = regexp.MustCompile(`\bkind"?\s*:`)
	anyData    = regexp.MustCompile(`\bdata"?\s*:`)
	stringData = regexp.MustCompile(`(?m)(^|[{,])\s*"?stringData"?\s*:`)
)

// holdsSecret also finds a Secret in text that does not parse, is misindented, or
// misspells or lacks its kind. In doubt it says yes, which only keeps a draft in memory.
func holdsSecret(text []byte) bool {
	docs, err := manifest.Parse("", text)
	if err != nil {
		lacksKind := !anyKind.Match(text) && anyData.Match(text)
		return lacksKind || secretKind.Match(text) || bytes.Contains(text, []byte("stringData"))
	}
	return stringData.Match(text) || slices.ContainsFunc(docs, func(doc *manifest.Document) bool {
		kind := strings.TrimSuffix(strings.ToLower(doc.Ref().Kind), "s")
		return kind == "secret" || kind == "" && doc.Has(object.Fields("data"))
	})
}

// draftFiles puts the session's manifests in a buffer.
func (s *Session) draftFiles() error {
	w := s.workspace
	draft := store.Draft{Origin: w.origin(), View: string(tidy.Clean), FromFile: true, Namespace: w.Client.Info.Namespace}
	var texts [][]byte
	for _, source := range s.sources {
		text, err := manifest.Normalize(source.Data)
		if err != nil {
			return fmt.Errorf("%s: %w", source.Name, err)
		}
		docs, err := manifest.Parse(source.Name, text)
		if err == nil && bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) && len(s.sources) > 1 {
			text = asYAML(docs, text) // JSON cannot share a file with other documents
		}
		for _, doc := range docs {
			draft.Objects = append(draft.Objects, doc.Ref())
		}
		draft.Secret = draft.Secret || holdsSecret(text)
		if !bytes.HasSuffix(text, []byte("\n")) {
			text = append(slices.Clip(text), '\n')
		}
		// After a review, the findings' lines are those of the file as it is.
		if s.intents == nil && !bytes.HasPrefix(bytes.TrimSpace(source.Data), []byte("{")) {
			text = s.withModelines(text, docs, len(texts) == 0)
		}
		texts = append(texts, text)
	}
	return s.begin(draft, texts, s.intents != nil)
}

func asYAML(docs []*manifest.Document, original []byte) []byte {
	objects := make([]object.Object, len(docs))
	for i, doc := range docs {
		var err error
		if objects[i], err = doc.Decode(nil); err != nil {
			return original
		}
	}
	return manifest.PrintAll(objects)
}
