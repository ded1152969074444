package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/kamend/kamend/kubeops/backport"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/views"
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// usualWidth is that of output whose width is not known.
const usualWidth = 80

// outputWidth is the terminal's, or without one the usual.
func outputWidth() int {
	width, _, _ := term.GetSize(int(os.Stdout.Fd())) // 0 for a pipe
	return cmp.Or(max(width, 0), usualWidth)
}

// printTheme has colours only for a terminal.
func (c *cli) printTheme() views.Theme {
	if isTerminal(os.Stdout) {
		return c.config.Theme()
	}
	return views.Theme{}
}

func (c *cli) printLines(lines []views.Line) {
	for _, l := range lines {
		fmt.Println(c.printTheme().Render(l))
	}
}

// confirm asks on the terminal itself, as standard input may be the recorded change.
func confirm(ctx context.Context, question string) error {
	input := os.Stdin
	if !isTerminal(input) {
		tty, err := os.Open("/dev/tty")
		if err != nil || !isTerminal(os.Stderr) {
			return errors.New("there is no terminal to ask on; pass --yes to write the files, or --dry-run")
		}
		defer tty.Close()
		input = tty
	}
	fmt.Fprint(os.Stderr, text.Safe(question)+" [y/N] ")
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(input).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case answer := <-answers:
		if answer == "y" || answer == "yes" {
			return nil
		}
	case <-ctx.Done():
		fmt.Fprintln(os.Stderr)
	}
	return backport.Refusal("No file is changed.")
}
