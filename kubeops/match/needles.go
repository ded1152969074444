package match

import (
	"bytes"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// MayBeIn reports whether a value in this JSON may hold the pattern. It is much
// cheaper than decoding, and never wrongly says no. It cannot see into base64.
func (p *Pattern) MayBeIn(json []byte) bool {
	return p.needles == nil || slices.ContainsFunc(p.needles, func(needle []byte) bool { return bytes.Contains(json, needle) })
}

// needlesOf returns texts of which every match holds at least one, spelled as in
// JSON. It returns nil if it knows of none.
func needlesOf(re *syntax.Regexp) (needles [][]byte) {
	switch re.Op {
	case syntax.OpLiteral:
		for run := range strings.FieldsFuncSeq(string(re.Rune), func(r rune) bool {
			return mayBeEscaped(r) || re.Flags&syntax.FoldCase != 0 && unicode.IsLetter(r)
		}) {
			needles = rarer(needles, [][]byte{[]byte(run)})
		}
	case syntax.OpCapture, syntax.OpPlus:
		return needlesOf(re.Sub[0])
	case syntax.OpRepeat:
		if re.Min > 0 {
			return needlesOf(re.Sub[0])
		}
	case syntax.OpConcat:
		for _, part := range re.Sub {
			needles = rarer(needles, needlesOf(part))
		}
	case syntax.OpAlternate:
		for _, choice := range re.Sub {
			own := needlesOf(choice)
			if own == nil {
				return nil
			}
			needles = append(needles, own...)
		}
	}
	return needles
}

// mayBeEscaped is true of all that some encoder of JSON spells with a backslash.
func mayBeEscaped(r rune) bool {
	return r < ' ' || r > '~' || strings.ContainsRune("\"\\/<>&'=+`", r)
}

// rarer returns the needles whose shortest is the longer.
func rarer(a, b [][]byte) [][]byte {
	shortest := func(needles [][]byte) int {
		if needles == nil {
			return 0
		}
		return len(slices.MinFunc(needles, func(x, y []byte) int { return len(x) - len(y) }))
	}
	if shortest(b) > shortest(a) {
		return b
	}
	return a
}
