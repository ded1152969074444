package assign

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/secret"
)

// value reads the text for a field: as it is where the field is a string, and else as YAML.
func (a Assignment) value(s *schema.Schema) (any, error) {
	switch {
	case a.FromFile && s.Is(schema.String) && s.Format == "byte":
		return base64.StdEncoding.EncodeToString([]byte(a.Text)), nil
	case !utf8.ValidString(a.Text):
		return nil, errors.New("the value is not UTF-8 text; a ConfigMap takes other files under binaryData")
	case s.Is(schema.String), a.FromFile && (s == nil || s.Type == schema.Any):
		return a.Text, nil
	case strings.TrimSpace(a.Text) == "":
		// It is most often a shell variable that was not set.
		return nil, errors.New("the value is empty; --unset removes a field")
	}
	v, err := manifest.Value(a.Text, s)
	if fault, ok := errors.AsType[*manifest.Error](err); ok {
		return nil, errors.New("the value cannot be read: " + fault.Message)
	}
	return v, err
}

// applyToSecret makes an assignment under data or stringData, which are two spellings of the same keys.
func (a Assignment) applyToSecret(o object.Object) (object.Object, error) {
	if len(a.Path) != 2 || a.Path[1].Item {
		return nil, errors.New("a Secret's values are set one by one, as stringData.KEY")
	}
	key := a.Path[1].Field
	switch {
	case a.Unset:
	case a.FromFile || a.Path[0].Field == secret.StringData:
		a.Text = base64.StdEncoding.EncodeToString([]byte(a.Text))
	case !object.Has(secret.Decode(object.With(o, a.Text, secret.Data, key)), object.Fields(secret.StringData, key)):
		// Many a password is valid base64, and the mask would hide what it came to.
		return nil, fmt.Errorf("data takes the base64 of text, and this is not; set %s for plain text, or use --from-file for binary", object.Fields(secret.StringData, key))
	}
	if values := object.Map(o, secret.Data); a.Unset && values[key] == nil {
		return nil, Miss(fmt.Sprintf("there is no key %q%s", key, suggest(key, slices.Collect(maps.Keys(values)))))
	} else if a.Unset {
		return object.Without(o, secret.Data, key), nil
	}
	return object.With(o, a.Text, secret.Data, key), nil
}
