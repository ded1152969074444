package content

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/finding"
)

// login is a registry's entry in a docker config.
type login struct{ Username, Password, Auth string }

// checkLogins warns where the kubelet would not log in as the entry says. It takes
// both name and password from auth, and refuses the file if it cannot read that.
func checkLogins(v value) (findings []finding.Finding) {
	before, after := loginsIn(v.key, v.before), loginsIn(v.key, v.after)
	// A registry's name is part of the value, so an entry is named by its position.
	start := func(registry string) int { return strings.Index(v.after, `"`+registry+`"`) }
	registries := slices.Sorted(maps.Keys(after))
	slices.SortStableFunc(registries, func(a, b string) int { return start(a) - start(b) })
	for i, registry := range registries {
		was, now := before[registry], after[registry]
		problem := now.problem()
		if problem == "" || problem == was.problem() && was.Username == now.Username && was.Password == now.Password {
			continue
		}
		which := "this login"
		if len(after) > 1 {
			which = fmt.Sprintf("login %d of %d", i+1, len(after))
		}
		findings = append(findings, warning(v.key, lineAt(v.after, max(start(registry), 0)), "In "+which+", "+problem))
	}
	return findings
}

func loginsIn(key, config string) map[string]login {
	var file struct{ Auths map[string]login }
	switch key {
	case ".dockerconfigjson":
		_ = json.Unmarshal([]byte(config), &file) // the syntax has its own check
	case ".dockercfg":
		_ = json.Unmarshal([]byte(config), &file.Auths)
	}
	return file.Auths
}

func (l login) problem() string {
	encoding := base64.RawStdEncoding
	if strings.HasSuffix(strings.TrimSpace(l.Auth), "=") {
		encoding = base64.StdEncoding
	}
	decoded, err := encoding.DecodeString(l.Auth)
	username, password, isPair := strings.Cut(string(decoded), ":")
	const authWins = " disagree, and the kubelet uses auth. Remove auth, or set it to the base64 of USERNAME:PASSWORD."
	switch {
	case l.Auth == "":
	case err != nil || !isPair:
		return "auth is not the base64 of USERNAME:PASSWORD, so the kubelet cannot use this Secret. Set it to that, or give username and password instead."
	case l.Password != "" && l.Password != password:
		return "auth and password" + authWins
	case l.Username != "" && l.Username != username:
		return "auth and username" + authWins
	}
	return ""
}
