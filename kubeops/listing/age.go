package listing

import (
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"
)

const (
	day  = 24 * time.Hour
	year = 365 * day
)

var ageUnits = map[byte]time.Duration{'s': time.Second, 'm': time.Minute, 'h': time.Hour, 'd': day, 'y': year}

// Cell returns a row's text in a column, and when that text will next change:
// never (the zero time), unless it holds an age.
//
// The server sends ages as text, such as 3h5m or "2 (40s ago)". They are moved
// on from when they came, so they trail by less than their last unit, and a
// wrong clock on this machine does not matter.
func (t Table) Cell(r *Row, column int, now time.Time) (cell string, changes time.Time) {
	cell = r.cell(column)
	before, written, after := "", cell, ""
	if !t.Columns[column].age {
		open := strings.LastIndexByte(cell, '(')
		if open < 0 || !strings.HasSuffix(cell, " ago)") {
			return cell, time.Time{}
		}
		before, written, after = cell[:open+1], strings.TrimSuffix(cell[open+1:], " ago)"), " ago)"
	}
	age, ok := parseAge(written)
	if !ok {
		return cell, time.Time{}
	}
	age += time.Duration(max(now.Unix()-r.seen, 0)) * time.Second
	step := ageStep(age)
	return before + duration.HumanDuration(age) + after, time.Unix(now.Unix(), 0).Add(step - age%step)
}

// ageStep returns the smallest unit that Kubernetes shows of an age.
func ageStep(age time.Duration) time.Duration {
	switch {
	case age < 10*time.Minute:
		return time.Second
	case age < 8*time.Hour:
		return time.Minute
	case age < 8*day:
		return time.Hour
	}
	return day
}

func parseAge(s string) (age time.Duration, ok bool) {
	n, digits := 0, 0
	for i := range len(s) {
		if c := s[i]; c >= '0' && c <= '9' && digits < 6 {
			n, digits = n*10+int(c-'0'), digits+1
		} else if unit := ageUnits[c]; unit > 0 && digits > 0 && time.Duration(n) < (280*year-age)/unit {
			age, n, digits = age+time.Duration(n)*unit, 0, 0
		} else {
			return 0, false
		}
	}
	return age, s != "" && digits == 0
}
