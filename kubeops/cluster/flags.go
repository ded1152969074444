package cluster

import (
	"regexp"
	"strings"

	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/kamend/kamend/kubeops/text"
)

// printedFlags spells the connection flags for a shell, each after a space. It
// leaves out the namespace, a token, and a user name with its password. A
// certificate and its key are only paths, and stay.
func printedFlags(f *genericclioptions.ConfigFlags, extra []string) string {
	var words []string
	add := func(name string, values ...string) {
		for _, v := range values {
			if v != "" {
				words = append(words, name, v)
			}
		}
	}
	add("--kubeconfig", value(f.KubeConfig))
	add("--context", value(f.Context))
	add("--cluster", value(f.ClusterName))
	add("--server", WithoutLogin(value(f.APIServer)))
	add("--proxy-url", WithoutLogin(value(f.ProxyURL)))
	add("--tls-server-name", value(f.TLSServerName))
	add("--certificate-authority", value(f.CAFile))
	add("--user", value(f.AuthInfoName))
	add("--client-certificate", value(f.CertFile))
	add("--client-key", value(f.KeyFile))
	add("--as", value(f.Impersonate))
	add("--as-uid", value(f.ImpersonateUID))
	add("--as-group", value(f.ImpersonateGroup)...)
	add("--as-user-extra", value(f.ImpersonateUserExtra)...)
	add("--cache-dir", value(f.CacheDir))
	if value(f.Timeout) != "0" {
		add("--request-timeout", value(f.Timeout))
	}
	if value(f.Insecure) {
		words = append(words, "--insecure-skip-tls-verify")
	}
	if value(f.DisableCompression) {
		words = append(words, "--disable-compression")
	}
	var printed strings.Builder
	for _, word := range append(words, extra...) {
		printed.WriteString(" " + text.Shell(word))
	}
	return printed.String()
}

var urlLogin = regexp.MustCompile(`://[^/]*@`)

// WithoutLogin takes the "user:password@" out of any URL in s.
func WithoutLogin(s string) string { return urlLogin.ReplaceAllString(s, "://") }

// FlagsFor returns Info.Flags, and the -n that a printed command needs for an
// object in namespace.
func (i Info) FlagsFor(namespace string) string {
	if namespace == "" || namespace == i.Namespace && !i.NamespaceSet {
		return i.Flags
	}
	return i.Flags + " -n " + text.Shell(namespace)
}

// value returns what a flag is set to. A flag that is not offered is nil.
func value[T any](flag *T) (v T) {
	if flag != nil {
		v = *flag
	}
	return v
}
