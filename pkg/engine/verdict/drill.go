package verdict

import (
	"cmp"
	"fmt"
	"strings"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// summaryOf returns an outcome's counts, as one clause.
func summaryOf(outcome *prism.DrillOutcome) string {
	var parts []string
	for _, count := range []struct {
		objects int32
		what    string
	}{
		{outcome.Nowhere, "running nowhere"}, {outcome.Stranded, "partly stranded"}, {outcome.Reduced, "reduced"},
		{outcome.Moved, "moved"}, {outcome.DataLost, "losing data"}, {outcome.RulesBroken, "breaking a rule"},
	} {
		if count.objects > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count.objects, count.what))
		}
	}
	for _, survivor := range outcome.Survivors {
		for _, r := range survivor.Resources {
			if r.Overflows {
				parts = append(parts, "too little "+r.Name+" in "+survivor.Name)
			}
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "nothing runs there")
}
