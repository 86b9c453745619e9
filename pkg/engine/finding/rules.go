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
	RuleInvalid = onRules.define("RuleInvalid", prism.SeverityError,
		"A stored PlacementRule is malformed, so it judges nothing.",
		"Correct the field.")
	RuleSelectsNothing = onRules.define("RuleSelectsNothing", prism.SeverityWarning,
		"A PlacementRule selects no object, or has a selector for a kind that does not exist.",
		"Correct `resourceSelectors`.")
)
