package edit

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/kubeops/tidy"
)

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
			if _, err := intent.Decode(doc, nil); err != nil {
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
