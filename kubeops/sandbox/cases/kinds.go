package cases

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox"
)

// Kinds loads the manifests in testdata/kinds that a server of the given minor version takes.
func Kinds(minor int) ([]object.Object, error) {
	root, err := moduleRoot()
	if err != nil {
		return nil, err
	}
	files, _ := filepath.Glob(filepath.Join(root, "testdata", "kinds", "*.yaml"))
	var all []object.Object
	for _, file := range files {
		var since int
		if _, err := fmt.Sscanf(filepath.Base(file), "since-1.%d.yaml", &since); err == nil && since > minor {
			continue
		}
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		documents, err := sandbox.Parse(data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		all = append(all, documents...)
	}
	if len(all) == 0 {
		return nil, errors.New("testdata/kinds holds no manifests")
	}
	return all, nil
}
