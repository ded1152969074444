package views

import (
	"strings"

	"github.com/kamend/kamend/keymap"
)

// Help returns the lines of the help page.
func Help(sections []keymap.Section) []Line {
	width := 0
	for _, s := range sections {
		for _, e := range s.Entries {
			width = max(width, cells(strings.Join(e.Keys, " ")))
		}
	}
	var lines []Line
	for i, s := range sections {
		if i > 0 {
			lines = append(lines, nil)
		}
		lines = append(lines, Text(Bold, " "+s.Title))
		for _, e := range s.Entries {
			if len(e.Keys) > 0 {
				lines = append(lines, Join(Indent(3), Text(Accent|Bold, strings.Join(e.Keys, " ")).Fit(width+2)).Add(Plain, e.Help))
			}
		}
	}
	return lines
}
