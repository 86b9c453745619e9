package webhook

import (
	"fmt"
	"slices"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/rules"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// phrases word the risks that deserve a warning, with the object and its clusters. They give no value
// from a manifest, as the caller may not be allowed the override that wrote it.
var phrases = map[prism.RiskType]string{
	prism.RiskDeletesData:        "this deletes the data of %s in %s",
	prism.RiskRemovedFromCluster: "this deletes %s from %s",
	prism.RiskGoesToDeadCluster:  "this sends replicas of %s to %s, which is not ready",
	prism.RiskDoesNotFit:         "after this, %s does not fit in %s",
	prism.RiskScaledDown:         "this scales down %s in %s",
	prism.RiskScaledUp:           "this scales up %s in %s",
	prism.RiskRefused:            "this changes an immutable field of %s in %s",
	prism.RiskRenamed:            "this leaves %s under a former name in %s",
	prism.RiskResumed:            "this releases the changes that were held back from %s in %s",
}

// linesFor returns a line for each risk to an object that the caller may get, the worst first, and whether others run one.
func linesFor(status *prism.PropagationPreviewStatus, may redact.Access) (lines []string, hidden bool) {
	for i := range status.Objects {
		key := model.KeyFor(status.Objects[i].Resource)
		if own := linesOf(key, &status.Objects[i]); len(own) > 0 && may.Allows(key) {
			lines = append(lines, own...)
		} else if len(own) > 0 {
			hidden = true
		}
	}
	return lines, hidden
}

func linesOf(key model.Key, change *prism.ObjectChange) (lines []string) {
	clusters := map[prism.RiskType][]string{}
	for _, risk := range change.Risks {
		clusters[risk.Type] = append(clusters[risk.Type], risk.Cluster)
	}
	for _, f := range change.FindingsIntroduced {
		if line := ruleLine(key, f); line != "" && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	for _, risk := range prism.RiskTypes() {
		if phrases[risk] != "" && len(clusters[risk]) > 0 {
			lines = append(lines, fmt.Sprintf(phrases[risk], key, words.Some(clusters[risk])))
		}
	}
	if len(lines) == 0 && len(clusters[prism.RiskLosesAllPolicies]) > 0 {
		lines = append(lines, fmt.Sprintf("after this, no policy selects %s", key))
	}
	for _, f := range change.FindingsIntroduced {
		if f.Severity == prism.SeverityError && !f.Ignored && !rules.IsViolation(f) {
			lines = append(lines, fmt.Sprintf("after this, %s fails with %s", key, f.Reason))
		}
	}
	return lines
}

// ruleLine is empty for a finding that is not of a rule.
func ruleLine(key model.Key, f prism.Finding) string {
	switch {
	case rules.IsViolation(f):
		return fmt.Sprintf("after this, %s violates %s", key, model.KeyFor(f.Details.Object))
	case f.Reason == finding.RuleAtRisk.Code && !f.Ignored:
		return fmt.Sprintf("after this, %s puts %s at risk", key, model.KeyFor(f.Details.Object))
	}
	return ""
}

// firstBreach returns the message of the first new violation by an object that the caller may get.
func firstBreach(status *prism.PropagationPreviewStatus, may redact.Access) string {
	for i := range status.Objects {
		object := &status.Objects[i]
		at := slices.IndexFunc(object.FindingsIntroduced, rules.IsViolation)
		if at >= 0 && may.Allows(model.KeyFor(object.Resource)) {
			return object.FindingsIntroduced[at].Message
		}
	}
	return "You may not get those objects."
}
