//go:build !unix

package store

import "io/fs"

// isPrivate trusts the temporary folder, which on Windows is the user's own.
func isPrivate(fs.FileInfo) bool { return true }
