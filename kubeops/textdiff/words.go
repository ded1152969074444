package textdiff

import (
	"slices"
	"strings"
	"unicode"
)

const (
	// alike is the least resemblance at which two lines are one line, changed.
	alike = 0.5
	// pairingWork is about how many bytes pairing one run of changes compares.
	pairingWork = 256 << 10
)

// markWords pairs lines that resemble each other, in order, and sets Changed on them.
func markWords(removed, added []Line) {
	if len(removed) == 0 || len(added) == 0 {
		return
	}
	olds, oldBytes := profiles(removed)
	news, newBytes := profiles(added)
	window := max(3, pairingWork/(oldBytes+newBytes))
	next := 0
	for i, old := range olds {
		j, score := old.closest(news[next:min(next+window, len(news))])
		if score < alike {
			continue
		}
		j += next
		if _, later := news[j].closest(olds[i+1 : min(i+window, len(olds))]); later > score {
			continue
		}
		if old.respaced(news[j]) {
			removed[i].Changed, added[j].Changed = changedBlanks(removed[i].Text, added[j].Text)
		} else {
			removed[i].Changed, added[j].Changed = changedWords(old.words, news[j].words)
		}
		next = j + 1
	}
}

func changedWords(a, b []string) (inA, inB []Span) {
	for _, e := range edits(a, b) {
		inA, inB = append(inA, e.old), append(inB, e.new)
	}
	return byteSpans(a, inA), byteSpans(b, inB)
}

// changedBlanks returns the runs of white space that differ between two lines
// which have all else in common.
func changedBlanks(a, b string) (inA, inB []Span) {
	inA, inB = []Span{}, []Span{}
	for i, j := 0, 0; i < len(a) || j < len(b); {
		x, y := len(a)-len(strings.TrimLeftFunc(a[i:], isInvisible)), len(b)-len(strings.TrimLeftFunc(b[j:], isInvisible))
		differ := a[i:x] != b[j:y]
		if differ && x > i {
			inA = append(inA, Span{i, x})
		}
		if differ && y > j {
			inB = append(inB, Span{j, y})
		}
		i, j = min(x+1, len(a)), min(y+1, len(b))
	}
	return inA, inB
}

// profile is a line made ready for comparing.
type profile struct {
	words []string
	// sorted are the words that are not blank, and size is their length.
	sorted []string
	size   int
	// key is the YAML key that the line starts with, if any.
	key string
}

func profiles(lines []Line) (out []profile, bytes int) {
	out = make([]profile, len(lines))
	for i, l := range lines {
		p := profile{words: split(l.Text)}
		p.sorted = slices.DeleteFunc(slices.Clone(p.words), isBlank)
		slices.Sort(p.sorted)
		for _, w := range p.sorted {
			p.size += len(w)
		}
		if key, _, ok := strings.Cut(l.Text, ": "); ok {
			p.key = key
		}
		out[i], bytes = p, bytes+len(l.Text)+1
	}
	return out, bytes
}

// closest returns the first of the lines that most resemble p.
func (p profile) closest(others []profile) (index int, score float64) {
	for i, other := range others {
		if s := p.resemblance(other); s > score {
			index, score = i, s
		}
	}
	return index, score
}

// resemblance is the share of both lines that is in common words. Having the
// same key is enough by itself.
func (p profile) resemblance(q profile) float64 {
	if p.respaced(q) {
		return 1 + alike
	}
	shared := 0
	for a, b := p.sorted, q.sorted; len(a) > 0 && len(b) > 0; {
		switch strings.Compare(a[0], b[0]) {
		case 0:
			shared += 2 * len(a[0])
			a, b = a[1:], b[1:]
		case -1:
			a = a[1:]
		default:
			b = b[1:]
		}
	}
	score := float64(shared) / float64(p.size+q.size)
	if p.key != "" && p.key == q.key {
		score += alike
	}
	return score
}

// respaced reports whether two lines differ in white space alone. They need
// not share a word: "ab", "a b".
func (p profile) respaced(q profile) bool {
	return p.size == q.size && unspaced(p.words) == unspaced(q.words)
}

func unspaced(words []string) string {
	var b strings.Builder
	for _, w := range words {
		if !isBlank(w) {
			b.WriteString(w)
		}
	}
	return b.String()
}

// split cuts s into words, runs of white space, and single other characters.
func split(s string) []string {
	const other, word, blank = 0, 1, 2
	var words []string
	start, previous := 0, other
	for i, r := range s {
		class := other
		switch {
		case unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || r == '_':
			class = word
		case isInvisible(r):
			class = blank
		}
		if i > 0 && (class != previous || class == other) {
			words, start = append(words, s[start:i]), i
		}
		previous = class
	}
	if s != "" {
		words = append(words, s[start:])
	}
	return words
}

func isInvisible(r rune) bool {
	return unicode.IsSpace(r) || r > unicode.MaxASCII && unicode.Is(unicode.Cf, r)
}

func isBlank(s string) bool { return strings.TrimLeftFunc(s, isInvisible) == "" }

// byteSpans turns ranges of words into ranges of bytes. It joins changed words
// that only one byte keeps apart, as in a version number.
func byteSpans(words []string, ranges []Span) []Span {
	spans := []Span{}
	offset, done, joinable := 0, 0, false
	advance := func(to int) int {
		for ; done < to; done++ {
			offset += len(words[done])
		}
		return offset
	}
	for _, r := range ranges {
		if r.Start == r.End {
			continue
		}
		s := Span{advance(r.Start), advance(r.End)}
		visible := r.End-r.Start > 1 || !isBlank(words[r.Start])
		if last := len(spans) - 1; joinable && visible && s.Start-spans[last].End <= 1 {
			spans[last].End = s.End
		} else {
			spans = append(spans, s)
		}
		joinable = visible
	}
	return spans
}
