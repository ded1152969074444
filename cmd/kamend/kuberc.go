package main

import (
	"fmt"
	"os"
	"strings"

	"k8s.io/client-go/plugin/pkg/client/auth/exec"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/kubectl/pkg/kuberc"
)

// applyPluginPolicy makes the connection follow kuberc's policy on login
// plugins, which client-go enforces. Its aliases and defaults are for kubectl's
// own commands, and are not used.
func (c *cli) applyPluginPolicy() error {
	if strings.EqualFold(os.Getenv("KUBECTL_KUBERC"), "false") {
		return nil
	}
	var warnings strings.Builder
	preference, err := kuberc.DefaultGetPreferences(c.kuberc, &warnings)
	if warnings.Len() > 0 {
		c.tell(warnings.String())
	}
	if err != nil || preference == nil {
		return err
	}
	policy := clientcmdapi.PluginPolicy{PolicyType: clientcmdapi.PolicyType(preference.CredentialPluginPolicy)}
	for _, entry := range preference.CredentialPluginAllowlist {
		policy.Allowlist = append(policy.Allowlist, clientcmdapi.AllowlistEntry(entry))
	}
	if err := exec.ValidatePluginPolicy(policy); err != nil {
		return fmt.Errorf("kuberc: %w", err)
	}
	c.connection.WrapConfigFn = func(config *rest.Config) *rest.Config {
		if config.ExecProvider != nil {
			config.ExecProvider.PluginPolicy = policy
		}
		return config
	}
	return nil
}
