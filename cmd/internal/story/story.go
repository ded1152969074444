// Package story plays the demo's incident on kamend's screens, for the tests
// and for the README's recording. Each step types what a user would, and
// returns once the screen has answered.
package story

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/kamend/kamend/cmd/internal/ptytest"
	"github.com/kamend/kamend/testdata/shop"
)

const (
	// Broken is the incident's BANK_TIMEOUT, as YAML and as JSON spell it.
	Broken = `"30"`
	// Fixed is the value that ends the incident.
	Fixed = "30s"
)

const (
	ready     = "✓ ok"
	warning   = "▲ warning"
	clearLine = "\x15"
)

// Editor returns a shell script that puts value in place of Broken in the file $1.
func Editor(value string) string {
	return fmt.Sprintf(`sed 's/value: %s/value: %s/' "$1" >"$1.new" && mv "$1.new" "$1"`, Broken, value)
}

// A Player is at a kamend that was started in the checkout, with no arguments.
type Player struct{ *ptytest.Terminal }

// Select moves the list's cursor to the crashing Deployment.
func (p Player) Select() {
	p.WaitFor(shop.Crashing)
	cursor := regexp.MustCompile(`(?m)^› *\S+`)
	p.WaitUntil("the cursor", cursor.MatchString)
	for at := cursor.FindString(p.Screen()); !strings.HasSuffix(at, shop.Crashing); at = cursor.FindString(p.Screen()) {
		p.Send(ptytest.Down)
		p.WaitUntil("the cursor to move", func(screen string) bool { return cursor.MatchString(screen) && cursor.FindString(screen) != at })
	}
}

// AskWhy opens the health of the selected Deployment.
func (p Player) AskWhy() {
	p.Send("d")
	p.WaitFor("CrashLoopBackOff", "BANK_TIMEOUT is "+Broken)
}

// Edit runs the editor, which sets value, and ends on a review that warns of Flux.
func (p Player) Edit(value string) {
	p.Send("e")
	p.WaitFor("value: "+value, warning, "Flux")
}

// Pause adds a pause to a review that warns of Flux.
func (p Player) Pause() {
	p.WaitFor(ready, warning)
	p.Send("P")
	p.WaitUntil("a review with a pause", func(screen string) bool {
		return strings.Contains(screen, ready) && strings.Contains(screen, "pauses") && !strings.Contains(screen, warning)
	})
}

// Push pushes the review, and waits for the screen after it to show each text.
func (p Player) Push(texts ...string) {
	p.WaitFor(ready)
	p.Send("p")
	p.WaitGone(ready)
	p.WaitFor(texts...)
}

// Undo opens the review of the undo of the push that is being followed.
func (p Player) Undo() {
	p.Send("u")
	p.WaitFor("value: "+Broken, ready)
}

// Replay opens the review of the push that is being followed, in another namespace.
func (p Player) Replay(namespace string) {
	p.WaitFor("R replay")
	p.Send("R")
	p.WaitFor("kube-system")
	p.Send(namespace, ptytest.Enter)
	p.WaitFor("ns "+namespace, "value: "+Fixed, ready)
}

// Pauses goes to the pauses of a namespace, from any screen.
func (p Player) Pauses(namespace string) {
	p.Send(":deployments ", namespace, ptytest.Enter)
	p.WaitFor("ns "+namespace, "UP-TO-DATE")
	p.Send("Z")
	p.WaitFor("u unpause")
}

// Backport shows what the change at hand would change in the checkout.
func (p Player) Backport() {
	p.Send("b")
	p.WaitFor("folder:")
	p.Send(clearLine, ".", ptytest.Enter)
	p.WaitFor(Fixed, "w write")
}

// Write saves what Backport showed.
func (p Player) Write() {
	p.Send("w")
	p.WaitFor("Wrote")
}

// Unpause opens the review that lifts the pause of the push that has been backported.
func (p Player) Unpause() {
	p.Send("Z")
	p.WaitFor("u unpause")
	p.Send("u")
	p.WaitFor(ready)
}
