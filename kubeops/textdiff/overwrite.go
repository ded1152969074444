package textdiff

import (
	"slices"
	"strings"
	"unicode"
)

// oneForOne reports whether each line of after surely stands for the line of before
// at its position. Places is what staying says of before, and after starts at start.
func oneForOne(before, after []string, places []int, start int) bool {
	if len(before) != len(after) {
		return false
	}
	for i := range before {
		if before[i] == after[i] && places[i] != start+i || before[i] != after[i] && places[i] >= 0 {
			return false
		}
	}
	return !shifted(before, after)
}

// shifted reports whether a setting of before is at another position in after, which is as long.
func shifted(before, after []string) bool {
	was := map[string]bool{}
	for _, line := range before {
		was[settingOf(line)] = true
	}
	for i, line := range after {
		if name := settingOf(line); was[name] && name != settingOf(before[i]) {
			return true
		}
	}
	return false
}

// settingOf returns the first word of a line, which in a config file is what it sets.
func settingOf(line string) string {
	line = strings.TrimSpace(line)
	if end := strings.IndexFunc(line, func(r rune) bool { return r == '=' || r == ':' || unicode.IsSpace(r) }); end > 0 {
		return line[:end]
	}
	return line
}

// overwrite lays my change on their version of some disputed lines. It writes
// only lines that I wrote, and keeps what they made of those that I left alone.
func overwrite(base, mine, theirs []string) []string {
	myEdits, theirEdits := edits(base, mine), lineEdits(base, theirs)
	laid := layOver(base, mine, theirs, myEdits, theirEdits, encloses)
	if slices.Equal(laid, theirs) {
		// A line that I removed may live on in a larger change of theirs.
		laid = layOver(base, mine, theirs, myEdits, theirEdits, func(my, their Span) bool {
			return encloses(my, their) || my.Start < their.End && their.Start < my.End
		})
	}
	for i := range len(laid) - 1 {
		if !strings.HasSuffix(laid[i], "\n") {
			laid[i] += "\n" // it was the last line of its own text
		}
	}
	return laid
}

// encloses reports whether their edit is wholly about the lines of mine. An insertion beside those is not.
func encloses(my, their Span) bool {
	if their.Start == their.End {
		return my == their || my.Start < their.Start && their.End < my.End
	}
	return my.Start <= their.Start && their.End <= my.End
}

// layOver makes the edits of both sides in base, less those of theirs that one of mine displaces.
func layOver(base, mine, theirs []string, myEdits, theirEdits []edit, displaces func(my, their Span) bool) (out []string) {
	gone, written := make([]bool, len(base)+1), make([][]string, len(base)+1)
	write := func(e edit, lines []string) {
		written[e.old.Start] = append(written[e.old.Start], lines...)
		for i := e.old.Start; i < e.old.End; i++ {
			gone[i] = true
		}
	}
	var kept []edit
	near := myEdits
	for _, their := range theirEdits {
		for len(near) > 0 && near[0].old.End < their.old.Start {
			near = near[1:]
		}
		lines := theirs[their.new.Start:their.new.End]
		for i := 0; i < len(near) && near[i].old.Start <= their.old.End; i++ {
			if displaces(near[i].old, their.old) {
				lines = nil
			}
		}
		switch {
		case lines == nil:
			write(their, nil)
		case their.old.Start == their.old.End:
			write(their, lines) // an insertion goes before the line that it stood before
		default:
			kept = append(kept, their)
		}
	}
	for _, my := range myEdits {
		write(my, mine[my.new.Start:my.new.End])
	}
	for _, their := range kept {
		write(their, theirs[their.new.Start:their.new.End])
	}
	for i, lines := range written {
		out = append(out, lines...)
		if i < len(base) && !gone[i] {
			out = append(out, base[i])
		}
	}
	return out
}

// lineEdits is edits, each cut as small as the positions or the settings of its lines allow.
func lineEdits(before, after []string) (out []edit) {
	settings := func(lines []string) (names []string) {
		for _, line := range lines {
			names = append(names, settingOf(line))
		}
		return names
	}
	for _, e := range edits(before, after) {
		old, now := before[e.old.Start:e.old.End], after[e.new.Start:e.new.End]
		inPlace := len(old) == len(now) && !shifted(old, now)
		next := match{e.old.Start, e.new.Start}
		reach := func(x, y int) {
			if x > next.x || y > next.y {
				out = append(out, edit{Span{next.x, x}, Span{next.y, y}})
			}
			next = match{x, y}
		}
		for i, place := range staying(settings(old), settings(now)) {
			if inPlace {
				place = i
			}
			if place >= 0 {
				reach(e.old.Start+i, e.new.Start+place)
				reach(next.x+1, next.y+1)
			}
		}
		reach(e.old.End, e.new.End)
	}
	return out
}
