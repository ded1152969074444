package chart

import (
	"fmt"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/source"
	"github.com/kamend/kamend/kubeops/text"
)

// fileLayer reads a values file, with its pending edits.
func fileLayer(files source.Files, path string) (layer, error) {
	path = source.Resolve(path)
	name := text.Safe(files.Name(path))
	data, err := files.Read(path)
	if err != nil {
		return layer{}, err
	}
	l, err := layerOf(name, data)
	if source.IsEncrypted(l.values) {
		return l, source.Encrypted(name)
	}
	l.path = path
	return l, err
}

// writeLayers edits the files of those layers whose values have changed.
func writeLayers(files source.Files, before, after release) (source.Files, error) {
	for i, l := range after.layers {
		if l.path == "" || object.Equal(l.values, before.layers[i].values) {
			continue
		}
		documents, err := files.Documents(l.path)
		if err == nil && len(documents) > 1 {
			err = fmt.Errorf("%s has several documents, which versions of Helm read in different ways. Make it one.", l.name)
		}
		if err == nil {
			files, err = files.Rewrite(l.path, 0, l.values, nil)
		}
		if err != nil {
			return files, err
		}
	}
	return files, nil
}
