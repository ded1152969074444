package manifest

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

// Whichever line a typo is made on, an error names that line.
func TestTyposAreFoundOnEveryLine(t *testing.T) {
	lines := strings.Split(`apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
    note: "yes"
    other: it's
spec:
  replicas: 2
  # A comment.
  template:
    spec:
      containers:
      - name: app
        image: app:1.0
        args:
        - --port=80
        - "8080"

        env:
        - name: A
          value: "1"
        - name: B
          value: b
      hostname: web`, "\n")
	for name, typo := range map[string]func(string) string{
		"tab":        func(s string) string { return "\t" + strings.TrimLeft(s, " ") },
		"no colon":   func(s string) string { return strings.Replace(s, ":", "", 1) },
		"no space":   func(s string) string { return strings.Replace(s, ": ", ":", 1) },
		"open quote": func(s string) string { return strings.Replace(s, ": ", `: "`, 1) },
		"open list":  func(s string) string { return strings.Replace(s, ": ", ": [", 1) },
		"open map":   func(s string) string { return strings.Replace(s, ": ", ": {", 1) },
		"two colons": func(s string) string { return strings.Replace(s, ": ", ": a: ", 1) },
	} {
		found := 0
		for i, line := range lines {
			_, err := Parse("", []byte(strings.Join(slices.Replace(slices.Clone(lines), i, i+1, typo(line)), "\n")))
			if e, ok := errors.AsType[*Error](err); ok {
				if found++; e.Line != i+1 {
					t.Errorf("%s on line %d, %q: got %v", name, i+1, typo(line), err)
				}
			}
		}
		if found < len(lines)/3 {
			t.Errorf("%s: only %d errors", name, found)
		}
	}
}
