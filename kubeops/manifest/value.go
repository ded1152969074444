package manifest

import (
	"strings"

	"github.com/kamend/kamend/kubeops/schema"
)

// Value reads text as a document would have it in a field with the schema s. Its errors are of type [*Error].
func Value(text string, s *schema.Schema) (any, error) {
	// As the only field of a document, it is read by the same rules, and within the same limits.
	docs, err := Parse("", []byte("apiVersion: v1\nkind: Value\nvalue:\n  "+strings.ReplaceAll(text, "\n", "\n  ")))
	if err != nil {
		return nil, err
	}
	o, err := docs[0].Decode(&schema.Schema{Properties: map[string]*schema.Schema{"value": s}})
	return o["value"], err
}
