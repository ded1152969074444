package main

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/kamend/kamend/kubeops/sandbox"
	"github.com/kamend/kamend/kubeops/sandbox/link"
)

// browserLink puts a proxy between the user and the server.
func (u *user) browserLink() *link.Proxy {
	p, err := link.Start(u.Config, filepath.Join(u.home, "linked"))
	if err != nil {
		u.t.Fatal(err)
	}
	u.t.Cleanup(p.Close)
	u.kubeconfig = p.Kubeconfig
	return p
}

// addContext gives the user a second context, in their namespace, with credentials
// that login may change.
func (u *user) addContext(name string, login func(*clientcmdapi.AuthInfo)) {
	config, err := clientcmd.LoadFromFile(u.kubeconfig)
	if err != nil {
		u.t.Fatal(err)
	}
	first := config.Contexts[sandbox.Context]
	config.AuthInfos[name] = config.AuthInfos[first.AuthInfo].DeepCopy()
	login(config.AuthInfos[name])
	config.Contexts[name] = &clientcmdapi.Context{Cluster: first.Cluster, AuthInfo: name, Namespace: u.ns}
	u.kubeconfig = filepath.Join(u.home, "contexts")
	if err := clientcmd.WriteToFile(*config, u.kubeconfig); err != nil {
		u.t.Fatal(err)
	}
}

func TestBrowserSaysWhenRowsAreStale(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]func(*link.Proxy){"cut": (*link.Proxy).Cut, "silent": (*link.Proxy).Silence} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			p := u.browserLink()
			u.configMaps("a", "b")
			b := u.browser("cm")
			b.WaitFor("› a")
			lose(p)
			b.matches(`stale \d+s.*Retrying`)
			b.Send("j")
			b.WaitFor("› b")
			u.configMaps("meanwhile")
			p.Heal()
			b.WaitFor("meanwhile")
			b.WaitGone("stale")
		})
	}
}

func TestBrowserThatCannotStartSaysWhy(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	p := u.browserLink()
	b := u.browser("nosuchthing")
	b.endsRestored(2)
	b.WaitFor(`the server has no resource type "nosuchthing"`)

	p.Fail(link.Any, 2, http.StatusUnauthorized)
	b = u.browser()
	b.endsRestored(2)
	b.WaitFor("your login to sandbox")

	p.Cut()
	b = u.browser()
	b.endsRestored(2)
	b.WaitFor("cannot reach sandbox")
}

func TestBrowserKeepsImpersonatingInAnotherContext(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.addContext("second", func(*clientcmdapi.AuthInfo) {})
	b := u.browser("cm", "--as", "guest")
	b.WaitFor("user admin as guest", "forbidden")
	b.Send(":ctx\r")
	b.matches(`› sandbox +current\n  second`)
	b.Send("sec\r")
	b.WaitFor("ctx second", "user second as guest", `User "guest"`)
}

func TestBrowserGivesTheTerminalToALoginPlugin(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	p := u.browserLink()
	u.configMaps("a", "b")
	plugin := u.file("login.sh", `echo x >> "$HOME/logins"
printf 'Password %s: ' $(wc -l < "$HOME/logins") >&2
read -r word && [ "$word" = sesame ] || exit 1
echo '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "`+p.Config.BearerToken+`"}}'`)
	u.addContext("guarded", func(a *clientcmdapi.AuthInfo) {
		*a = clientcmdapi.AuthInfo{Exec: &clientcmdapi.ExecConfig{
			APIVersion: "client.authentication.k8s.io/v1", Command: "sh", Args: []string{plugin}, InteractiveMode: clientcmdapi.AlwaysExecInteractiveMode,
		}}
	})
	answer := func(b browser, prompt, word string) {
		b.WaitFor("Password " + prompt + ":")
		if !b.Restored() {
			b.Fatalf("the plugin does not have the terminal")
		}
		b.Send(word + "\r")
	}

	b := u.browser("cm", "--context", "guarded")
	answer(b, "1", "sesame")
	b.WaitFor("› a")
	p.Fail(func(r link.Request) bool { return strings.HasSuffix(r.URL.Path, "/serviceaccounts") }, 1, http.StatusUnauthorized)
	b.Send(":sa\r")
	answer(b, "2", "sesame")
	b.WaitFor("ServiceAccounts 1")
	b.Send("q")
	b.endsRestored(0)

	b = u.browser("cm")
	b.Send("j:ctx guarded\r")
	answer(b, "3", "wrong")
	b.WaitFor("The login plugin for guarded", "ctrl+r tries again")
	b.Send("\x12")
	answer(b, "4", "sesame")
	b.WaitFor("ctx guarded", "› a")
	b.Send("j")
	b.WaitFor("› b")
}

func TestBrowserLetsGoOfKeysThatWaitOnADeadLink(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	p := u.browserLink()
	u.configMaps("a", "b")
	b := u.browser("cm")
	b.WaitFor("› a")
	p.Silence()
	b.Send(":ns\rkube\r")
	b.WaitFor("namespace: kube", "stale")
	b.Send("\x1bj")
	b.WaitFor("› b")
}

func TestBrowserAnswersKeysWhileRowsChange(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.configMaps("z1", "z2")
	b := u.browser("cm")
	b.WaitFor("› z1")
	for i := range 150 {
		u.configMaps(fmt.Sprintf("a%03d", i))
		if i == 75 {
			b.Send("j")
		}
	}
	b.WaitFor("ConfigMaps 152", "› z2")
}

func TestTheObjectViewIsLive(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	p := u.browserLink()
	app := u.Create(t, u.ns, "{apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: calm}}")
	b := u.browser("cm")
	b.Send("\r")
	b.WaitFor("[clean]", "mode: calm")
	u.Patch(t, app, "colleague", `{"data":{"mode":"loud"}}`)
	b.WaitFor("●  mode: loud", "Changed at")
	p.Cut()
	b.WaitFor("Not live.", "mode: loud")
	u.Patch(t, app, "colleague", `{"data":{"mode":"wild"}}`)
	p.Heal()
	b.WaitFor("mode: wild", "Changed at")
	if out, err := u.Kubectl(t, "", "delete", "cm", "app", "-n", u.ns); err != nil {
		t.Fatal(out, err)
	}
	b.WaitFor("Deleted at", "mode: wild")
}
