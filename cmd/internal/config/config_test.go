package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kamend/kamend/keymap"
)

func load(t *testing.T, content string) (Config, error) {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("XDG_CONFIG_HOME", dir)
	if err := os.Mkdir(filepath.Join(dir, "kamend"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "kamend", "config.yaml"), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load()
}

func TestTheDocumentedExampleLoadsHoweverItIsSaved(t *testing.T) {
	page, err := os.ReadFile("../../../docs/config.md")
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(string(page), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	for name, content := range map[string]string{
		"clean": example, "CRLF and BOM": "\ufeff" + strings.ReplaceAll(example, "\n", "\r\n"), "empty documents": "---\n---\n" + example + "---\n",
	} {
		c, err := load(t, content)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if c.theme != "dark" || c.Strategy != "server-side" || c.FieldManager != "on-call" ||
			!slices.Equal(c.Keys.Keys(keymap.Edit), []string{"e", "f2"}) || len(c.Keys.Keys(keymap.Quit)) != 0 {
			t.Errorf("%s: got %+v", name, c)
		}
		for context, want := range map[string]bool{
			"prod": true, "arn:aws:eks:eu-west-1:1:cluster/prod-eu": true, "preprod": false, "prod-2": false, "": false,
		} {
			if c.Protects(context) != want {
				t.Errorf("%s: Protects(%q) is not %v", name, context, want)
			}
		}
	}
}

func TestNoFileOrAnEmptyOneGivesTheDefaults(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	if c, err := Load(); err != nil || c.Protects("prod") {
		t.Errorf("no file: %+v, %v", c, err)
	}
	for _, content := range []string{"", "# nothing\n", "keys:\ntheme:\n"} {
		if c, err := load(t, content); err != nil || c.Keys.Key(keymap.List, keymap.Edit) != "e" {
			t.Errorf("%q: %+v, %v", content, c, err)
		}
	}
}

func TestFaultsNameTheirPlace(t *testing.T) {
	for content, want := range map[string]string{
		"theme: dark\nprotectedContext: [a]": `config.yaml:2: there is no setting "protectedContext"; did you mean "protectedContexts"?`,
		"theme: solarized":                   `config.yaml:1: there is no theme "solarized"; choose from auto, dark, light, mono`,
		"strategy: serverside":               `did you mean "server-side"?`,
		"keys:\n  wide: W\n  edti: i":        `config.yaml:3: there is no action "edti"; did you mean "edit"?`,
		"keys:\n  push: p\n  edit: p":        `config.yaml:3: keys.edit: "p" is also the key of push (Review)`,
		"keys:\n  edit:":                     "config.yaml:2: keys.edit takes a value or a list",
		"keys: [a]":                          `config.yaml:1: expected lines of the form "action: value"`,
		"theme: dark\ntheme: light":          "config.yaml:2: theme is set twice",
		"theme: dark\n---\nstrategy: patch":  "config.yaml:3: a second document",
		"protectedContexts: ['^prod']":       "looks like a regular expression",
		"fieldManager: [a]":                  "config.yaml:1: fieldManager must be a name",
		"theme: dark\n  strategy: patch":     "config.yaml: line 2",
		strings.Repeat("#", maxSize+1):       "larger than 64 KiB",
	} {
		if _, err := load(t, content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gives %v, want %q", content, err, want)
		}
	}
}
