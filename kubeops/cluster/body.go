package cluster

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// encodeBody returns v as JSON that means the same when it is read as YAML,
// which is how the server reads an apply patch. It does not escape HTML: that
// makes each "<" six bytes, and a request may hold only 3 MB.
func encodeBody(v any) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return nil, err
	}
	encoded := bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
	if !bytes.ContainsFunc(encoded, needsYAMLEscape) {
		return encoded, nil
	}
	escaped := make([]byte, 0, len(encoded))
	for _, r := range string(encoded) {
		if needsYAMLEscape(r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		} else {
			escaped = append(escaped, string(r)...)
		}
	}
	return escaped, nil
}

// needsYAMLEscape reports whether JSON allows r bare and YAML does not. YAML
// refuses most of these, and folds U+0085 into a space as a line break.
func needsYAMLEscape(r rune) bool {
	return r >= 0x7f && r <= 0x9f || r == 0xfeff || r == 0xfffe || r == 0xffff
}
