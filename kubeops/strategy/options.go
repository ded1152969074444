package strategy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Options are the user's choices for a push. The zero value is the defaults.
type Options struct {
	Strategy Name
	// Manager is empty unless the user named one.
	Manager string
	Force   bool
	Cascade Cascade
	// UsualManager stands in for DefaultManager, and does not count as named.
	UsualManager string
	// UsualStrategy is set if Strategy is only the config's default. It then gives
	// way where there is no choice, as for a release.
	UsualStrategy Name
}

// Filled returns o with the defaults spelled out.
func (o Options) Filled() Options {
	o.Strategy, o.Cascade = cmp.Or(o.Strategy, Auto), cmp.Or(o.Cascade, Background)
	o.Manager = cmp.Or(o.Manager, o.UsualManager, DefaultManager)
	return o
}

// Names lists what a user can choose, Auto first.
func Names() []string {
	names := []string{string(Auto)}
	for _, s := range All {
		names = append(names, string(s.Name))
	}
	return names
}

// Parse checks a strategy's name. An empty one is Auto.
func Parse(name string) (Name, error) {
	name, names := cmp.Or(name, string(Auto)), Names()
	if !slices.Contains(names, name) {
		last := len(names) - 1
		return "", fmt.Errorf("there is no strategy %q; use %s or %s", name, strings.Join(names[:last], ", "), names[last])
	}
	return Name(name), nil
}

// DefaultManager is the field manager unless the user names another.
const DefaultManager = "kamend"

// CheckManager refuses a field manager's name as the server would.
func CheckManager(name string) error {
	const longest = 128
	if len(name) > longest || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return fmt.Errorf("a field manager's name is at most %d printable characters", longest)
	}
	return nil
}

// Cascade says what happens to the dependents of a deleted object.
type Cascade string

// The cascades.
const (
	Background Cascade = "background"
	Foreground Cascade = "foreground"
	Orphan     Cascade = "orphan"
)

// Cascades lists them, the default first.
var Cascades = []Cascade{Background, Foreground, Orphan}
