package admission

import (
	"fmt"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/state"
)

// maxWarnings keeps the answer within what the API server passes on.
const maxWarnings = 10

// phrases word the risks that deserve a warning, with the object and its clusters. They give no value
// from a manifest, as the caller may not be allowed the override that wrote it.
var phrases = map[prism.RiskType]string{
	prism.RiskDeletesData:        "this deletes the data of %s in %s",
	prism.RiskRemovedFromCluster: "this deletes %s from %s",
	prism.RiskDoesNotFit:         "after this, %s does not fit in %s",
	prism.RiskScaledDown:         "this scales down %s in %s",
	prism.RiskScaledUp:           "this scales up %s in %s",
	prism.RiskRefused:            "this changes an immutable field of %s in %s",
	prism.RiskRenamed:            "this leaves %s under a former name in %s",
	prism.RiskResumed:            "this releases the changes that were held back from %s in %s",
}

// warningsOf returns a line for each risk to an object that the caller may get, the worst first.
func warningsOf(status *prism.PropagationPreviewStatus, may redact.Access, mentionHidden bool) (warnings []string) {
	hidden := false
	for i := range status.Objects {
		r := status.Objects[i].Resource
		key := state.KeyOf(r.APIVersion, r.Kind, r.Namespace, r.Name)
		lines := linesOf(key, &status.Objects[i])
		switch {
		case len(lines) == 0:
		case may.Allows(key):
			warnings = append(warnings, lines...)
		default:
			hidden = true
		}
	}
	if len(warnings) > maxWarnings {
		warnings = append(warnings[:maxWarnings], "there is more; kubectl prism diff shows it all")
	}
	if hidden && mentionHidden {
		warnings = append(warnings, "this puts objects at risk that you may not get")
	}
	return warnings
}

func linesOf(key state.Key, change *prism.ObjectChange) (lines []string) {
	clusters := map[prism.RiskType][]string{}
	for _, risk := range change.Risks {
		clusters[risk.Type] = append(clusters[risk.Type], risk.Cluster)
	}
	for _, risk := range prism.RiskTypes() {
		if phrases[risk] != "" && len(clusters[risk]) > 0 {
			lines = append(lines, fmt.Sprintf(phrases[risk], key, finding.Some(clusters[risk])))
		}
	}
	if len(lines) == 0 && len(clusters[prism.RiskLosesAllPolicies]) > 0 {
		lines = append(lines, fmt.Sprintf("after this, no policy selects %s", key))
	}
	for _, f := range change.FindingsIntroduced {
		if f.Severity == prism.SeverityError && !f.Ignored {
			lines = append(lines, fmt.Sprintf("after this, %s fails with %s", key, f.Reason))
		}
	}
	return lines
}
