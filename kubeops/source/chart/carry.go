package chart

import (
	"maps"
	"slices"

	"github.com/kamend/kamend/kubeops/object"
)

// carry makes in own, a value, the change from have to want, which is the output that own is
// printed into. What own has as a template, and what the output has from elsewhere, stays so.
func carry(own, have, want any) any {
	if object.Equal(have, want) {
		return own
	}
	_, wasMap := have.(object.Object)
	_, isMap := want.(object.Object)
	_, wasList := have.([]any)
	_, isList := want.([]any)
	switch {
	case isMap && wasMap, wasMap && want == nil:
		return carryMap(asA[object.Object](own), asA[object.Object](have), asA[object.Object](want))
	case isList && wasList, wasList && want == nil:
		return carryList(asA[[]any](own), asA[[]any](have), asA[[]any](want))
	}
	return want
}

func carryMap(own, have, want object.Object) object.Object {
	result := object.Object{}
	maps.Copy(result, own)
	for _, key := range object.Keys(have, want) {
		switch {
		case object.Equal(have[key], want[key]):
		case want[key] == nil:
			delete(result, key)
		default:
			result[key] = carry(own[key], have[key], want[key])
		}
	}
	return result
}

func carryList(own, have, want []any) []any {
	// made has, for each item of have, the one of own that made it, or -1.
	made := pair(have, own)
	result := []any{}
	for i, was := range pair(want, have) {
		switch {
		case was < 0:
			result = append(result, want[i])
		case made[was] >= 0:
			result = append(result, carry(own[made[was]], have[was], want[i]))
		}
	}
	return result
}

// pair returns for each of these its index in those, or -1. Items pair if they are
// equal, or else have one name, or else are all that is left on both sides.
func pair(these, those []any) []int {
	pairs := slices.Repeat([]int{-1}, len(these))
	taken := make([]bool, len(those))
	sameName := func(a, b any) bool { return nameOf(a) != "" && nameOf(a) == nameOf(b) }
	whatIsLeft := func(any, any) bool { return len(these) == len(those) }
	for _, alike := range []func(a, b any) bool{object.Equal, sameName, whatIsLeft} {
		for i := range these {
			for j := range those {
				if pairs[i] < 0 && !taken[j] && alike(these[i], those[j]) {
					pairs[i], taken[j] = j, true
				}
			}
		}
	}
	return pairs
}
