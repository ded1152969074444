package backport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/source"
	"github.com/kamend/kamend/kubeops/source/overlay"
	"github.com/kamend/kamend/kubeops/source/plain"
	"github.com/kamend/kamend/kubeops/text"
)

// match is a source, and the sought object as it renders it. That is nil for one that is to be added.
type match struct {
	*candidate
	object object.Object
	notes  []string
}

// doubt is lower for a likelier source: one that is deployed as it is, and that names the namespace.
func (m match) doubt(ref object.Ref) (doubt int) {
	if m.isBase || m.isUnlisted {
		doubt += 2
	}
	if object.RefOf(m.object).Namespace != ref.Namespace {
		doubt++
	}
	return doubt
}

// matches returns the objects of ref's type and name, in whichever namespace.
func (s *sources) matches(ref object.Ref) (all []match) {
	for _, c := range s.rendered {
		for _, o := range c.Objects {
			found := object.RefOf(o)
			isNamed := found.Name == ref.Name || found.Name == overlay.WithMark(ref.Name)
			if isNamed && found.Type() == ref.Type() && (c.isRelease || !s.onlyReleases) {
				all = append(all, match{candidate: c, object: o})
			}
		}
	}
	return all
}

// locate returns the one source of an object.
func (s *sources) locate(ctx context.Context, h hotfix) (match, error) {
	isElsewhere := func(m match) bool {
		namespace := object.RefOf(m.object).Namespace
		return namespace != "" && h.ref.Namespace != "" && namespace != h.ref.Namespace
	}
	found := slices.DeleteFunc(s.matches(h.ref), isElsewhere)
	if len(found) == 0 && !h.creates() {
		// A patch may have renamed it.
		s.renderOverlays(ctx, func(o *overlay.Overlay) bool { return o.MayDeploy(s.files, object.Ref{Kind: h.ref.Kind}) })
		found = slices.DeleteFunc(s.matches(h.ref), isElsewhere)
	}
	slices.SortStableFunc(found, func(a, b match) int { return cmp.Compare(a.doubt(h.ref), b.doubt(h.ref)) })
	likeliest := slices.DeleteFunc(slices.Clone(found), func(m match) bool { return m.doubt(h.ref) > found[0].doubt(h.ref) })
	switch {
	case len(likeliest) > 1:
		wayOut := "Name the right file or folder."
		if !slices.ContainsFunc(likeliest, func(m match) bool { return m.candidate != likeliest[0].candidate }) {
			wayOut = "Remove the one that is not meant."
		}
		return match{}, refuse("%s has %d possible sources: %s. %s", h.ref, len(likeliest), s.spell(likeliest), wayOut)
	case s.failed != nil && (len(found) == 0 || found[0].doubt(h.ref) > 0):
		return match{}, refuse("%v", errors.Join(s.failed[:min(len(s.failed), 3)]...))
	case len(found) == 0 && h.creates():
		return s.homeForNew(ctx, h.ref)
	case len(found) == 0:
		return match{}, s.notFound(ctx, h.ref)
	}
	m := found[0]
	if source.IsEncrypted(m.object) {
		return match{}, refuse("%v", source.Encrypted(m.String()))
	}
	noteRivals := func(why string, is func(match) bool) {
		if rivals := slices.DeleteFunc(slices.Clone(found[1:]), func(m match) bool { return !is(m) }); len(rivals) > 0 {
			m.notes = append(m.notes, fmt.Sprintf("%s is also in %s, %s. That is left alone.", h.ref, s.spell(rivals), why))
		}
	}
	noteRivals("with no namespace", func(m match) bool { return !m.isBase && !m.isUnlisted })
	noteRivals("which no kustomization lists", func(m match) bool { return m.isUnlisted })
	for _, err := range slices.Concat(s.failed, s.listing.unreadable) {
		m.notes = append(m.notes, "Another source may have it too. "+err.Error())
	}
	return m, nil
}

