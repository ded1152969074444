package sandbox

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	exactjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/yaml"
	sigsyaml "sigs.k8s.io/yaml"
)

// Parse reads YAML or JSON documents as kubectl does, with integers exact. It
// stands apart from kamend's own parser so that fixtures can test that one.
func Parse(data []byte) ([]map[string]any, error) {
	var objects []map[string]any
	reader := yaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(data)))
	for n := 1; ; n++ {
		document, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		if err == nil && !json.Valid(document) {
			document, err = sigsyaml.YAMLToJSON(document)
		}
		var obj map[string]any
		if err == nil {
			err = exactjson.Unmarshal(document, &obj)
		}
		if err != nil {
			return nil, fmt.Errorf("document %d: %w", n, err)
		}
		if obj != nil {
			objects = append(objects, obj)
		}
	}
}

// CreateNamespace makes a namespace and its default ServiceAccount, without
// which no Pod is admitted.
func (c *Cluster) CreateNamespace(ctx context.Context, name string) error {
	core := c.Client.CoreV1()
	_, err := core.Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}},
		metav1.CreateOptions{FieldManager: "kubectl-create"})
	if err != nil {
		return err
	}
	_, err = core.ServiceAccounts(name).Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "default"}}, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		return nil // the controller was quicker
	}
	return err
}
