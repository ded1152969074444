package edit

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

func TestTheEditorOpensAtAContentWarning(t *testing.T) {
	t.Setenv("KUBE_EDITOR", "vim")
	env := sandboxtest.Shared(t)
	files := env.Create(t, env.Namespace(t), `{apiVersion: v1, kind: ConfigMap, metadata: {name: files}, data: {a.toml: "a = 1\nb = 2\nc = 3\n"}}`)
	s := typeInto(t, newWorkspace(t, env.Kubeconfig), files, "b = 2", "b = two")
	defer s.Close()
	cmd := must(s.Editor(plans(t, s).Try(t.Context()).Trials[0].Findings))
	line := 1 + slices.Index(strings.Split(string(must(s.buffer.Read())), "\n"), "    b = two")
	if !strings.Contains(cmd.String(), fmt.Sprintf("+%d", line)) {
		t.Errorf("%s does not open at line %d", cmd, line)
	}
}
