package push

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/secret"
)

func failure(kind finding.Kind, source finding.Source, at object.Path, message string) finding.Finding {
	return finding.Finding{Kind: kind, Severity: finding.Error, Source: source, Path: at, Message: message}
}

func warning(kind finding.Kind, source finding.Source, at object.Path, message string) finding.Finding {
	return finding.Finding{Kind: kind, Severity: finding.Warning, Source: source, Path: at, Message: message}
}

func note(kind finding.Kind, source finding.Source, at object.Path, message string) finding.Finding {
	return finding.Finding{Kind: kind, Severity: finding.Note, Source: source, Path: at, Message: message}
}

// SyntaxFinding is the finding for a document that cannot be read.
func SyntaxFinding(err *manifest.Error) finding.Finding {
	f := failure(finding.Syntax, finding.Schema, nil, sentence(err.Message))
	f.Line = err.Line
	return f
}

// quote makes the server's words fit to show: without the object that they may
// echo, and without a Secret's values. All of its text passes through here.
func (t *Trial) quote(words string) string {
	if t.Plan.Ref.Type() == "Secret" {
		words = echoedShape.ReplaceAllString(words, "")
	}
	return secret.Scrub(echoedObject.ReplaceAllString(words, ""), t.Plan.Live, t.desired, t.Plan.typed)
}

// explain puts an error of the client in a sentence.
func (t *Trial) explain(err error) string {
	if isStatus(err) {
		return sentence(t.quote(t.Plan.client().Explain(err)))
	}
	return sentence(t.Plan.client().Explain(err))
}

func (t *Trial) serverWarnings(reply cluster.Reply) (findings []finding.Finding) {
	for _, w := range reply.Warnings {
		w = t.quote(w)
		f := warning(finding.ServerWarning, finding.Server, nil, headline(w))
		if field, _, ok := strings.Cut(w, ": "); ok && strings.Contains(field, ".") && !strings.Contains(field, " ") {
			f.Path, _ = object.ParsePath(field) // a warning need not start with a path
		}
		f.Detail = w
		findings = append(findings, f)
	}
	return findings
}

// sentence ends s with a full stop, and capitalises a first word that is plain
// English rather than a name.
func sentence(s string) string {
	word, _, _ := strings.Cut(s, " ")
	if r, size := utf8.DecodeRuneInString(s); s != "" && !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLower(r) }) {
		s = string(unicode.ToUpper(r)) + s[size:]
	}
	if strings.HasSuffix(s, ".") || strings.HasSuffix(s, "?") {
		return s
	}
	return s + "."
}

// reason is an error finding in the few words that a picker has room for.
func reason(f finding.Finding) string {
	first, _, _ := strings.Cut(f.Message, ". ")
	first = strings.TrimSuffix(first, ".")
	switch {
	case f.Path == nil:
		return first
	case f.Kind == finding.Immutable:
		return f.Path.String() + " is immutable"
	case f.Kind == finding.Conflict:
		return strings.Replace(first, "this field", f.Path.String(), 1)
	}
	return f.Path.String() + ": " + first
}

// place gives findings the paths and lines of the buffer, and drops repeats.
func (t *Trial) place(findings []finding.Finding) []finding.Finding {
	seen := map[string]bool{}
	var placed []finding.Finding
	for _, f := range findings {
		if f.Path != nil && f.Line == 0 {
			f.Path, f.Line = t.locate(f.Path)
		}
		if id := fmt.Sprint(f.Kind, f.Path, f.Message); !seen[id] {
			seen[id], placed = true, append(placed, f)
		}
	}
	return placed
}

// locate turns a path into desired into the buffer's path and line. What the
// buffer lacks has the line of its parent.
func (t *Trial) locate(path object.Path) (object.Path, int) {
	p := t.Plan
	path = t.spelled(path)
	if p.typed == nil {
		return path, 0
	}
	inBuffer := path
	if slices.ContainsFunc(t.ops, func(op change.Op) bool { return op.Removed && op.Path.String() == path.String() }) {
		inBuffer = path[:len(path)-1]
	}
	at := change.Translate(inBuffer, t.desired, p.typed, p.schema)
	return append(slices.Clip(at), path[len(at):]...), p.Intent.source.Line(at)
}

// spelled returns path as the user sees it: a Secret's text is under stringData.
func (t *Trial) spelled(path object.Path) object.Path {
	p := t.Plan
	if p.Ref.Type() != "Secret" || len(path) != 2 || !secret.Holds(path) {
		return path
	}
	for _, o := range []object.Object{p.typed, secret.Decode(t.desired), secret.Decode(p.Live)} {
		for _, field := range []string{secret.StringData, secret.Data} {
			if at := object.Fields(field, path[1].Field); object.Has(o, at) {
				return at
			}
		}
	}
	return path
}

// stored undoes spelled.
func (t *Trial) stored(path object.Path) object.Path {
	if t.Plan.Ref.Type() == "Secret" && secret.Holds(path) {
		return append(object.Fields(secret.Data), path[1:]...)
	}
	return path
}

// brief spells a value for use within a sentence.
func (t *Trial) brief(path object.Path, v any) string {
	const longest = 60
	s, isText := v.(string)
	switch v.(type) {
	case object.Object, []any:
		return "another value"
	}
	switch {
	case t.Plan.Ref.Type() == "Secret" && secret.Holds(path), len(s) > longest:
		return "another value"
	case isText:
		return fmt.Sprintf("%q", s)
	}
	return fmt.Sprint(v)
}
