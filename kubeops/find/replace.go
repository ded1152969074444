package find

import (
	"slices"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
)

// Replacing returns an intent for each hit, in their order. Each is how, with
// the hit's object and fields. Notes are said with each in the review.
func Replacing(hits []Hit, how intent.Replace, notes ...string) (intents []intent.Intent) {
	var findings []finding.Finding
	for _, note := range notes {
		findings = append(findings, finding.NewNote(finding.Unchecked, finding.Server, nil, note))
	}
	for _, hit := range slices.SortedFunc(slices.Values(hits), Compare) {
		how.Ref, how.Paths = hit.Target.Ref(), nil
		for _, f := range hit.Fields {
			how.Paths = append(how.Paths, f.Path)
		}
		intents = append(intents, intent.Noted{Intent: how, Findings: findings})
	}
	return intents
}
