package advice

import (
	"slices"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	"github.com/karmada-io/karmada/pkg/util"
	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/state"
)

var (
	hpaKind        = schema.GroupKind{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}
	deploymentKind = schema.GroupKind{Group: "apps", Kind: util.DeploymentKind}
)

// autoscalers judges an autoscaler that runs in members, beside its workload.
func autoscalers(r *state.Reader, in Input) finding.List {
	hpa := in.Subject.Template
	if hpa == nil || hpa.GroupKind() != hpaKind {
		return nil
	}
	ref := gjson.GetBytes(hpa.JSON, "spec.scaleTargetRef")
	target := r.Template(state.KeyOf(ref.Get("apiVersion").Str, ref.Get("kind").Str, hpa.Namespace, ref.Get("name").Str))
	if target == nil {
		return nil
	}
	var together []string
	targets := shares(r, target.Key)
	for _, c := range rendered(in.Copies) {
		if _, found := shareIn(targets, c.Cluster); found {
			together = append(together, c.Cluster)
		}
	}
	if len(together) == 0 || retainsReplicas(r, in, target) {
		return nil
	}
	return finding.List{finding.ReplicasReset.On(hpa).At("spec.scaleTargetRef").With(target).In(together...).Says(
		"{object} scales {related} in {clusters}, and Karmada will set the replicas back each time. %s",
		howToRetain(in, target))}
}

// retainsReplicas reports whether Karmada may leave a member's replicas alone.
func retainsReplicas(r *state.Reader, in Input, target *state.Template) bool {
	r.Note(state.InterpreterTopic(target.GroupKind()))
	kind := target.GroupVersionKind()
	if target.GroupKind() != deploymentKind {
		return !gjson.GetBytes(target.JSON, "spec.replicas").Exists() ||
			in.Interpreter.HookEnabled(kind, configv1alpha1.InterpreterOperationRetain)
	}
	labelled := func(m *state.Meta) bool { return m.Labels[util.RetainReplicasLabel] == util.RetainReplicasValue }
	// A customization of the kind may retain them, and an override may set the label.
	return labelled(&target.Meta) || in.Interpreter.Revision(kind) != 0 ||
		slices.ContainsFunc(r.WorksOf(target.Key), func(w *state.Work) bool { return labelled(w.ManifestMeta()) })
}

func howToRetain(in Input, target *state.Template) string {
	const label = util.RetainReplicasLabel + "=" + util.RetainReplicasValue
	switch {
	case target.GroupKind() != deploymentKind:
		return "The label " + util.RetainReplicasLabel + " works on Deployments only. Give " + target.Kind +
			" a ResourceInterpreterCustomization whose retention keeps spec.replicas, or use a FederatedHPA."
	case in.Choice.ByWildcard():
		return "Set the label " + label + " on the Deployment. Karmada's hpaScaleTargetMarker will not, " +
			"because an autoscaler that a wildcard holds has no claim label."
	}
	return "Set the label " + label + " on the Deployment, turn on Karmada's hpaScaleTargetMarker controller, " +
		"or use a FederatedHPA."
}
