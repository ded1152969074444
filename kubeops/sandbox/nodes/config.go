package nodes

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientv1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/utils/ptr"
)

// A config reads the ConfigMaps and Secrets of a namespace for a Pod. Its errors
// are worded as the kubelet's.
type config struct {
	core      clientv1.CoreV1Interface
	namespace string
}

// A source is a reference to a ConfigMap or a Secret.
type source struct {
	kind, name string
	optional   *bool
}

const (
	configMap = "ConfigMap"
	secret    = "Secret"
)

// read returns a source's data, which is empty if it is optional and not there.
// Only a volume sees a ConfigMap's binary data.
func (c config) read(ctx context.Context, s source, forVolume bool) (map[string]string, error) {
	var binary map[string][]byte
	data := map[string]string{}
	if s.kind == secret {
		found, err := c.core.Secrets(c.namespace).Get(ctx, s.name, metav1.GetOptions{})
		if err != nil {
			return nil, s.explain(err, "secret")
		}
		binary = found.Data
	} else {
		found, err := c.core.ConfigMaps(c.namespace).Get(ctx, s.name, metav1.GetOptions{})
		if err != nil {
			return nil, s.explain(err, "configmap")
		}
		if found.Data != nil {
			data = found.Data
		}
		if forVolume {
			binary = found.BinaryData
		}
	}
	for key, value := range binary {
		data[key] = string(value)
	}
	return data, nil
}

// explain names the kind in the singular, as the kubelet's cache does.
func (s source) explain(err error, noun string) error {
	switch {
	case !apierrors.IsNotFound(err):
		return err
	case s.required():
		return fmt.Errorf("%s %q not found", noun, s.name)
	}
	return nil
}

func (s source) required() bool { return !ptr.Deref(s.optional, false) }

// environment returns the variables that a container would start with now.
func (c config) environment(ctx context.Context, container *corev1.Container) (map[string]string, error) {
	env := map[string]string{}
	for _, from := range container.EnvFrom {
		var s source
		if ref := from.ConfigMapRef; ref != nil {
			s = source{configMap, ref.Name, ref.Optional}
		} else {
			s = source{secret, from.SecretRef.Name, from.SecretRef.Optional}
		}
		data, err := c.read(ctx, s, false)
		if err != nil {
			return nil, err
		}
		for key, value := range data {
			env[from.Prefix+key] = value
		}
	}
	for _, variable := range container.Env {
		var s source
		var key string
		switch from := ptr.Deref(variable.ValueFrom, corev1.EnvVarSource{}); {
		case from.ConfigMapKeyRef != nil:
			s, key = source{configMap, from.ConfigMapKeyRef.Name, from.ConfigMapKeyRef.Optional}, from.ConfigMapKeyRef.Key
		case from.SecretKeyRef != nil:
			s, key = source{secret, from.SecretKeyRef.Name, from.SecretKeyRef.Optional}, from.SecretKeyRef.Key
		default:
			env[variable.Name] = variable.Value
			continue
		}
		data, err := c.read(ctx, s, false)
		if err != nil {
			return nil, err
		}
		if value, found := data[key]; found {
			env[variable.Name] = value
		} else if s.required() {
			return nil, fmt.Errorf("couldn't find key %s in %s %s/%s", key, s.kind, c.namespace, s.name)
		}
	}
	return env, nil
}

// mount says why a volume cannot be mounted, if it cannot.
func (c config) mount(ctx context.Context, volume corev1.Volume) error {
	if v := volume.ConfigMap; v != nil {
		return c.project(ctx, source{configMap, v.Name, v.Optional}, v.Items)
	}
	if v := volume.Secret; v != nil {
		return c.project(ctx, source{secret, v.SecretName, v.Optional}, v.Items)
	}
	for _, part := range ptr.Deref(volume.Projected, corev1.ProjectedVolumeSource{}).Sources {
		var err error
		// Admission gives every Pod the root certificate, which only the controllers publish.
		if v := part.ConfigMap; v != nil && v.Name != "kube-root-ca.crt" {
			err = c.project(ctx, source{configMap, v.Name, v.Optional}, v.Items)
		} else if v := part.Secret; v != nil {
			err = c.project(ctx, source{secret, v.Name, v.Optional}, v.Items)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c config) project(ctx context.Context, s source, items []corev1.KeyToPath) error {
	data, err := c.read(ctx, s, true)
	if err != nil || !s.required() {
		return err
	}
	for _, item := range items {
		switch _, found := data[item.Key]; {
		case found:
		case s.kind == secret:
			return fmt.Errorf("references non-existent secret key: %s", item.Key)
		default:
			return fmt.Errorf("configmap references non-existent config key: %s", item.Key)
		}
	}
	return nil
}
