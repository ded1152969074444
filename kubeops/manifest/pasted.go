package manifest

import "bytes"

// explainPasted names the cause of a syntax error where that is something which
// came along from a web page or a chat, on the line at fault or on the first.
func explainPasted(p piece, err *Error) *Error {
	number, first := p.line, p.body().line
	for line := range bytes.Lines(p.text) {
		words := bytes.TrimLeft(line, " -")
		switch {
		case number != err.Line && number != first:
		case bytes.HasPrefix(line, []byte("```")):
			return fault(number, "this is a Markdown code fence; delete it and its partner")
		case bytes.HasPrefix(words, []byte("//")):
			return fault(number, "neither YAML nor JSON has // comments; delete it, or use # in YAML")
		case number == err.Line && (bytes.HasPrefix(words, []byte("\u00a0")) || bytes.Contains(line, []byte(":\u00a0"))):
			return fault(number, "this line has a no-break space, as copied from a web page; type a plain space in its place")
		}
		number++
	}
	return err
}
