package views

import (
	"strings"

	"github.com/charmbracelet/bubbles/help"
	"github.com/charmbracelet/bubbles/key"
	"github.com/charmbracelet/lipgloss"
)

// Frame is the header and the footer around a screen.
type Frame struct {
	Header Header
	// Keys fill the footer as far as they fit, and Back and Help are kept at its end.
	Keys       []key.Binding
	Back, Help key.Binding
}

// A window drops its footer and then its header where it is lower than these.
const footerFrom, headerFrom = 9, 2

// PageHeight returns how many rows of a window are left between header and footer.
func PageHeight(height int) int {
	switch {
	case height >= footerFrom:
		return height - 2
	case height >= headerFrom:
		return height - 1
	}
	return max(height, 0)
}

// Render returns the whole window. The blocks together must have PageHeight rows.
func (f Frame) Render(theme Theme, width, height int, blocks ...string) string {
	if height >= headerFrom {
		blocks = append([]string{theme.Render(f.Header.line(width).Clip(width))}, blocks...)
	}
	if height >= footerFrom {
		blocks = append(blocks, f.footer(theme, width))
	}
	rows := strings.Split(lipgloss.JoinVertical(lipgloss.Left, blocks...), "\n")
	for i, row := range rows {
		rows[i] = strings.TrimRight(row, " ") // padding costs time on a slow link
	}
	return strings.Join(rows, "\n")
}

func (f Frame) footer(theme Theme, width int) string {
	keys := help.Model{ShortSeparator: "  ", Styles: help.Styles{
		ShortKey: theme.style(Accent | Bold).Transform(theme.fitLocale), ShortDesc: theme.style(Muted),
	}}
	margin := lipgloss.NewStyle().PaddingLeft(1)
	right := margin.Render(keys.ShortHelpView([]key.Binding{f.Back, f.Help}))
	room := width - lipgloss.Width(right) - 1
	if room < 3 {
		return lipgloss.NewStyle().MaxWidth(width).Render(right)
	}
	// Where the keys fill its width exactly, help adds the next one too; MaxWidth cuts that off.
	keys.Width = room - 1
	left := margin.MaxWidth(room).Render(keys.ShortHelpView(f.Keys))
	return lipgloss.JoinHorizontal(lipgloss.Top, lipgloss.PlaceHorizontal(room, lipgloss.Left, left), right)
}
