package follow

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/secret"
)

// secrets are those of a push, before and after it. A log or an event may quote their values.
type secrets []object.Object

func (all secrets) fromLog(line string) string { return secret.Scrub(line, all...) }

// fromMessage spares the Secrets' own names and keys. They are no secret, a value
// may well hold one, and "couldn't find key (hidden)" would help nobody.
func (all secrets) fromMessage(message string) string {
	if len(all) == 0 {
		return message
	}
	public := map[string]bool{}
	for _, o := range all {
		ref := object.RefOf(o)
		for _, name := range append(slices.Collect(maps.Keys(object.Map(o, secret.Data))), ref.Namespace, ref.Name) {
			public[name] = true
		}
	}
	var scrubbed strings.Builder
	from := 0
	for _, at := range name.FindAllStringIndex(message, -1) {
		if word := strings.TrimRight(message[at[0]:at[1]], "."); public[word] {
			scrubbed.WriteString(all.fromLog(message[from:at[0]]) + word)
			from = at[0] + len(word)
		}
	}
	return scrubbed.String() + all.fromLog(message[from:])
}

var name = regexp.MustCompile(`[A-Za-z0-9._-]+`)
