package finding

import prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"

const onRules Section = "Placement rules"

// The reasons for what a PlacementRule forbids.
var (
	RuleViolated = onRules.define("RuleViolated", prism.SeverityError,
		"The object goes where a PlacementRule forbids, or to too few clusters or regions.",
		"Change what sends it there, which the message names.")
	RuleAtRisk = onRules.define("RuleAtRisk", prism.SeverityWarning,
		"Karmada could break a PlacementRule with no further edit.",
		"Close the way that the message names.")
)
