package prompt

import (
	"os"
	"path/filepath"
	"strings"
)

// ExpandHome reads a leading ~ as a shell would.
func ExpandHome(path string) string {
	home, err := os.UserHomeDir()
	if rest, isHome := strings.CutPrefix(path, "~"); err == nil && isHome && (rest == "" || os.IsPathSeparator(rest[0])) {
		return home + rest
	}
	return path
}

// CompletePath returns the paths that start with what is typed. A folder's ends in a slash.
func CompletePath(typed string) (paths []string) {
	dir, start := filepath.Split(typed)
	entries, _ := os.ReadDir(ExpandHome(dir) + ".") // what cannot be read has nothing to offer
	for _, e := range entries {
		if !strings.HasPrefix(e.Name(), start) || start == "" && strings.HasPrefix(e.Name(), ".") {
			continue
		}
		path := dir + e.Name()
		if info, err := os.Stat(ExpandHome(path)); err == nil && info.IsDir() {
			path += string(filepath.Separator)
		}
		paths = append(paths, path)
	}
	return paths
}
