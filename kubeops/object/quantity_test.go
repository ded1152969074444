package object

import "testing"

func TestQuantitiesAreComparedByAmount(t *testing.T) {
	for _, c := range []struct {
		a, b          any
		same, exceeds bool
	}{
		{"500m", 0.5, true, false},
		{"1Ki", int64(1024), true, false},
		{" 1 ", "1000m", true, false},
		{"1Gi", "1G", false, true},
		{"1G", "1Gi", false, false},
		{"many", "many", false, false},
		{int64(1), nil, false, false},
		{"1e999999999", int64(1), false, false},
	} {
		if same, exceeds := SameQuantity(c.a, c.b), Exceeds(c.a, c.b); same != c.same || exceeds != c.exceeds {
			t.Errorf("%v and %v: same is %t, and exceeds is %t", c.a, c.b, same, exceeds)
		}
	}
}
