package main

import (
	"fmt"
	"html"
	"image/color"
	"slices"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
)

// Sizes in pixels.
const (
	fontSize              = 15
	cellWidth, cellHeight = 9, 20
	baseline              = 15
	padding, titleBar     = 18, 38
)

const (
	background = "#14171f"
	foreground = "#dfe3ea"
	barColour  = "#222633"
	fonts      = "ui-monospace, SFMono-Regular, Menlo, Consolas, 'DejaVu Sans Mono', 'Liberation Mono', monospace"
)

// shapes are the characters that must meet their neighbours, which few fonts
// manage. Each is x, y, width and height within a cell.
var shapes = map[string][4]int{
	"─": {0, cellHeight / 2, cellWidth, 1},
	"│": {cellWidth / 2, 0, 1, cellHeight},
	"▌": {0, 0, cellWidth / 2, cellHeight},
}

// draw returns a window that holds the cells.
func draw(title string, rows [][]uv.Cell) string {
	width, height := len(rows[0])*cellWidth+2*padding, len(rows)*cellHeight+2*padding+titleBar
	var b strings.Builder
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="%s" font-size="%d" role="img">
<title>%s</title>
<rect width="%[1]d" height="%[2]d" rx="10" fill="%[6]s"/>
<path d="M0 %[7]dV10A10 10 0 0 1 10 0H%[8]dA10 10 0 0 1 %[1]d 10V%[7]dZ" fill="%[9]s"/>
<text x="%[10]d" y="24" text-anchor="middle" font-size="13" fill="#9aa3b5">%[5]s</text>
`, width, height, fonts, fontSize, html.EscapeString(title), background, titleBar, width-10, barColour, width/2)
	for i, colour := range []string{"#f0655c", "#f2bd4b", "#5fc45a"} {
		fmt.Fprintf(&b, `<circle cx="%d" cy="%d" r="6" fill="%s"/>`+"\n", padding+6+20*i, titleBar/2, colour)
	}
	fmt.Fprintf(&b, `<g transform="translate(%d %d)">`+"\n", padding, titleBar+padding)
	for y, row := range rows {
		runs := split(row)
		// Backgrounds go first, or one would cover the edge of the run before it.
		for _, r := range runs {
			if _, fill := r.colours(); fill != background {
				b.WriteString(rectangle(r.column*cellWidth, y*cellHeight, r.width*cellWidth, cellHeight, fill))
			}
		}
		for _, r := range runs {
			b.WriteString(r.ink(y * cellHeight))
		}
	}
	return b.String() + "</g>\n</svg>\n"
}

// A stretch is cells of one style that are placed as one: a word, blanks, a
// rule, or a single symbol, which a font may lack and borrow at another width.
type stretch struct {
	column, width int
	text          string
	style         uv.Style
}

func split(row []uv.Cell) (runs []stretch) {
	isWord := func(s string) bool { return len(s) == 1 && s != " " }
	for x, cell := range row {
		if cell.Width == 0 {
			continue
		}
		if len(runs) > 0 {
			last, before := &runs[len(runs)-1], row[x-1].Content
			repeats := before == cell.Content && slices.Contains([]string{" ", "─"}, before)
			if last.style.Equal(&cell.Style) && (repeats || isWord(before) && isWord(cell.Content)) {
				last.text, last.width = last.text+cell.Content, last.width+cell.Width
				continue
			}
		}
		runs = append(runs, stretch{x, cell.Width, cell.Content, cell.Style})
	}
	return runs
}

func (r stretch) colours() (ink, fill string) {
	ink, fill = hex(r.style.Fg, foreground), hex(r.style.Bg, background)
	if r.style.Attrs&uv.AttrReverse != 0 {
		return fill, ink
	}
	return ink, fill
}

func (r stretch) ink(top int) string {
	ink, _ := r.colours()
	left, width := r.column*cellWidth, r.width*cellWidth
	var underline string
	if r.style.Underline != 0 {
		underline = rectangle(left, top+baseline+2, width, 1, ink)
	}
	if strings.TrimSpace(r.text) == "" {
		return underline
	}
	if s, ok := shapes[string([]rune(r.text)[0])]; ok {
		return rectangle(left+s[0], top+s[1], s[2]*r.width, s[3], ink)
	}
	attributes := fmt.Sprintf(`x="%d" textLength="%d"`, left, width)
	if len([]rune(r.text)) == 1 {
		attributes = fmt.Sprintf(`x="%g" text-anchor="middle"`, float64(left)+float64(width)/2)
	}
	if r.style.Attrs&uv.AttrBold != 0 {
		attributes += ` font-weight="bold"`
	}
	if r.style.Attrs&uv.AttrFaint != 0 {
		attributes += ` opacity=".6"`
	}
	return fmt.Sprintf(`<text %s y="%d" fill="%s">%s</text>`+"\n", attributes, top+baseline, ink, html.EscapeString(r.text)) + underline
}

func rectangle(x, y, width, height int, fill string) string {
	return fmt.Sprintf(`<rect x="%d" y="%d" width="%d" height="%d" fill="%s" shape-rendering="crispEdges"/>`+"\n", x, y, width, height, fill)
}

func hex(c color.Color, unset string) string {
	if c == nil {
		return unset
	}
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}
