package refs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
)

// Expansion is a $(NAME) in a container's command, args or env that only its envFrom can fill in.
// If no source has the key, the text stays as it is, which is how a shell gets its $(date).
type Expansion struct {
	Name string
	// Sources are the keys that would give it a value. Any one of them will do.
	Sources []Reference
}

// variable also matches $$, so that the escaped $$(NAME) is passed over.
var variable = regexp.MustCompile(`\$\$|\$\(([^)]+)\)`)

// Expansions returns those of the containers of o.
func Expansions(o object.Object) (all []Expansion) {
	ref := object.RefOf(o)
	keys, hasPods := podSpecs[ref.Type()]
	if !hasPods {
		return nil
	}
	for _, container := range (place{content: object.Map(o, keys...)}).find(containers) {
		for _, name := range leftToEnvFrom(container) {
			if sources := sourcesOf(name, container, ref.Namespace); sources != nil {
				all = append(all, Expansion{name, sources})
			}
		}
	}
	return all
}

// leftToEnvFrom returns the names that a container expands and its env has not set by then.
func leftToEnvFrom(container place) (names []string) {
	var known []string
	expand := func(value any) {
		written, _ := value.(string)
		for _, match := range variable.FindAllStringSubmatch(written, -1) {
			if name := match[1]; name != "" && !slices.Contains(known, name) {
				known, names = append(known, name), append(names, name)
			}
		}
	}
	for _, v := range container.under("env") {
		expand(v.content["value"])
		known = append(known, object.String(v.content, "name"))
	}
	for _, word := range slices.Concat(object.List(container.content, "command"), object.List(container.content, "args")) {
		expand(word)
	}
	return names
}

func sourcesOf(name string, container place, namespace string) (sources []Reference) {
	for _, from := range container.under("envFrom") {
		target, field := configMap, "configMapRef"
		if from.content[field] == nil {
			target, field = secret, "secretRef"
		}
		target.Namespace, target.Name = namespace, object.String(from.content, field, "name")
		if key, fits := strings.CutPrefix(name, object.String(from.content, "prefix")); fits {
			sources = append(sources, Reference{Target: target, Key: key, Use: Variable})
		}
	}
	return sources
}
