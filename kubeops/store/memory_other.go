//go:build !linux

package store

func isMemoryBacked(string) bool { return false }
