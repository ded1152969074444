package tui

import (
	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/kubeops/tidy"
	"github.com/kamend/kamend/tui/list"
	"github.com/kamend/kamend/tui/review"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// Options are the program's settings.
type Options struct {
	Client *cluster.Client
	Keys   keymap.Map
	Theme  views.Theme
	// Protected reports whether the config guards a context. It may be nil.
	Protected func(context string) bool
	// Push holds what each review starts out with.
	Push         strategy.Options
	ShowSecrets  bool
	RestartUsers bool
	Pause        bool
}

// Start is the program's first screen.
type Start struct {
	screen func(screen.Env, review.Options) screen.Model
	// editorFirst leaves the terminal as the shell had it until the editor has run.
	editorFirst    bool
	dropsTypeahead bool
}

// Browse starts at the list of a type, named as kubectl takes it. An empty
// namespace in the query means all of them.
func Browse(typeName string, query cluster.Query) Start {
	return Start{screen: func(env screen.Env, _ review.Options) screen.Model { return list.Start(env, typeName, query) }}
}

// Edit starts with the targets in the editor, or with the offer of their drafts.
func Edit(targets []cluster.Target, view tidy.View) Start {
	return Start{editorFirst: true, screen: func(env screen.Env, o review.Options) screen.Model {
		return review.New(env, o, review.Edit(targets, view))
	}}
}

// Session starts with the review of s, or with its editor. It closes s.
func Session(s *edit.Session, editFirst bool) Start {
	return Start{editorFirst: editFirst, dropsTypeahead: !editFirst, screen: func(env screen.Env, o review.Options) screen.Model {
		return review.New(env, o, review.Session(s, editFirst))
	}}
}
