package object

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

// Quantity reads a string or a number as an amount, such as 500m or 2Gi.
func Quantity(v any) (resource.Quantity, bool) {
	switch v.(type) {
	case string, int64, float64:
		// Parsing a huge exponent takes as long as writing the number out.
		text := strings.TrimSpace(fmt.Sprint(v))
		if i := strings.LastIndexAny(text, "eE"); i >= 0 && len(text)-i > len("e-999") {
			return resource.Quantity{}, false
		}
		q, err := resource.ParseQuantity(text)
		return q, err == nil
	}
	return resource.Quantity{}, false
}

// Exceeds reports whether a and b are quantities and a is the greater.
func Exceeds(a, b any) bool {
	x, okX := Quantity(a)
	y, okY := Quantity(b)
	return okX && okY && x.Cmp(y) > 0
}

// SameQuantity reports whether a and b are quantities of one amount, however they are spelled.
func SameQuantity(a, b any) bool {
	x, okX := Quantity(a)
	y, okY := Quantity(b)
	return okX && okY && x.Cmp(y) == 0
}
