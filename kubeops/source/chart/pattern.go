package chart

import (
	"regexp"
	"strings"
)

// A marker stands in for a value, so that it can be found in the output. Its digits
// tell it from the others, and are few enough that Helm prints them with no exponent.
const (
	firstMarker = 731_000
	markerFence = "zq"
)

// markerText also takes in how Go prints the sample of a list, where a template expects text.
var markerText = regexp.MustCompile(`(?i)map\[name:zq(\d{6})zq value:zq\d{6}zq\]|zq(\d{6})zq|([789]\d{5})`)

// pattern is text with holes: literals[0], holes[0], literals[1] and so on.
type pattern struct {
	literals []string
	holes    []*marker
}

// patternOf finds the given markers in s, by their digits.
func patternOf(s string, markers map[string]*marker) (p pattern) {
	end := 0
	for _, at := range markerText.FindAllStringIndex(s, -1) {
		digits := strings.Join(markerText.FindStringSubmatch(s[at[0]:at[1]])[1:], "")
		if m := markers[digits]; m != nil {
			p.literals, p.holes, end = append(p.literals, s[end:at[0]]), append(p.holes, m), at[1]
		}
	}
	p.literals = append(p.literals, s[end:])
	return p
}

func (p pattern) isWhole() bool { return len(p.holes) == 1 && p.literals[0]+p.literals[1] == "" }

// around returns the text before and after one hole, with the others as they were.
func (p pattern) around(hole int) (before, after string) {
	var s strings.Builder
	for i, m := range p.holes {
		s.WriteString(p.literals[i])
		if i == hole {
			before = s.String()
			s.Reset()
		} else {
			s.WriteString(m.was)
		}
	}
	return before, s.String() + p.literals[len(p.holes)]
}

// match returns what the holes must hold to spell s. Of several ways it
// takes the one that leaves most as they were, and the rest most alike.
func (p pattern) match(s string) (best map[*marker]string, ok bool) {
	rest, ok := strings.CutPrefix(s, p.literals[0])
	if !ok {
		return nil, false
	}
	least, steps := -1, 100_000
	held := make([]string, len(p.holes))
	var fill func(hole, cost int, rest string)
	fill = func(hole, cost int, rest string) {
		if steps--; steps < 0 || least >= 0 && cost >= least {
			return
		}
		if hole == len(p.holes) {
			if rest == "" {
				least, best = cost, map[*marker]string{}
				for i, m := range p.holes {
					best[m] = held[i]
				}
			}
			return
		}
		next := p.literals[hole+1]
		for n := range len(rest) + 1 {
			// In an image's name the first slash ends the registry, and the last colon starts the tag.
			end := len(rest) - n
			if strings.HasPrefix(next, "/") {
				end = n
			}
			if after, fits := strings.CutPrefix(rest[end:], next); fits {
				held[hole] = rest[:end]
				fill(hole+1, cost+unlikeness(p.holes[hole].was, held[hole]), after)
			}
		}
	}
	fill(0, 0, rest)
	return best, least >= 0
}

func unlikeness(was, is string) int {
	if was == is {
		return 0
	}
	cost := 2
	for _, mark := range []string{"/", ":", "@", "=", " ", ","} {
		if strings.Contains(was, mark) != strings.Contains(is, mark) {
			cost++
		}
	}
	if is == "" {
		cost += 4
	}
	return cost
}
