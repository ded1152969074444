package textdiff

// Hunks returns the half-open ranges of lines that hold a change and context
// lines around it. Ranges that would touch are joined.
func Hunks(lines []Line, context int) [][2]int {
	context = min(max(context, 0), len(lines))
	var hunks [][2]int
	for i, l := range lines {
		if l.Op == Same {
			continue
		}
		start, end := max(i-context, 0), min(i+context+1, len(lines))
		if last := len(hunks) - 1; last >= 0 && start <= hunks[last][1] {
			hunks[last][1] = end
		} else {
			hunks = append(hunks, [2]int{start, end})
		}
	}
	return hunks
}

// Pairs lays lines out side by side. A row holds the indexes of its left and
// right line, or -1 for a gap. Lines that resemble each other share a row.
func Pairs(lines []Line) [][2]int {
	rows := make([][2]int, 0, len(lines))
	for i := 0; i < len(lines); {
		if lines[i].Op == Same {
			rows, i = append(rows, [2]int{i, i}), i+1
			continue
		}
		middle := runEnd(lines, i, Removed)
		end := runEnd(lines, middle, Added)
		for left, right := i, middle; left < middle || right < end; {
			// A line with a counterpart waits for it.
			takeLeft := left < middle && (lines[left].Changed == nil || right == end || lines[right].Changed != nil)
			takeRight := right < end && (lines[right].Changed == nil || left == middle || lines[left].Changed != nil)
			row := [2]int{-1, -1}
			if takeLeft {
				row[0], left = left, left+1
			}
			if takeRight {
				row[1], right = right, right+1
			}
			rows = append(rows, row)
		}
		i = end
	}
	return rows
}

func runEnd(lines []Line, i int, op Op) int {
	for i < len(lines) && lines[i].Op == op {
		i++
	}
	return i
}
