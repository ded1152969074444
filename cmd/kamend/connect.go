package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"k8s.io/client-go/plugin/pkg/client/auth/exec"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/kubectl/pkg/kuberc"

	"github.com/kamend/kamend/cmd/internal/config"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/edit"
)

// connect reads the config, the flags and the kubeconfig. It sends no request.
func (c *cli) connect() (workspace edit.Workspace, err error) {
	if err := c.loadConfig(); err != nil {
		return workspace, err
	}
	if c.options, err = c.write.options(c.config); err != nil {
		return workspace, err
	}
	if err := c.waiting.check(); err != nil {
		return workspace, err
	}
	if err := c.applyPluginPolicy(); err != nil {
		return workspace, err
	}
	var extra []string
	if c.kuberc != "" {
		extra = []string{"--kuberc", c.kuberc}
	}
	c.client, err = cluster.Connect(c.connection, c.write.readOnly, extra...)
	return edit.NewWorkspace(c.client), err
}

// connectToWrite is connect for a command that needs a review or a flag in its place.
func (c *cli) connectToWrite() (edit.Workspace, error) {
	workspace, err := c.connect()
	switch {
	case err != nil, c.write.headless():
	case c.waiting.waits():
		err = errors.New("--wait and --undo-on-failure need --yes; without it, the screen follows the push")
	case !isTerminal(os.Stdout):
		err = errors.New("there is no terminal for the review; pass --yes to push without one, or --dry-run")
	}
	return workspace, err
}

func (c *cli) loadConfig() (err error) {
	c.config, err = config.Load()
	return err
}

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
