package gitops

import "testing"

func TestARepositoryIsShownWithoutCredentials(t *testing.T) {
	for url, want := range map[string]string{
		"https://me:word@git.example.com/shop.git":      "https://git.example.com/shop.git",
		"https://token@git.example.com:8443/shop.git":   "https://git.example.com:8443/shop.git",
		"https://me:w/o@r#d?@git.example.com/shop.git":  "https://git.example.com/shop.git",
		"https://git.example.com/shop.git?token=a#b":    "https://git.example.com/shop.git",
		"ssh://git:word@git.example.com:22/shop.git":    "ssh://git.example.com:22/shop.git",
		"me:word@registry.example.com/charts":           "registry.example.com/charts",
		"ssh://git@git.example.com:22/shop.git":         "ssh://git@git.example.com:22/shop.git",
		"git@git.example.com:team/shop.git":             "git@git.example.com:team/shop.git",
		"oci://registry.example.com:5000/shop@sha256:a": "oci://registry.example.com:5000/shop@sha256:a",
		"": "",
	} {
		if got := withoutCredentials(url); got != want {
			t.Errorf("%s is shown as %s, want %s", url, got, want)
		}
	}
}
