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

// frameSeconds is how long each frame stays.
const frameSeconds = 5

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

// A frame is a screen, and what the title bar says of it.
type frame struct {
	caption string
	rows    [][]uv.Cell
}

// draw returns a window that shows the frames in turn. Where nothing is
// animated, it shows the first.
func draw(title string, frames []frame) string {
	rows := frames[0].rows
	width, height := len(rows[0])*cellWidth+2*padding, len(rows)*cellHeight+2*padding+titleBar
	var b strings.Builder
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="%s" font-size="%d" role="img">
<title>%s</title>
<rect width="%[1]d" height="%[2]d" rx="10" fill="%[6]s"/>
<path d="M0 %[7]dV10A10 10 0 0 1 10 0H%[8]dA10 10 0 0 1 %[1]d 10V%[7]dZ" fill="%[9]s"/>
`, width, height, fonts, fontSize, html.EscapeString(title), background, titleBar, width-10, barColour)
	fmt.Fprintf(&b, `<style>
@keyframes turn { 0%% { opacity: 1 } %.3f%%, 100%% { opacity: 0 } }
@media (prefers-reduced-motion: no-preference) { g { animation: turn %ds step-end infinite } }
</style>
`, 100/float64(len(frames)), frameSeconds*len(frames))
	for i, colour := range []string{"#f0655c", "#f2bd4b", "#5fc45a"} {
		fmt.Fprintf(&b, `<circle cx="%d" cy="%d" r="6" fill="%s"/>`+"\n", padding+6+20*i, titleBar/2, colour)
	}
	for i, f := range frames {
		opacity := 0
		if i == 0 {
			opacity = 1
		}
		fmt.Fprintf(&b, `<g transform="translate(%d %d)" fill="%s" opacity="%d" style="animation-delay: %ds">
<text x="%d" y="%d" text-anchor="middle">%d/%d · %s</text>
%s</g>
`, padding, titleBar+padding, foreground, opacity, i*frameSeconds,
			width/2-padding, 24-titleBar-padding, i+1, len(frames), html.EscapeString(f.caption), drawCells(f.rows))
	}
	return b.String() + "</svg>\n"
}

func drawCells(rows [][]uv.Cell) string {
	var b strings.Builder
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
	return b.String()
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
	if ink != foreground {
		attributes += fmt.Sprintf(` fill="%s"`, ink)
	}
	return fmt.Sprintf(`<text %s y="%d">%s</text>`+"\n", attributes, top+baseline, html.EscapeString(r.text)) + underline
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
