// Package cluster talks to one API server: its types, schemas and objects.
package cluster

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/singleflight"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/kubernetes/scheme"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // kubeconfigs with an oidc auth-provider
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// Client is a connection to a cluster. It is safe for concurrent use.
type Client struct {
	Info Info

	flags     *genericclioptions.ConfigFlags
	extra     []string
	contexts  []string
	rest      *rest.RESTClient
	discovery *discovery.DiscoveryClient
	cache     diskCache
	types     typeCache
	schemas   schemaCache
	minor     atomic.Int64
	flights   singleflight.Group
	slots     chan struct{} // one for each request in flight
	gate      dialGate
}

// Info says whom a Client talks to, and as whom.
type Info struct {
	Context   string
	Namespace string
	// NamespaceSet is true if the user named the namespace with a flag.
	NamespaceSet bool
	// User is the kubeconfig's name for the user, and whom they impersonate.
	User   string
	Server string
	// ServerName is the TLS server name from the kubeconfig or a flag, or "".
	// It tells apart clusters that share an address and a CA.
	ServerName string
	// CA is a fingerprint of the cluster's certificate authority, or "".
	CA string
	// Flags holds the flags that a printed command needs to reach this cluster
	// as this user, each after a space.
	Flags string
	// ReadOnly clients send nothing but GET requests.
	ReadOnly bool
	// MayPrompt is true if a credential plugin may ask for the terminal.
	MayPrompt bool
}

var errNoKubeconfig = errors.New("no cluster is configured: set KUBECONFIG, or pass --kubeconfig or --context")

// Connect reads the kubeconfig as kubectl does. It sends no request. Extra are
// further words that a printed command needs to connect alike.
func Connect(flags *genericclioptions.ConfigFlags, readOnly bool, extra ...string) (*Client, error) {
	loader := flags.ToRawKubeConfigLoader()
	raw, err := loader.RawConfig()
	if err != nil {
		return nil, fmt.Errorf("cannot read the kubeconfig: %w", err)
	}
	config, err := loader.ClientConfig()
	switch {
	case clientcmd.IsEmptyConfig(err), err == nil && isGuess(config.Host, flags, raw):
		return nil, errNoKubeconfig
	case err != nil:
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	if flags.WrapConfigFn != nil {
		config = flags.WrapConfigFn(config)
	}
	c := &Client{flags: flags, extra: extra, contexts: slices.Sorted(maps.Keys(raw.Contexts)), Info: describe(flags, raw, config)}
	c.Info.ReadOnly, c.Info.Flags = readOnly, printedFlags(flags, extra)
	if c.Info.Namespace, c.Info.NamespaceSet, err = loader.Namespace(); err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	c.cache = newDiskCache(value(flags.CacheDir), c.Info.Server+c.Info.CA+c.Info.ServerName)
	if err := c.dial(config); err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	return c, nil
}

// isGuess reports whether host is only kubectl's fallback, localhost:8080.
func isGuess(host string, flags *genericclioptions.ConfigFlags, raw clientcmdapi.Config) bool {
	if host != clientcmd.ClusterDefaults.Server || value(flags.APIServer) != "" {
		return false
	}
	name := value(flags.ClusterName)
	if context := raw.Contexts[contextName(flags, raw)]; name == "" && context != nil {
		name = context.Cluster
	}
	return raw.Clusters[name] == nil || raw.Clusters[name].Server == ""
}

func (c *Client) dial(config *rest.Config) error {
	c.slots = make(chan struct{}, MaxInFlight)
	config.QPS = -1 // the slots are the bound
	config.UserAgent = "kamend"
	config.WarningHandlerWithContext = rest.NoWarnings{}
	config.NegotiatedSerializer = scheme.Codecs.WithoutConversion()
	transport, err := rest.TransportFor(config)
	if err != nil {
		return err
	}
	if c.Info.ReadOnly {
		transport = readsOnly{transport}
	}
	client := &http.Client{
		Transport: transport,
		Timeout:   config.Timeout,
		// A redirect could carry credentials to another host.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	if c.rest, err = rest.UnversionedRESTClientForConfigAndClient(config, client); err != nil {
		return err
	}
	c.discovery, err = discovery.NewDiscoveryClientForConfigAndClient(config, client)
	return err
}

func describe(flags *genericclioptions.ConfigFlags, raw clientcmdapi.Config, config *rest.Config) Info {
	info := Info{Context: contextName(flags, raw), User: value(flags.AuthInfoName), Server: config.Host, ServerName: config.ServerName}
	if context := raw.Contexts[info.Context]; context != nil && info.User == "" {
		info.User = context.AuthInfo
	}
	if as := config.Impersonate.UserName; as != "" {
		info.User += " as " + as
	}
	ca := config.CAData
	if len(ca) == 0 && config.CAFile != "" {
		ca, _ = os.ReadFile(config.CAFile) // dial reports a file that cannot be read
	}
	if len(ca) > 0 {
		info.CA = fingerprint(string(ca))
	}
	plugin := config.ExecProvider
	info.MayPrompt = plugin != nil && plugin.InteractiveMode != clientcmdapi.NeverExecInteractiveMode
	return info
}

func contextName(flags *genericclioptions.ConfigFlags, raw clientcmdapi.Config) string {
	if name := value(flags.Context); name != "" {
		return name
	}
	return raw.CurrentContext
}

func fingerprint(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:12])
}

// Contexts lists the kubeconfig's contexts.
func (c *Client) Contexts() []string { return c.contexts }

// WithContext connects to another context of the same kubeconfig. Impersonation,
// read-only and the policy on login plugins carry over; a server, credentials or
// namespace from flags do not.
func (c *Client) WithContext(name string) (*Client, error) {
	flags := genericclioptions.NewConfigFlags(false)
	flags.Context = &name
	flags.KubeConfig, flags.Timeout, flags.CacheDir = c.flags.KubeConfig, c.flags.Timeout, c.flags.CacheDir
	flags.Impersonate, flags.ImpersonateUID = c.flags.Impersonate, c.flags.ImpersonateUID
	flags.ImpersonateGroup, flags.ImpersonateUserExtra = c.flags.ImpersonateGroup, c.flags.ImpersonateUserExtra
	flags.WrapConfigFn = c.flags.WrapConfigFn
	return Connect(flags, c.Info.ReadOnly, c.extra...)
}

// REST returns the client for requests that this package does not make itself.
func (c *Client) REST() *rest.RESTClient { return c.rest }
