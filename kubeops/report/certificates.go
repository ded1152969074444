package report

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/certificate"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/secret"
)

// Readable returns an object as it is shown while nothing is revealed. A Secret's
// values are masked, and say so if they differ from those of an earlier version.
// A certificate is public, so it is described. Both objects are after secret.Decode.
func Readable(earlier, o object.Object) object.Object {
	return withCertificates(secret.MaskChanged(earlier, o), earlier, o)
}

// withCertificates returns shown, which is o once masked, with o's certificates described.
func withCertificates(shown, earlier, o object.Object) object.Object {
	if o == nil {
		return nil
	}
	if !secret.Is(o) {
		return describeAll(shown).(object.Object)
	}
	for key := range object.Map(o, secret.StringData) {
		was, now := object.String(earlier, secret.StringData, key), object.String(o, secret.StringData, key)
		before, _ := describeSecret(was, was)
		// A change that the descriptions would not show keeps its mask, which does.
		if after, found := describeSecret(was, now); found && (was == now || before != after) {
			shown = object.With(shown, after, secret.StringData, key)
		}
	}
	return shown
}

// describeSecret masks all of a value but its certificates.
func describeSecret(was, now string) (described string, found bool) {
	var oldParts []string
	certificate.Describe(was, func(part string) string {
		oldParts = append(oldParts, part)
		return ""
	})
	return certificate.Describe(now, func(part string) string {
		if strings.TrimSpace(part) == "" {
			return part
		}
		mask := secret.Masked
		if was != "" && !slices.Contains(oldParts, part) {
			mask = secret.MaskedNew
		}
		if strings.HasPrefix(strings.TrimPrefix(part, "\r"), "\n") {
			mask = "\n" + mask
		}
		return mask + "\n"
	})
}

func describeAll(v any) any {
	switch v := v.(type) {
	case object.Object:
		out := maps.Clone(v)
		for key, inner := range v {
			out[key] = describeAll(inner)
		}
		return out
	case []any:
		out := slices.Clone(v)
		for i, item := range v {
			out[i] = describeAll(item)
		}
		return out
	case string:
		return describeText(v)
	}
	return v
}

// encodedBegin starts a certificate in base64, as in a webhook's caBundle.
var encodedBegin = base64.StdEncoding.EncodeToString([]byte(certificate.Begin))

func describeText(s string) string {
	keep := func(part string) string { return part }
	if strings.HasPrefix(s, encodedBegin) {
		raw, _ := base64.StdEncoding.DecodeString(s)
		described, found := certificate.Describe(string(raw), keep)
		// A key beside the certificates is not decoded for the screen.
		if found && base64.StdEncoding.EncodeToString(raw) == s && !strings.Contains(described, "PRIVATE KEY") {
			return "(in base64)\n" + described
		}
	}
	described, _ := certificate.Describe(s, keep)
	return described
}
