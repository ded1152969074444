package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// Context names the only context, and its cluster, in a sandbox's kubeconfig.
const Context = "sandbox"

// AddUser returns the credentials of a user who has no rights yet.
func (c *Cluster) AddUser(name string) (*rest.Config, error) {
	user, err := c.env.AddUser(envtest.User{Name: name}, &rest.Config{QPS: -1})
	if err != nil {
		return nil, err
	}
	return user.Config(), nil
}

// WriteKubeconfig saves config with a name for its user and a default
// namespace, which may be empty.
func WriteKubeconfig(path string, config *rest.Config, user, namespace string) error {
	return clientcmd.WriteToFile(api.Config{
		CurrentContext: Context,
		Contexts:       map[string]*api.Context{Context: {Cluster: Context, AuthInfo: user, Namespace: namespace}},
		Clusters: map[string]*api.Cluster{Context: {
			Server:                   strings.TrimSuffix(config.Host, "/"),
			CertificateAuthorityData: config.CAData,
			TLSServerName:            config.ServerName,
		}},
		AuthInfos: map[string]*api.AuthInfo{user: {
			ClientCertificateData: config.CertData,
			ClientKeyData:         config.KeyData,
			Token:                 config.BearerToken,
		}},
	}, path)
}

// Environ returns this process's environment, changed so that a client reaches
// only the cluster in kubeconfig, and keeps its config, state and caches under dir.
func Environ(kubeconfig, dir string) []string {
	// HELM_KUBEAPISERVER and its like would win over the kubeconfig.
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "HELM_") || strings.HasPrefix(entry, "KUBERNETES_")
	})
	return append(env,
		"KUBECONFIG="+kubeconfig,
		"KUBECACHEDIR="+filepath.Join(dir, "cache", "kube"),
		"XDG_CACHE_HOME="+filepath.Join(dir, "cache"),
		"XDG_CONFIG_HOME="+filepath.Join(dir, "config"),
		"XDG_DATA_HOME="+filepath.Join(dir, "data"),
		"XDG_STATE_HOME="+filepath.Join(dir, "state"),
	)
}
