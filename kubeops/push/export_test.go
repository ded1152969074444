package push

import "time"

// MadeAt returns the review as if it had been made at another time.
func (r Review) MadeAt(t time.Time) Review {
	r.made = t
	return r
}
