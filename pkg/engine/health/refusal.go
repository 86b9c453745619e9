package health

import (
	"regexp"
	"slices"
	"strings"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
)

// howToTakeOver is for an object that a member already has. An annotation wins over the policy.
func (x *reading) howToTakeOver() string {
	const annotation = workv1alpha2.ResourceConflictResolutionAnnotation
	how := "set conflictResolution: Overwrite in the policy"
	if x.Template.Annotations.Get(annotation) == workv1alpha2.ResourceConflictResolutionAbort {
		how = "change its annotation " + annotation + ", which wins over the policy, to overwrite"
	}
	return "To have Karmada take it over, " + how + "; or delete it in the member."
}

// refusal reports a Work that the member refused, and returns the cause.
func (x *reading) refusal(work *model.Work) string {
	cause := redact.Error(redact.Source(x.Template.Key, x.Binding, work), work.AppliedMessage)
	told := cause
	if remedy := x.remedy(cause); remedy != "" {
		told = strings.TrimSuffix(cause, ".") + ". " + remedy
	}
	x.findings.Add(work.Cluster, finding.ApplyFailed.On(x.Template), "The object was not applied in {clusters}: %s", told)
	return cause
}

var nodePortField = regexp.MustCompile(`spec\.(?:ports\[(\d+)\]\.nodePort|healthCheckNodePort): Invalid value`)

// remedy is for the refusals whose cause is Karmada's doing, and so not in the member's words.
func (x *reading) remedy(cause string) string {
	if strings.Contains(cause, "already exists in the cluster") {
		return x.howToTakeOver()
	}
	found := nodePortField.FindStringSubmatch(cause)
	if found == nil {
		return ""
	}
	path := "/spec/healthCheckNodePort"
	if found[1] != "" {
		path = "/spec/ports/" + found[1] + "/nodePort"
	}
	return "Unless you set that port, the control plane allocated it, and Karmada sends it along. To let each member " +
		"choose its own, add an override with the plaintext overrider {operator: remove, path: " + path + "}."
}

// foreseesRefusal reports a new Work for an object that a cleanup left in its cluster.
func (x *reading) foreseesRefusal(work *model.Work) bool {
	if !slices.Contains(x.Records.LeftBehind(x.reader, x.Template.Key).Clusters, work.Cluster) {
		return false
	}
	resolution := work.ManifestMeta().Annotations.Get(workv1alpha2.ResourceConflictResolutionAnnotation)
	if resolution == workv1alpha2.ResourceConflictResolutionOverwrite {
		return false
	}
	x.findings.Add(work.Cluster, finding.LeftInMember.On(x.Template), "A cleanup left {object} in {clusters}, "+
		"where Karmada no longer manages it. If it is still there, the member will refuse it. %s", x.howToTakeOver())
	return true
}
