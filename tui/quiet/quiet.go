// Package quiet keeps bubbletea from asking the terminal for its colours while
// packages are initialised, which waits five seconds where nothing answers.
//
// Go initialises the first package by import path whose own imports are ready.
// This one needs only os, so it runs before bubbletea, whose imports need os
// and more. A program that imports it calls Restore first.
package quiet

import "os"

var term, wasSet = os.LookupEnv("TERM")

func init() { _ = os.Setenv("TERM", "dumb") }

// Restore gives TERM its value back.
func Restore() {
	if wasSet {
		_ = os.Setenv("TERM", term)
	} else {
		_ = os.Unsetenv("TERM")
	}
}
