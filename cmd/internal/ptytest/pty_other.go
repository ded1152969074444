//go:build !unix

package ptytest

import (
	"os"
	"os/exec"

	"github.com/creack/pty"
)

func startInPty(*exec.Cmd, int, int) (*os.File, error) { return nil, pty.ErrUnsupported }

func isCooked(*os.File) (bool, error) { return false, pty.ErrUnsupported }
