package manifest

import (
	"bytes"
	"encoding/binary"
	"regexp"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

const bom = "\ufeff"

// markerWithComment starts a document for kubectl, though YAML wants a space in it.
var markerWithComment = regexp.MustCompile(`(?m)^---#`)

// Normalize returns data as Parse reads it: UTF-8 with no byte order mark, and
// every line, the last included, ended by LF. Its errors are of type [*Error].
func Normalize(data []byte) ([]byte, error) {
	data, err := normalize(data)
	if err != nil {
		return nil, err
	}
	return data, nil
}

// ToUTF8 returns data as UTF-8, with its marks and line endings, and the byte
// order if it was UTF-16. Its errors are of type [*Error].
func ToUTF8(name string, data []byte) ([]byte, binary.ByteOrder, error) {
	data, order, err := toUTF8(data)
	if err != nil {
		return nil, nil, err.in(name)
	}
	return data, order, nil
}

func toUTF8(data []byte) ([]byte, binary.ByteOrder, *Error) {
	if len(data) > MaxBytes {
		return nil, nil, tooLarge()
	}
	order := utf16Order(data)
	if order == nil {
		return data, nil, nil
	}
	data, err := fromUTF16(data, order)
	return data, order, err
}

func normalize(data []byte) ([]byte, *Error) {
	data, _, err := toUTF8(data)
	if err != nil {
		return nil, err
	}
	if bytes.Contains(data, []byte("\r")) {
		data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	if bytes.Contains(data, []byte(bom)) {
		data = dropMarks(data)
	}
	if bytes.Contains(data, []byte("---#")) {
		data = markerWithComment.ReplaceAll(data, []byte("--- #"))
	}
	if !utf8.Valid(data) {
		number := 0
		for line := range bytes.Lines(data) {
			if number++; !utf8.Valid(line) {
				break
			}
		}
		return nil, fault(number, "the text is not valid UTF-8; save it as UTF-8")
	}
	if len(data) > 0 && data[len(data)-1] != '\n' {
		data = append(slices.Clip(data), '\n')
	}
	return data, nil
}

// dropMarks removes a byte order mark from the start of any line, as files
// that were joined have one each.
func dropMarks(data []byte) []byte {
	out := make([]byte, 0, len(data))
	for line := range bytes.Lines(data) {
		out = append(out, bytes.TrimLeft(line, bom)...)
	}
	return out
}

// utf16Order tells UTF-16 by its mark, or by the zero half of an ASCII character.
func utf16Order(data []byte) binary.ByteOrder {
	switch {
	case len(data) < 2:
		return nil
	case data[0] == 0xff && data[1] == 0xfe, data[0] != 0 && data[1] == 0:
		return binary.LittleEndian
	case data[0] == 0xfe && data[1] == 0xff, data[0] == 0 && data[1] != 0:
		return binary.BigEndian
	}
	return nil
}

// fromUTF16 refuses broken text, which x/text would silently mend.
func fromUTF16(data []byte, order binary.ByteOrder) ([]byte, *Error) {
	out := make([]byte, 0, len(data)/2)
	for len(data) >= 2 {
		r, size := rune(order.Uint16(data)), 2
		if utf16.IsSurrogate(r) {
			if len(data) < 4 {
				break
			}
			if r, size = utf16.DecodeRune(r, rune(order.Uint16(data[2:]))), 4; r == utf8.RuneError {
				break
			}
		}
		out, data = utf8.AppendRune(out, r), data[size:]
	}
	if len(data) > 0 {
		return nil, fault(piece{out, 1}.lineAt(len(out)), "the text starts as UTF-16 but is not valid; save it as UTF-8")
	}
	return out, nil
}
