package rules

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/text"
)

// CheckLimits returns an error finding for each required field that u.Desired
// lacks, and each value outside its pattern, format or bounds. U.Live is nil for a
// new object. As on the server, what an update leaves alone may stay invalid.
// It quotes no value.
func CheckLimits(u Update) []finding.Finding {
	if u.Schema == nil || u.Desired == nil || u.Subresource != "" && u.Subresource != "status" {
		return nil
	}
	c := limitCheck{kind: object.RefOf(u.Desired), custom: u.Schema.Custom}
	var old any
	if u.Live != nil {
		old = u.Live
	}
	written := u.Desired
	switch {
	case u.Subresource == "status":
		written = object.With(u.Live, u.Desired["status"], "status")
	case u.HasStatus || !c.custom:
		written = object.With(u.Desired, u.Live["status"], "status")
	}
	if c.custom {
		c.walk(nil, stored(old, u.Schema), stored(written, u.Schema), u.Schema)
	} else if u.Subresource == "" && schema.BuiltIn(c.kind.GVK()) != nil {
		c.walk(nil, old, written, u.Schema)
	}
	return c.found
}

type limitCheck struct {
	kind   object.Ref
	custom bool
	found  []finding.Finding
}

func (c *limitCheck) add(p object.Path, format string, args ...any) {
	c.found = append(c.found, finding.NewError(finding.Invalid, finding.Schema, p, text.Safe(fmt.Sprintf(format, args...))))
}

func (c *limitCheck) walk(p object.Path, old, now any, s *schema.Schema) {
	// Validate reports a value of the wrong type.
	if s == nil || now == nil || object.Equal(old, now) || expectedType(now, s) != "" || c.isUnvalidated(p) {
		return
	}
	if want := c.broken(now, s); want != "" {
		c.add(p, "%s must %s.", subject(p), want)
	}
	if m, isMap := now.(object.Object); isMap {
		for _, name := range s.Required {
			if c.lacks(old, m, name) {
				c.add(p.Field(name), "%s needs the field %s.", subject(p), name)
			}
		}
		for _, key := range slices.Sorted(maps.Keys(m)) {
			c.walk(p.Field(key), asMap(old)[key], m[key], s.Field(key))
		}
	}
	pastOf := c.pastItems(asList(old), s)
	for i, item := range asList(now) {
		c.walk(p.Item(i, s.KeysOf(item)...), pastOf(item), item, s.Items)
	}
}

// pastItems returns a function that finds an item's old value, or nil. The server
// pairs a custom resource's items only by their keys.
func (c *limitCheck) pastItems(old []any, s *schema.Schema) func(item any) any {
	id := func(item any) string {
		if s.Keyed() {
			return object.Path{}.Item(0, s.KeysOf(item)...).String()
		}
		return fmt.Sprint(item)
	}
	past := map[string]any{}
	if s.Keyed() || !c.custom {
		for _, item := range old {
			past[id(item)] = item
		}
	}
	return func(item any) any {
		if len(past) == 0 {
			return nil
		}
		return past[id(item)]
	}
}

// neededFields are the names under which a built-in kind's required fields are in
// fact needed. Go types are marked required for their spelling alone, and the
// server takes many others as empty, such as a header's value.
var neededFields = []string{
	"addressType", "addresses", "admissionReviewVersions", "backend", "claimName", "clientConfig", "containerPort", "containers",
	"devicePath", "driver", "effect", "expression", "fieldPath", "handler", "ip", "jobTemplate", "key", "maxReplicas", "maxSkew",
	"mountPath", "name", "nodeSelectorTerms", "operator", "path", "pathType", "paths", "port", "priorityLevelConfiguration",
	"provisioner", "roleRef", "scaleTargetRef", "schedule", "selector", "sideEffects", "template", "topologyKey", "verbs",
	"whenUnsatisfiable",
}

func (c *limitCheck) lacks(old any, now object.Object, name string) bool {
	value, present := now[name]
	if c.custom {
		return !present
	}
	return value == nil && slices.Contains(neededFields, name) && (old == nil || asMap(old)[name] != nil)
}

