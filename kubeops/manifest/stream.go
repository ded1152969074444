package manifest

import (
	"bytes"

	"github.com/kamend/kamend/kubeops/object"
)

// Join puts the texts of documents in one stream.
func Join(documents [][]byte) []byte { return bytes.Join(documents, []byte("---\n")) }

// PrintAll prints objects as one stream of documents.
func PrintAll(objects []object.Object) []byte {
	documents := make([][]byte, len(objects))
	for i, o := range objects {
		documents[i] = Print(o)
	}
	return Join(documents)
}
