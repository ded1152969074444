package rules

import (
	"fmt"
	"strings"
)

// markdownTable returns the rules for built-in kinds as a Markdown table.
func markdownTable() string {
	var b strings.Builder
	b.WriteString("| kind | fields | a change is | condition |\n| --- | --- | --- | --- |\n")
	for _, r := range allRules {
		kinds := "any"
		for i, kind := range r.kinds {
			if name, _, _ := strings.Cut(kind, "."); i == 0 {
				kinds = name
			} else {
				kinds += ", " + name
			}
		}
		if r.subresource != "" {
			kinds += ", through `" + r.subresource + "`"
		}
		fields := code(r.fields)
		if r.except != nil {
			fields += " except " + code(r.except)
		}
		result := "refused"
		if r.ignored {
			result = "ignored"
		}
		fmt.Fprintf(&b, "| %s | %s | %s | %s |\n", kinds, fields, result, r.condition)
	}
	return b.String()
}

func code(paths []string) string { return "`" + strings.Join(paths, "`, `") + "`" }
