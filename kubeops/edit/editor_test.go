package edit

import (
	"os"
	"path/filepath"
	"testing"
)

func TestEditorCommand(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my tools")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"vi", "other"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\nprintf '[%s]' "+name+` "$@"`), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
	const file = "a $(b).yaml"
	for _, c := range []struct {
		kube, editor, visual string
		line                 int
		want                 string
	}{
		{want: "[vi]"},
		{line: 17, want: "[vi][+17]"},
		{visual: "other", line: 17, want: "[other]"},
		{editor: "other -w 'two words'", visual: "vi", want: "[other][-w][two words]"},
		{kube: filepath.Join(dir, "other"), editor: "vi", want: "[other]"},
	} {
		t.Setenv("KUBE_EDITOR", c.kube)
		t.Setenv("EDITOR", c.editor)
		t.Setenv("VISUAL", c.visual)
		if got, err := editorCommand(file, c.line).Output(); err != nil || string(got) != c.want+"["+file+"]" {
			t.Errorf("%+v: got %s, %v", c, got, err)
		}
	}
}
