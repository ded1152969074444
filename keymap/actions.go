package keymap

import "strings"

// Action is something that a key does. Its value is its name in the config file.
type Action string

// None is the action of a key that is not bound.
const None Action = ""

// The actions. The table below gives each its keys and meaning.
const (
	Down      Action = "down"
	Up        Action = "up"
	PageDown  Action = "page-down"
	PageUp    Action = "page-up"
	Top       Action = "top"
	Bottom    Action = "bottom"
	Search    Action = "search"
	Back      Action = "back"
	Help      Action = "help"
	Quit      Action = "quit"
	Interrupt Action = "interrupt"
	Suspend   Action = "suspend"
	Redraw    Action = "redraw"

	Accept   Action = "accept"
	Complete Action = "complete"

	Open          Action = "open"
	Edit          Action = "edit"
	GoTo          Action = "go-to"
	Mark          Action = "mark"
	MarkAll       Action = "mark-all"
	AllNamespaces Action = "all-namespaces"
	ShowOwners    Action = "owners"
	Copy          Action = "copy"
	Set           Action = "set"
	Create        Action = "new"
	Sort          Action = "sort"
	Wide          Action = "wide"
	Labels        Action = "labels"
	Left          Action = "left"
	Right         Action = "right"
	Reload        Action = "reload"
	ShowHistory   Action = "history"
	ShowDrafts    Action = "drafts"

	ShowPods      Action = "pods"
	ShowWorkload  Action = "workload"
	ShowRevisions Action = "revisions"
	Rollback      Action = "rollback"

	Explain  Action = "explain"
	NextView Action = "next-view"
	Next     Action = "next"
	Previous Action = "previous"
	Reveal   Action = "reveal"
	Repair   Action = "repair"
	Restart  Action = "restart"

	Push       Action = "push"
	Strategy   Action = "strategy"
	Manager    Action = "manager"
	Force      Action = "force"
	DryRun     Action = "dry-run"
	SideBySide Action = "side-by-side"
	Details    Action = "details"
	Unfold     Action = "unfold"
	SavePatch  Action = "save-patch"
	CopyPatch  Action = "copy-patch"
	OpenOwner  Action = "open-owner"
	Resize     Action = "resize"

	Compare     Action = "compare"
	Take        Action = "take"
	Swap        Action = "swap"
	Replay      Action = "replay"
	ReplayBatch Action = "replay-batch"

	Undo      Action = "undo"
	UndoBatch Action = "undo-batch"
	ShowUses  Action = "uses"
	Why       Action = "why"
	Delete    Action = "delete"
	Resume    Action = "resume"
	Discard   Action = "discard"
	Mine      Action = "mine"
	Theirs    Action = "theirs"
	Preview   Action = "preview"

	Find       Action = "find"
	Replace    Action = "replace"
	FindTypes  Action = "find-types"
	FindRegexp Action = "find-regexp"
	Unsearched Action = "unsearched"
	LeaveOut   Action = "leave-out"
	ToReview   Action = "to-review"

	Pause      Action = "pause"
	Unpause    Action = "unpause"
	ShowPauses Action = "pauses"

	ShowBackport Action = "backport"
	Write        Action = "write"
	Folder       Action = "folder"
	Values       Action = "values"
	TakeEarlier  Action = "earlier"
	Overwrite    Action = "overwrite"
)

// Scope is a set of screens.
type Scope uint

// The screens that have keys of their own.
const (
	List Scope = 1 << iota
	Object
	Review
	Overlap
	History
	Revisions
	Drafts
	Follow
	Uses
	Comparison
	Matches
	Checklist
	Pauses
	Backport
	// Text is a page that is only read, such as the help.
	Text
	// Input is a prompt or picker, where a key that prints is text.
	Input

	anywhere = Input - 1
)

var scopeNames = []struct {
	scope Scope
	name  string
}{
	{List, "List"}, {Object, "Object"}, {Review, "Review"}, {Overlap, "Overlap"}, {Follow, "Follow"},
	{Matches, "Find"}, {Checklist, "Objects to push"},
	{History, "History"}, {Revisions, "Revisions"}, {Uses, "Uses"}, {Comparison, "Compare"}, {Pauses, "Pauses"}, {Backport, "Backport"}, {Drafts, "Drafts"}, {Text, "Other pages"}, {Input, "Prompts and pickers"},
}

