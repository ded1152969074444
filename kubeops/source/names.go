package source

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
)

var unfitForFileName = regexp.MustCompile(`[^a-z0-9]+`)

// NewName returns a path in dir that no file has, such as deployment-web.yaml for the suffix "".
func (f Files) NewName(dir string, ref object.Ref, suffix string) string {
	const longest = 100
	stem := unfitForFileName.ReplaceAllString(strings.ToLower(ref.Kind+"-"+ref.Name), "-")
	stem = stem[:min(len(stem), longest)] + suffix
	for n := 1; ; n++ {
		path := filepath.Join(dir, stem+".yaml")
		if n > 1 {
			path = filepath.Join(dir, fmt.Sprintf("%s-%d.yaml", stem, n))
		}
		if _, err := os.Lstat(path); err != nil && f.edited[path] == nil {
			return path
		}
	}
}

// Title names a source by its folder within a sentence, such as "the overlay deploy/prod".
func Title(kind, folder string) string {
	if folder == "." {
		return "the " + kind + " in this folder"
	}
	return "the " + kind + " " + folder
}

// MayMention reports, without parsing, whether a file may have a word in it. One in UTF-16 always may.
func MayMention(data []byte, word string) bool {
	return bytes.Contains(data, []byte(word)) || bytes.IndexByte(data[:min(len(data), 8)], 0) >= 0
}
