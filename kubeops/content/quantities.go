package content

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

// amount is a quantity as it was typed.
type amount struct {
	typed, digits, unit string
	number              float64
	// place is the field names that lead to it, joined by dots.
	place string
}

// measures say, for the names of resources, what is wrong with an amount.
var measures = []struct {
	names *regexp.Regexp
	judge func(amount) string
}{
	{regexp.MustCompile(`^(requests\.|limits\.)?cpu$`), judgeCPU},
	{regexp.MustCompile(`^(requests\.|limits\.)?(memory|storage|ephemeral-storage|hugepages-\w+)$|storageclass\.storage\.k8s\.io/requests\.storage$|^sizeLimit$`), judgeBytes},
}

var (
	amountPattern = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)( ?[A-Za-z]*)$`)
	// knownPlaces hold a quantity whatever the schema says, as a custom resource's does not tell.
	knownPlaces = regexp.MustCompile(`[rR]esources\.(requests|limits)\.[^.]+$|\.(minAllowed|maxAllowed)\.[^.]+$|\.hard\.|\.emptyDir\.sizeLimit$|[rR]esource\.target\.(averageValue|value)$`)
	ofContainer = regexp.MustCompile(`[rR]esources\.(requests|limits)\.cpu$`)
	// A ratio has no unit, and a tiny minimum is a way to say "any".
	rightlyBare = regexp.MustCompile(`\.(maxLimitRequestRatio|min)\.[^.]+$`)
	byteUnit    = regexp.MustCompile(`^(?i)([kmgtp])i?b?$`)
	validUnit   = regexp.MustCompile(`^([numkMGTPE]|[KMGTPE]i)?$`)
)

// checkQuantities warns of each amount that cannot be meant, and that the change brings in.
func checkQuantities(c Change) []finding.Finding {
	slips := slipsIn(c.Desired, c.Schema)
	if slips == nil {
		return nil
	}
	// An old slip is at the same path or, if its item was renamed or moved, at a like one.
	old := slipsIn(c.Live, c.Schema)
	for _, spell := range []func(object.Path) string{object.Path.String, placeOf} {
		id := func(f finding.Finding) string { return spell(f.Path) + f.Message }
		slips, old = unmatched(slips, old, id), unmatched(old, slips, id)
	}
	return slips
}

// unmatched returns the findings that are left when each of others cancels one.
func unmatched(findings, others []finding.Finding, id func(finding.Finding) string) (left []finding.Finding) {
	counts := map[string]int{}
	for _, f := range others {
		counts[id(f)]++
	}
	for _, f := range findings {
		counts[id(f)]--
		if counts[id(f)] < 0 {
			left = append(left, f)
		}
	}
	return left
}

func slipsIn(o object.Object, s *schema.Schema) (findings []finding.Finding) {
	eachScalar(nil, object.Without(object.Without(o, "status"), "metadata"), s, func(p object.Path, v any, s *schema.Schema) {
		if message := judgeAmount(o, p, v, s); message != "" {
			findings = append(findings, finding.NewWarning(finding.Content, finding.Rule, p, message))
		}
	})
	return findings
}

// eachScalar visits the strings and numbers that could be an amount.
func eachScalar(p object.Path, v any, s *schema.Schema, visit func(object.Path, any, *schema.Schema)) {
	switch v := v.(type) {
	case object.Object:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			eachScalar(p.Field(key), v[key], s.Field(key), visit)
		}
	case []any:
		for i, item := range v {
			eachScalar(p.Item(i, s.KeysOf(item)...), item, s.Item(), visit)
		}
	case string, int64, float64:
		if amountPattern.MatchString(fmt.Sprint(v)) {
			visit(p, v, s)
		}
	}
}

func placeOf(p object.Path) string {
	var place strings.Builder
	for _, step := range p {
		if !step.Item {
			place.WriteString("." + step.Field)
		}
	}
	return place.String()
}

func judgeAmount(o object.Object, p object.Path, v any, s *schema.Schema) string {
	parts := amountPattern.FindStringSubmatch(fmt.Sprint(v))
	a := amount{typed: parts[0], digits: parts[1], unit: parts[2], place: placeOf(p)}
	a.number, _ = strconv.ParseFloat(a.digits, 64)
	// A field that takes only numbers has a unit of its own.
	hasQuantity := s.Is(schema.Quantity) || knownPlaces.MatchString(a.place) && !s.Is(schema.Integer) && !s.Is(schema.Number)
	if !hasQuantity {
		return ""
	}
	name := p[len(p)-1].Field
	if len(p) > 2 && p[len(p)-2].Field == "target" {
		// An autoscaler names the resource beside its target.
		metric, _ := p[:len(p)-2].Field("name").Get(o)
		name, _ = metric.(string)
	}
	for _, m := range measures {
		if m.names.MatchString(name) {
			return m.judge(a)
		}
	}
	return ""
}

func judgeBytes(a amount) string {
	// The server itself spells 1.1Gi as 1181116006400m, so only small amounts are slips.
	const fewBytes, mostGi = 100_000, 64
	prefix := byteUnit.FindStringSubmatch(strings.TrimSpace(a.unit))
	switch {
	case prefix != nil && !validUnit.MatchString(a.unit):
		return unreadable + fmt.Sprintf("%s. Write %s%si.", a.typed, a.digits, strings.ToUpper(prefix[1]))
	case a.number == 0 || a.number >= fewBytes || rightlyBare.MatchString(a.place):
	case a.unit == "m":
		return fmt.Sprintf("%s is %s bytes, since m means a thousandth. Write %sMi.", a.typed, strconv.FormatFloat(a.number/1000, 'f', -1, 64), a.digits)
	case a.unit == "" && (a.number <= mostGi || strings.HasSuffix(a.place, "storage")):
		return fmt.Sprintf("%s with no unit is a number of bytes. Write %[1]sGi or %[1]sMi.", a.typed)
	case a.unit == "":
		return fmt.Sprintf("%s with no unit is a number of bytes. Write %[1]sMi.", a.typed)
	}
	return ""
}

func judgeCPU(a amount) string {
	unit := strings.TrimSpace(a.unit)
	switch {
	case !validUnit.MatchString(a.unit) && strings.HasPrefix(strings.ToLower(unit), "m"):
		return unreadable + fmt.Sprintf("%s. Write %sm for thousandths of a core.", a.typed, a.digits)
	case a.number == 0:
	case unit == "M" || unit == "Mi":
		return fmt.Sprintf("%s of CPU is millions of cores. Write %sm for thousandths of a core.", a.typed, a.digits)
	case unit == "G" || unit == "Gi":
		return fmt.Sprintf("%s of CPU is billions of cores. Write %s for whole cores, or put it under memory.", a.typed, a.digits)
	// Machines have 96, 128 or 192 cores, and a quota may have thousands.
	case unit == "" && a.number >= 100 && math.Mod(a.number, 50) == 0 && ofContainer.MatchString(a.place):
		return fmt.Sprintf("%s of CPU is %[1]s whole cores. Write %[1]sm for thousandths of a core.", a.typed)
	}
	return ""
}
