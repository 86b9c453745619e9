package webhook

import (
	"fmt"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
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
	for _, risk := range prism.RiskTypes() {
		if phrases[risk] != "" && len(clusters[risk]) > 0 {
			lines = append(lines, fmt.Sprintf(phrases[risk], key, words.Some(clusters[risk])))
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
