package backport

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/backport"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/gitops"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/recorded"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/tui/screen/screentest"
)

const (
	pushed = `{"id": "k3m9qa", "object": {"apiVersion": "v1", "kind": "ConfigMap", "namespace": "shop", "name": "mode"}, "result": "pushed",
		"fieldManager": "kamend", "changes": [{"path": "data.mode", "from": "calm", "to": "busy"}]}`
	file = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: mode\ndata:\n  # Not \"calm\" in a sale.\n  mode: calm\n"
)

func opened(t *testing.T) *Model {
	changes, err := recorded.Read(manifest.Source{Data: []byte(pushed)})
	if err != nil {
		t.Fatal(err)
	}
	m := New(screen.Env{Ctx: context.Background(), Client: &cluster.Client{}}, screen.Backport{})
	m.Update(screen.WindowMsg{Width: 80, Height: 13})
	m.Update(pushesMsg{m.StartLoad(), backport.OfLines(changes), nil})
	m.Update(originsMsg{origins: []gitops.Origin{{
		Of: changes[0].Object, Tool: "Flux", By: object.Ref{Kind: "Kustomization", Namespace: "flux", Name: "shop"}, Repository: "https://git.example/shop", Path: "./\x1b[2Jprod",
	}}})
	m.TakeRequests()
	return m
}

func send(m *Model, msg tea.Msg) {
	_, cmd := m.Update(msg)
	m.Update(cmd())
}

func write(t *testing.T, content string) {
	if err := os.WriteFile("mode.yaml", []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestEveryKeyIsHandled(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, file)
	m := opened(t)
	send(m, folderMsg("."))
	screentest.HandlesItsKeys(t, m)
}

func TestViews(t *testing.T) {
	t.Chdir(t.TempDir())
	m := opened(t)
	views := []string{m.View()}
	for _, content := range []string{strings.Replace(file, "mode: calm", "mode: idle", 1), file} {
		write(t, content)
		send(m, folderMsg("."))
		views = append(views, m.View())
	}
	screentest.Press(m, "w")
	views = append(views, m.View())
	send(m, folderMsg("."))
	screentest.Golden(t, "backport", regexp.MustCompile(`(?m) +$`).ReplaceAllString(strings.Join(append(views, m.View()), "\n"), ""))
}

func TestASourceThatHasMovedOnIsOverwrittenOnlyWhenAsked(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, strings.Replace(file, "mode: calm", "mode: idle", 1))
	m := opened(t)
	send(m, folderMsg("."))
	screentest.Press(m, "w")
	if got, _ := os.ReadFile("mode.yaml"); !strings.Contains(string(got), "mode: idle") {
		t.Fatalf("the file was changed:\n%s", got)
	}
	send(m, tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("o")})
	screentest.Press(m, "w")
	if got, _ := os.ReadFile("mode.yaml"); string(got) != strings.Replace(file, "mode: calm", "mode: busy", 1) {
		t.Errorf("the file is\n%s", got)
	}
}

func TestTheCopiedChangeCanBeReadBack(t *testing.T) {
	m := opened(t)
	copied, _ := screentest.Press(m, "y")[0].(screen.SetClipboard)
	changes, err := recorded.Read(manifest.Source{Data: []byte(copied.Text)})
	if err != nil || len(changes) != 1 || changes[0].Object.Name != "mode" || changes[0].Ops[0].To != "busy" {
		t.Errorf("got %v, %v from %s", changes, err, copied.Text)
	}
}

func TestKeysTypedBeforeTheDiffAreDropped(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, file)
	m := opened(t)
	_, prepare := m.Update(folderMsg("."))
	if !m.Waits(keymap.Write) {
		t.Error("a key acts while there is no diff")
	}
	m.Update(prepare())
	if !slices.Contains(m.TakeRequests(), screen.Request(screen.DropKeys{})) {
		t.Error("the keys that waited would write a diff that nobody has seen")
	}
}
