package splice

import "strings"

// filled returns the text with content in a document that had none.
func (f *file) filled(document int, content any, p printer) string {
	source := f.sources[document]
	at := source.Start
	for at < source.End && !f.text.isMarker(at, "...") {
		at = f.text.nextLine(at)
	}
	return string(f.text[:at]) + p.document(content, true) + string(f.text[at:])
}

// appended returns the text with one more document, written like the last.
func (f *file) appended(content any) string {
	last := len(f.sources) - 1
	p := printer{style: f.styleOf(last)}
	root := f.roots[last]
	marker := "---\n"
	if p.json && f.sources[last].Start == 0 && strings.TrimSpace(string(f.text[root.end:])) == "" && !f.text.has(0, "---") {
		marker = ""
	}
	return string(f.text) + marker + p.document(content, len(root.entries) == 0 || f.text.spansLines(root.body, root.end))
}

// without returns the text less a document and its comments. A heading of the
// file stays, and so do the comments directly above the next document's marker.
func (f *file) without(document int) string {
	source, root, t := f.sources[document], f.roots[document], f.text
	if f.sharesPiece(document, document-1) || f.sharesPiece(document, document+1) {
		from, to := root.start, t.skipSpaces(root.end)
		if t.startsLine(from) && t.has(to, "\n") {
			from, to = t.lineStart(from), to+1
		}
		return string(t[:from] + t[to:])
	}
	from, to := source.Start, source.End
	marked := t.isMarker(from, "---")
	if from > 0 && t.has(t.lineStart(from-1), "%") {
		from = t.lineStart(from - 1)
	}
	if root == nil {
		return string(t[:from] + t[to:])
	}
	if !marked {
		from = t.commentsAbove(t.lineStart(root.start), from)
	}
	if end := t.nextLine(root.end); t.isMarker(to, "---") {
		for to > end && t.has(t.lineStart(to-1), "#") {
			to = t.lineStart(to - 1)
		}
	}
	// A file that did not start with a marker does not come to.
	if !marked && t.has(to, "---\n") && f.roots[document+1] != nil {
		to += len("---\n")
	}
	return string(t[:from] + t[to:])
}
