package views

import (
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/edit"
)

func TestDraftsFitTheWindow(t *testing.T) {
	now := time.Now()
	for length := range 90 {
		var d edit.Preview
		d.ID, d.Time, d.Origin.Context, d.FromFile = "abcdef", now, strings.Repeat("c", length), true
		for line := range strings.SplitSeq(DraftsText([]edit.Preview{d}, now, 80), "\n") {
			if Text(Plain, line).Width() > 80 {
				t.Errorf("too wide: %q", line)
			}
		}
	}
}

func TestAGlanceAtTextsShowsTheFirstLineThatDiffers(t *testing.T) {
	for _, c := range [][4]string{
		{"a=1\nb=2\nc=3\n", "a=1\nb=5\nc=4\n", "2: b=2", "2: b=5"},
		{"a\n", "a\nb\n", "2: (no such line)", "2: b"},
		{"a\n b\n", "a\nb\n", `2: " b\n"`, `2: "b\n"`},
		{"a", "b", "a", "b"},
	} {
		here, there := glance(change.Op{From: c[0], To: c[1]}, false)
		if here.String() != c[2] || there.String() != c[3] {
			t.Errorf("%q: got %q and %q", c, here.String(), there.String())
		}
	}
}

func TestAFormSaysThatOnlyTheOldValueIsHidden(t *testing.T) {
	form := NewForm([]FormRow{{Label: "pass", Hidden: true}})
	form.Type(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("new")})
	lines, _ := form.Lines(80, 1)
	if got := lines[0].String(); got != "› pass  new   old value hidden" {
		t.Errorf("got %q", got)
	}
}
