package health

import (
	"regexp"
	"slices"
	"strings"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/guard"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
)

// HowToTakeOver is the advice for an object that a member already has. It destroys nothing. The template's
// annotation wins over the policy, and a dependency goes by the policy of its parents.
func HowToTakeOver(template *model.Meta, manifest []byte, hasPolicy bool) string {
	const annotation = workv1alpha2.ResourceConflictResolutionAnnotation
	lead, how := "", "set conflictResolution: Overwrite in the policy"
	copied := template.IsNamespace() && !hasPolicy // Karmada copies a Namespace by itself.
	switch {
	case copied:
		how = "annotate it with " + annotation + "=overwrite"
	case template.Annotations.Get(annotation) == workv1alpha2.ResourceConflictResolutionAbort:
		how = "change its annotation " + annotation + ", which wins over the policy, to overwrite"
	case !hasPolicy:
		how += " of an object that needs it"
	}
	if copied {
		lead = "Objects in it arrive all the same, so the safest is to leave it, and annotate it with " +
			prism.IgnoreAnnotation + "=" + finding.ApplyFailed.Code + ". "
	}
	advice := lead + "To have Karmada take it over, " + how + "; kubectl prism diff shows what that replaces."
	lost := guard.DataLoss(template.GroupKind(), manifest, guard.WhenDeleted)
	if lost == "" {
		return advice
	}
	advice += " Once it is taken over, deleting it here or removing the cluster deletes it there, with " + lost + "."
	if copied {
		return advice
	}
	return advice + " preserveResourcesOnDeletion: true prevents that."
}

func (x *reading) howToTakeOver() string {
	// A view is for callers who may not read the manifest, so only the kind says what a deletion loses.
	return HowToTakeOver(x.Template, nil, x.Binding != nil && x.Binding.Spec.Placement != nil)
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
