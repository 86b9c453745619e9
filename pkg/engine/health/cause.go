package health

import (
	"slices"
	"strings"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
)

// aboutRolloutStatus names the customizations that have Karmada carry the conditions of workloads.
const aboutRolloutStatus = "Prism's rollout status customizations (the chart's value rolloutStatus.enabled)"

// masked returns a member's or an interpreter's text about a Work, as everyone may read it.
func (x *reading) masked(work *model.Work, text string) string {
	return strings.TrimSuffix(redact.Error(redact.Source(x.Template.Key, x.Binding, work), text), ".")
}

// because returns the cause that a Work's report gives, to follow a clause.
func (x *reading) because(work *model.Work) string {
	report := &work.Exchange.Report
	parts := slices.DeleteFunc([]string{report.Cause, x.masked(work, report.Message)}, func(part string) bool { return part == "" })
	if len(parts) == 0 {
		return ""
	}
	return " (" + strings.Join(parts, ": ") + ")"
}

// unhealthy notes the finding, with where to look next.
func (x *reading) unhealthy(work *model.Work, reason finding.Reason, how string) verdict {
	const inPods = "Its pods have the cause, which `kubectl prism explain` shows to those who may read them."
	next := "Its status and Events in the member say why."
	switch {
	case reason == finding.PodsRefused:
		next = "The member refuses its pods: change them, or what refuses them."
	case reason == finding.RolloutStuck:
		next = "Undo the change, or remove what holds it up. " + inPods
	case reason == finding.ReplicasNotReady, work.Identity.GroupKind() == jobKind:
		next = inPods
	case work.Exchange.Report.Message != "":
		next = "Remove that cause."
	}
	if work.Identity.GroupKind() == deploymentKind && !x.customized(configv1alpha1.InterpreterOperationInterpretStatus) {
		next += " With " + aboutRolloutStatus + ", everyone sees the member's conditions."
	}
	x.findings.Add(work.Cluster, reason.On(x.Template), "{object} is unhealthy in {clusters}: %s. %s", how, next)
	return verdict{health: prism.HealthUnhealthy, message: how}
}

var deploymentKind = schema.GroupKind{Group: "apps", Kind: "Deployment"}

func (x *reading) customized(operation configv1alpha1.InterpreterOperation) bool {
	return x.Interpreter.Customized(schema.FromAPIVersionAndKind(x.Template.APIVersion, x.Template.Kind), operation)
}
