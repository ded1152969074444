package splice

import (
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// replace writes g.want in the place of all of n, in the manner of like, if that is not nil.
func (e *editor) replace(n *node, g goal, anchor string, like *node) {
	v := fresh{value: g.want, path: g.path, like: like}
	tag := tagFor(n, g.want)
	if n.noColon {
		if !n.inFlow {
			e.copyTo(e.text.lineEnd(n.lead))
			head, below := e.block(v, n.place, false)
			e.write("\n" + spaces(n.indent) + ":" + head + strings.TrimSuffix("\n"+below, "\n"))
			return
		}
		e.put(n.lead, n.lead, ":")
	}
	if s, ok := g.want.(string); ok && n.Kind == yaml.ScalarNode && !e.json && !e.quoted[s] {
		if body, ok := e.retyped(n, s); ok {
			e.mark(n, anchor, tag)
			e.put(n.body, n.end, body)
			if n.isBlockText() {
				e.endBlock(body)
			}
			return
		}
	}
	inBrackets := n.inFlow || e.json
	onLines := n.isBlockText() || n.isCollection() && !n.isFlow()
	if !inBrackets && (onLines || e.takesLines(v) && !e.keepsEscapes(n, v.value)) {
		e.replaceLines(n, v, marksOf(anchor, tag))
		return
	}
	var body string
	number, isWhole := g.want.(int64)
	switch {
	case isWhole && number > 0 && otherBase.MatchString(n.Value) && n.Kind == yaml.ScalarNode && n.quoteMark() == 0:
		body = inBaseOf(n.Value, number)
	case n.quoteMark() != 0 && size(g.want) == 0:
		body = e.scalar(g.want, n.quoteMark(), n.inFlow)
	case inBrackets:
		body = e.flowAt(n.start, v, g.lined)
	default:
		body = e.oneLine(v)
	}
	if n.body == n.end {
		e.put(n.lead, n.end, marksOf(anchor, tag)+" "+body)
		return
	}
	e.mark(n, anchor, tag)
	e.put(n.body, n.end, body)
}

// otherBase matches an octal number, such as a file's mode, or a hexadecimal one.
var otherBase = regexp.MustCompile(`^(0o?)[0-7]+$|^0x[[:xdigit:]]+$`)

func inBaseOf(old string, number int64) string {
	if prefix := otherBase.FindStringSubmatch(old)[1]; prefix != "" {
		return prefix + strconv.FormatInt(number, 8)
	}
	return "0x" + strconv.FormatInt(number, 16)
}

// keepsEscapes reports whether n writes its line breaks as \n, so that v should too.
func (e *editor) keepsEscapes(n *node, v any) bool {
	return size(v) == 0 && n.quoteMark() == '"' && strings.Contains(n.Value, "\n")
}

func (e *editor) oneLine(v fresh) string {
	head, _ := e.block(v, place{}, false)
	return head[1:]
}

// flowAt returns v between brackets, for the line that holds at.
func (e *editor) flowAt(at int, v fresh, lined bool) string {
	if !lined {
		return e.flow(v, "", false)
	}
	return e.flow(v, e.text.margin(at), true)
}

// replaceLines replaces n where it or its replacement has lines of its own. The
// comment on the line of the key or dash stays there, and the other comments
// that are not inside an entry follow the new value.
func (e *editor) replaceLines(n *node, v fresh, marks string) {
	head, below := e.block(v, n.place, marks != "")
	comment, others := e.commentsAround(n)
	line := marks + head + comment
	if n.indent < 0 {
		// A document has no key: it starts its line, or follows the ---.
		line = strings.TrimLeft(line, " ")
		switch {
		case e.text.startsLine(n.lead) && line == "":
			e.put(e.text.lineStart(n.lead), e.text.nextLine(n.end), below+others)
			return
		case line == "":
			e.put(e.text.lineStart(n.lead)+len("---"), e.text.nextLine(n.end), "\n"+below+others)
			return
		}
	}
	e.put(n.lead, e.text.nextLine(n.end), line+"\n"+below+others)
}

// commentsAround returns the comment that goes on the first line of a value that
// replaces n, with the spaces before it, and the lines that go after the value.
func (e *editor) commentsAround(n *node) (first, others string) {
	var comments []string
	for at := n.lead; at < e.text.lineStart(n.body); at = e.text.nextLine(at) {
		line := e.text.rest(at)
		i := strings.IndexByte(line, '#')
		switch {
		case at > n.lead && (e.text.isComment(at) || e.text.isBlank(at)):
			others += line + "\n"
		case i >= 0:
			comments = append(comments, line[len(strings.TrimRight(line[:i], " \t")):])
		}
	}
	switch {
	case n.isBlockText():
		line := e.text.rest(n.body)
		comments = append(comments, line[len(readHeader(line).String()):])
	case n.isCollection() && !n.isFlow():
		for i, en := range n.entries[1:] {
			others += string(e.text[e.text.nextLine(n.entries[i].value.end):e.text.lineStart(en.start)])
		}
	default:
		comments = append(comments, e.text.rest(n.end))
	}
	for _, comment := range comments {
		if strings.TrimSpace(comment) != "" {
			first += comment
		}
	}
	return first, others
}
