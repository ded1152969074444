package manifest

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestLoad(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"d/b.yml", "d/a.yaml", "d/c.JSON", "d/notes.txt", "d/sub.yaml/e.yaml", "outer/inner/f.yaml"} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(name), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		paths     string
		recursive bool
		want      string
	}{
		{"d", false, "d/a.yaml d/b.yml d/c.JSON"},
		{"d", true, "d/a.yaml d/b.yml d/c.JSON d/sub.yaml/e.yaml"},
		{"d/notes.txt - ./d/notes.txt -", false, "d/notes.txt stdin"},
		{"outer", false, "outer: the folder has no .yaml, .yml or .json file; -R looks in its subfolders"},
		{"gone.yaml", false, "gone.yaml: no such file or directory"},
		{"https://example.invalid/a.yaml", false, "https://example.invalid/a.yaml: kamend does not fetch URLs; download the file, or pipe it to -f -"},
	} {
		sources, err := Load(strings.Fields(c.paths), c.recursive, strings.NewReader(Stdin))
		var got []string
		for _, s := range sources {
			if got = append(got, s.Name); string(s.Data) != s.Name {
				t.Errorf("%s holds %q", s.Name, s.Data)
			}
		}
		if err != nil {
			got = append(got, err.Error())
		}
		if got := strings.Join(got, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.paths, got, c.want)
		}
	}
}

func TestLoadStopsReadingAtTheLimit(t *testing.T) {
	_, err := Load([]string{"-"}, false, rand.Reader)
	if e, ok := errors.AsType[*Error](err); !ok || !e.Limit || e.File != Stdin {
		t.Errorf("got %v", err)
	}
}

func TestNormalize(t *testing.T) {
	if got, err := Normalize([]byte(bom + "a\r\nb")); err != nil || string(got) != "a\nb\n" {
		t.Errorf("got %q, %v", got, err)
	}
	for _, broken := range []string{"\xff\xfea\x00\n\x00b", "\xff\xfea\x00\n\x00\x00\xd8b\x00"} {
		if _, err := Normalize([]byte(broken)); err == nil || !strings.HasPrefix(err.Error(), "line 2: ") {
			t.Errorf("%q: got %v", broken, err)
		}
	}
}