// statefulSetTemplates are checked only when a Pod or a claim is made from them, by some versions.
var statefulSetTemplates = parsePatterns([]string{"spec.template.spec", "spec.volumeClaimTemplates"})

func (c *limitCheck) isUnvalidated(p object.Path) bool {
	return c.kind.Kind == "StatefulSet" && !c.custom && statefulSetTemplates.cover(p)
}

// checkedFormats are those that every supported server holds a custom resource to.
var checkedFormats = map[string]string{
	"uri": "a URI", "email": "an email address", "hostname": "a host name", "ipv4": "an IPv4 address", "ipv6": "an IPv6 address",
	"cidr": "an address range, such as 10.0.0.0/8", "mac": "a MAC address", "uuid": "a UUID",
	"date": "a date, such as 2030-01-31", "duration": "a duration, such as 1h30m",
}

// broken says what value must do, or returns "" if it is within the limits of s.
func (c *limitCheck) broken(value any, s *schema.Schema) string {
	str, isString := value.(string)
	if name := checkedFormats[s.Format]; c.custom && isString && name != "" && !strfmt.Default.Validates(s.Format, str) {
		return "be " + name
	}
	for _, limit := range limitsOf(s.Limits) {
		if limit.brokenBy(value) {
			return limit.verb + " " + limit.words
		}
	}
	return ""
}

// limit is one keyword of schema.Limits. It passes a value of a type that it is not about.
type limit struct {
	// verb and words complete "it must": "be" "at least 1".
	verb, words string
	brokenBy    func(value any) bool
}

// Bounds says in words what l allows, such as "at least 1" and "at most 63 characters".
func Bounds(l *schema.Limits) (words []string) {
	for _, limit := range limitsOf(l) {
		words = append(words, limit.words)
	}
	return words
}

// limitsOf leaves numbers and patterns to the server's own validator.
func limitsOf(l *schema.Limits) (all []limit) {
	if l == nil {
		return nil
	}
	number := func(bound *float64, words string, broken func(value any, bound float64) bool) {
		if bound != nil {
			all = append(all, limit{"be", words + " " + strconv.FormatFloat(*bound, 'f', -1, 64), func(value any) bool {
				_, isFloat := value.(float64)
				_, isInt := value.(int64)
				return (isFloat || isInt) && broken(value, *bound)
			}})
		}
	}
	number(l.Minimum, choose(l.ExclusiveMinimum, "more than", "at least"), func(v any, bound float64) bool {
		return validate.MinimumNativeType("", "", v, bound, l.ExclusiveMinimum) != nil
	})
	number(l.Maximum, choose(l.ExclusiveMaximum, "less than", "at most"), func(v any, bound float64) bool {
		return validate.MaximumNativeType("", "", v, bound, l.ExclusiveMaximum) != nil
	})
	number(l.MultipleOf, "a multiple of", func(v any, factor float64) bool { return validate.MultipleOfNativeType("", "", v, factor) != nil })
	all = append(all, sizeLimits(l.MinLength, l.MaxLength, "character", func(s string) int { return len([]rune(s)) })...)
	all = append(all, sizeLimits(l.MinItems, l.MaxItems, "item", func(list []any) int { return len(list) })...)
	all = append(all, sizeLimits(l.MinProperties, l.MaxProperties, "field", func(m object.Object) int { return len(m) })...)
	if l.Pattern != "" {
		all = append(all, limit{"match the", "pattern " + l.Pattern, func(value any) bool {
			s, isString := value.(string)
			return isString && validate.Pattern("", "", s, l.Pattern) != nil
		}})
	}
	return all
}

func sizeLimits[T any](least, most *int64, unit string, size func(T) int) (all []limit) {
	add := func(words string, bound int64, broken func(n int64) bool) {
		all = append(all, limit{"have", words + text.Count(int(bound), unit), func(value any) bool {
			v, fits := value.(T)
			return fits && broken(int64(size(v)))
		}})
	}
	if least != nil && *least > 0 {
		add("at least ", *least, func(n int64) bool { return n < *least })
	}
	if most != nil {
		add("at most ", *most, func(n int64) bool { return n > *most })
	}
	return all
}

func choose(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}