// spell names sources, and the lines in a file that has the object more than once.
func (s *sources) spell(matches []match) string {
	var names []string
	for _, m := range matches {
		file, isFile := m.Source.(plain.File)
		if !isFile {
			names = append(names, m.String())
			continue
		}
		entries, _ := s.files.Entries(file.Path)
		for _, e := range entries {
			if name := fmt.Sprintf("%s:%d", file.Name, e.Line); object.RefOf(e.Object) == object.RefOf(m.object) && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return text.List(names)
}

// homeForNew returns the source that is to have an object which none has yet.
func (s *sources) homeForNew(ctx context.Context, ref object.Ref) (match, error) {
	dir := s.files.Dir()
	for _, c := range s.rendered {
		if o, isOverlay := c.Source.(*overlay.Overlay); isOverlay && o.Dir == dir {
			return match{candidate: c}, nil
		}
	}
	if len(s.listing.kustomizations)+len(s.listing.charts) > 0 || s.onlyReleases {
		return match{}, refuse("%s is new, so no source has it yet. Name the overlay, or the folder of plain manifests, that is to have it.", ref)
	}
	path := cmp.Or(s.files.Only(), s.files.NewName(dir, ref, ""))
	file := plain.File{Path: path, Name: s.files.Name(path)}
	if at := slices.IndexFunc(s.rendered, func(c *candidate) bool { return c.Source == file }); at >= 0 {
		return match{candidate: s.rendered[at]}, nil
	}
	objects, err := file.Render(ctx, s.files)
	c := &candidate{Rendered: source.Rendered{Source: file, Objects: objects}}
	s.rendered = append(s.rendered, c)
	return match{candidate: c}, err
}

// notFound says what comes nearest to being the object's source.
func (s *sources) notFound(ctx context.Context, ref object.Ref) error {
	if err := cmp.Or(s.lookalike(ref), errors.Join(s.skipped[:min(len(s.skipped), 3)]...)); err != nil {
		return refuse("%v", err)
	}
	said := fmt.Sprintf("Nothing in %s deploys %s", s.files, ref)
	elsewhere := s.matches(ref)
	switch hidden := s.hiddenWith(ctx, ref); {
	case len(elsewhere) == 0 && hidden != "":
		return refuse("%s, but hidden folders are searched only if you name them. Try %s.", said, s.files.Name(hidden))
	case len(elsewhere) == 0 && s.listing.unreadable != nil:
		return refuse("%s. %v", said, s.listing.unreadable[0])
	case len(elsewhere) == 0 && s.files.Only() != "" && len(s.rendered) == 0:
		return refuse("%s. If it has a Helm release's values, name the chart's folder instead, and pass the file with --values.", said)
	case len(elsewhere) == 0 && s.lacksChart:
		return refuse("%s. It comes from a Helm chart: name that with --chart, after a helm pull if need be.", said)
	case len(elsewhere) == 0:
		return refuse("%s.", said)
	}
	namespace := object.RefOf(elsewhere[0].object).Namespace
	return refuse("%s to namespace %s. %s has it in %s; if that is the one, pass --source-namespace %s.", said, ref.Namespace, text.Capital(elsewhere[0].String()), namespace, text.Shell(namespace))
}

// hiddenWith returns a hidden folder that may have the object's source, or "".
func (s *sources) hiddenWith(ctx context.Context, ref object.Ref) string {
	for _, dir := range s.listing.hidden {
		l, _ := list(ctx, s.files, dir) // it is only a hint
		if l.charts != nil || slices.ContainsFunc(l.manifests, func(path string) bool {
			data, _ := s.files.Read(path)
			return mayHave(data, ref)
		}) {
			return dir
		}
	}
	return ""
}

var templateAction = regexp.MustCompile(`\{\{|\{%|\$\{|<%|#@`)

// lookalike returns why a file that seems to have the object cannot be read as a manifest, or nil.
func (s *sources) lookalike(ref object.Ref) error {
	ofKind := regexp.MustCompile(`\bkind['"]?\s*[:=]\s*['"]?` + regexp.QuoteMeta(ref.Kind) + `\b`)
	var unnamed, encrypted error
	for _, path := range s.listing.manifests {
		data, err := s.files.Read(path)
		name, content := s.files.Name(path), string(data)
		documents, fault := s.files.Documents(path)
		isTemplate := isTemplateName(path) || templateAction.MatchString(content)
		asTemplate := fmt.Errorf("%s is a template, which kamend does not edit. If %s comes from it, make the change there, or in the values that fill it.", name, ref)
		switch {
		case err != nil:
			unnamed = cmp.Or(unnamed, fmt.Errorf("Found no source of %s, and cannot read %w", ref, err))
		case strings.HasPrefix(content, "\x00GITCRYPT"), strings.HasPrefix(content, "$ANSIBLE_VAULT"),
			fault == nil && source.IsEncrypted(documents[0].Content) && strings.Contains(content, "kind: ENC["):
			encrypted = cmp.Or(encrypted, fmt.Errorf("Found no source of %s. It may be %s, which is encrypted.", ref, name))
		case !ofKind.MatchString(content):
		case isTemplate && (fault != nil || isTemplateName(path)) && strings.Contains(content, ref.Name):
			return asTemplate
		case fault != nil && strings.Contains(content, ref.Name):
			return fmt.Errorf("%s may be in a file that cannot be read: %w", ref, fault)
		case isTemplate && (fault != nil || templatedName.MatchString(content)):
			unnamed = cmp.Or(unnamed, asTemplate)
		}
	}
	return cmp.Or(unnamed, encrypted)
}

var templatedName = regexp.MustCompile(`(?m)^\s{1,4}name(space)?: .*(\{\{|\$\{)`)