// String names the screens of s.
func (s Scope) String() string {
	if s&anywhere == anywhere {
		return "Anywhere"
	}
	var names []string
	for _, n := range scopeNames {
		if s&n.scope != 0 {
			names = append(names, n.name)
		}
	}
	return strings.Join(names, ", ")
}

type definition struct {
	action Action
	scope  Scope
	keys   string // separated by spaces
	label  string // for the footer
	help   string
}

var table = []definition{
	{Open, Matches | Uses | List | History | Revisions | Comparison, "enter", "view", "View the row"},
	{Push, Review | Follow, "p", "push", "Push the change"},
	{Mine, Overlap, "m", "mine", "Keep my value"},
	{Theirs, Overlap, "t", "theirs", "Keep their value"},
	{Undo, List | History | Follow, "u", "undo", "Review taking the push back"},
	{UndoBatch, History, "U", "undo batch", "The same, with all that was pushed with it"},
	{ShowBackport, History | Follow | Pauses | Review, "b", "backport", "Write the change into the files that it is deployed from"},
	{Write, Backport, "w", "write", "Write the files"},
	{TakeEarlier, Backport, "a", "earlier too", "Also take the earlier pushes that the source lacks"},
	{Overwrite, Backport, "o", "overwrite", "Take the pushed value where the source has moved on"},
	{Folder, Backport, "f", "folder", "Name the folder with the source"},
	{Values, Backport, "v", "values file", "Name the values file of a Helm release"},
	{Replay, History | Follow, "R", "replay", "Review this push in another namespace or context"},
	{ReplayBatch, History, "B", "replay batch", "The same, with all that was pushed with it"},
	{Take, Comparison, "t", "take", "Review giving this side the other's values"},
	{Swap, Comparison, "tab", "swap", "Swap the sides, to change the other one"},
	{Rollback, Revisions, "u", "roll back", "Review going back to this revision"},
	{Resume, Drafts, "enter", "resume", "Open the draft in the editor"},
	{Preview, Drafts, "v", "view", "View the draft's whole change"},
	{Discard, Drafts, "d", "discard", "Discard the draft"},
	{Edit, Matches | Uses | List | Object | Review | Overlap | Follow, "e", "edit", "Open the editor"},
	{ShowUses, List | Object | Review | Uses, "U", "uses", "List the objects that it uses, or that use it"},
	{Set, List | Object, "=", "set", "Change one value, such as replicas or an image"},
	{Create, List, "n", "new", "Make a new object from a skeleton"},
	{Delete, List | Object | Follow, "ctrl+d", "delete", "Review deleting it, or the Pod that it is stuck on"},
	{Why, List | Object, "d", "why", "Show its health, and why it is not healthy"},
	{Mark, List | Comparison, "space", "mark", "Mark the row, to act on several at once"},
	{MarkAll, List | Comparison, "ctrl+a", "mark all", "Mark every row shown, or none"},
	{AllNamespaces, Matches | List, "0", "all ns", "All namespaces, or back to one"},
	{NextView, Object, "tab", "view", "Next view: clean, defaults, raw"},
	{Explain, Object, "i", "explain", "Explain the field under the cursor"},
	{ShowOwners, List | Object | Review, "o", "owners", "Show each field's managers"},
	{ShowPods, List | Object | Follow, "P", "pods", "List the Pods of a workload, Service or Node"},
	{ShowWorkload, List | Object, "J", "workload", "Jump up to the workload that a person edits"},
	{ShowRevisions, Follow | List | Object | History, "V", "revisions", "A workload's revisions, whoever made them"},
	{Compare, List | Object, "C", "compare", "Compare with another namespace or context"},
	{Copy, List | Object, "c", "copy", "Copy the object under a new name"},
	{Sort, List, "s", "sort", "Sort by a column; the same one again reverses"},
	{Wide, List, "w", "wide", "Show or hide the wide columns"},
	{Labels, List, "L", "labels", "Set the label selector"},
	{Left, List, "h left", "left", "Scroll the columns left"},
	{Right, List, "l right", "right", "Scroll the columns right"},
	{Reload, Matches | List | Object | Review | Revisions | Comparison, "ctrl+r", "reload", "Read from the server again"},
	{ShowHistory, List | Object | Follow, "H", "history", "Past pushes"},
	{ShowDrafts, List | Object, "D", "drafts", "Edits that were never pushed"},
	{Strategy, Review, "s", "strategy", "Choose the strategy"},
	{Manager, Review, "m", "manager", "Choose the field manager"},
	{Force, Review, "f", "force", "Force conflicts, or stop forcing them"},
	{DryRun, Review, "d", "dry run", "Send a dry run to an aggregated API, which may store it"},
	{Next, Object | Review | Backport | History | Revisions | Text, "n", "next", "Next match, change or finding"},
	{Previous, Object | Review | Backport | History | Revisions | Text, "N", "previous", "Previous match, change or finding"},
	{SideBySide, Review, "v", "split", "Side by side, or unified"},
	{Details, Review | Follow, "enter", "details", "Show a finding, or the Pods, warnings and log, in full"},
	{Unfold, Review | Backport, "z", "unfold", "Show or fold the unchanged lines, and a pause's record"},
	{Reveal, Matches | Object | Review | Overlap | Comparison, "x", "reveal", "Reveal or mask a Secret's values"},
	{SavePatch, Review, "w", "save", "Save the change as a patch file"},
	{CopyPatch, Review | Backport, "y", "copy", "Copy the change to the clipboard (OSC 52)"},
	{OpenOwner, Review, "O", "controller", "Make this edit in the object that controls this one"},
	{Pause, Review | History, "P", "pause", "Review this with a pause of the tool that would revert it"},
	{ShowPauses, List | Backport, "Z", "pauses", "What kamend has paused, for anyone"},
	{Unpause, Pauses, "u", "unpause", "Review lifting the pause"},
	{Resize, Review, "Z", "resize", "Resize a Pod in place, or go back to an ordinary edit"},
	{Repair, Object | Review, "R", "repair", "Take server state out of last-applied"},
	{Restart, List | Object | Review, "r", "restart", "Restart a workload, or those that use a ConfigMap or Secret"},
	{Find, List | Matches, "F", "find", "Find a text in any field of any type"},
	{Replace, Matches, "r", "replace", "Review replacing the text in all the fields shown"},
	{FindTypes, Matches, "t", "types", "Name the types to search, such as Secrets or Pods"},
	{FindRegexp, Matches, "*", "regexp", "Read the text as a regular expression, or as it is"},
	{Unsearched, Matches, "!", "unsearched", "List the types that could not be read"},
	{LeaveOut, Review | Checklist, "space", "leave out", "Leave objects out of the change, or put them back"},
	{ToReview, Checklist, "enter", "review", "Review the objects that are ticked"},
	{Accept, Input, "enter", "accept", "Accept the text or the row"},
	{Complete, Input, "tab", "complete", "Fill in the row's name, or a path"},

	{Down, anywhere | Input, "j down ctrl+n", "down", "Down"},
	{Up, anywhere | Input, "k up ctrl+p", "up", "Up"},
	{PageDown, anywhere | Input, "ctrl+f pgdown", "page down", "Page down"},
	{PageUp, anywhere | Input, "ctrl+b pgup", "page up", "Page up"},
	{Top, anywhere, "g home", "top", "First line"},
	{Bottom, anywhere, "G end", "bottom", "Last line"},
	{Search, anywhere, "/", "search", "Search a page, or filter a list"},
	{Back, anywhere | Input, "esc", "back", "Clear the search or the marks, or go back"},
	{Help, anywhere, "?", "help", "Show the keys"},
	{GoTo, anywhere, ":", "go to", "Go to a type; :ns for namespaces, :ctx for contexts"},
	{Quit, anywhere, "q", "quit", "Quit"},
	{Interrupt, anywhere | Input, "ctrl+c", "quit", "Quit, even while typing"},
	{Suspend, anywhere | Input, "ctrl+z", "suspend", "Suspend to the shell"},
	{Redraw, anywhere | Input, "ctrl+l", "redraw", "Draw the screen again"},
}

func define(action Action) (definition, bool) {
	for _, d := range table {
		if d.action == action {
			return d, true
		}
	}
	return definition{}, false
}

// Actions returns the name of every action.
func Actions() []string {
	names := make([]string, len(table))
	for i, d := range table {
		names[i] = string(d.action)
	}
	return names
}
