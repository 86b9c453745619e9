package advice

import (
	"cmp"
	"slices"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	"github.com/karmada-io/karmada/pkg/util"
	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

var (
	hpaKind        = schema.GroupKind{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}
	kedaKind       = model.ScaledObjectKind
	deploymentKind = schema.GroupKind{Group: "apps", Kind: util.DeploymentKind}
)

// autoscalers judges an autoscaler by where its workload runs.
func autoscalers(r *store.Reader, in Input) finding.List {
	scaler := in.Subject.Template
	if scaler == nil || scaler.GroupKind() != hpaKind && scaler.GroupKind() != kedaKind {
		return nil
	}
	wanted := scaledBy(scaler)
	target := r.Template(wanted.Key)
	if target == nil {
		return unknownTarget(r, in, wanted)
	}
	var together, apart []string
	targets := shares(r, target.Key)
	for _, c := range in.rendered {
		if targets.Has(c.Cluster) {
			together = append(together, c.Cluster)
		} else {
			apart = append(apart, c.Cluster)
		}
	}
	switch {
	case len(together) > 0:
		return slices.Concat(resetReplicas(r, in, target, together), minimumAboveShare(r, in, target))
	case len(apart) > 0 && settled(r, in, target):
		return finding.List{finding.DependencyNotPropagated.On(scaler).At("spec.scaleTargetRef").With(target).In(apart...).Says(
			"{object} goes to {clusters} and {related} does not, so it will scale nothing. %s",
			howToJoin(r, in, target))}
	}
	return nil
}

// scaledBy returns what an autoscaler of any kind names. Only KEDA lets the kind be left out.
func scaledBy(scaler *model.Template) *model.Meta {
	ref := gjson.GetBytes(scaler.JSON, "spec.scaleTargetRef")
	apiVersion, kind := cmp.Or(ref.Get("apiVersion").Str, "apps/v1"), cmp.Or(ref.Get("kind").Str, util.DeploymentKind)
	return referenceTo(apiVersion, kind, scaler.Namespace, ref.Get("name").Str)
}

// unknownTarget reports a workload that is not there. Unless its name looks mistyped, members may have their own.
func unknownTarget(r *store.Reader, in Input, wanted *model.Meta) finding.List {
	scaler := in.Subject.Template
	if !r.Known(wanted.GroupKind()) || len(in.Copies) == 0 {
		return nil
	}
	if mistyped := mistypedTarget(r, scaler, wanted); mistyped != nil {
		return mistyped
	}
	return finding.List{finding.DependencyAssumed.On(scaler).At("spec.scaleTargetRef").With(wanted).Says(
		"{object} scales {related}, which the control plane does not have. Create it, or correct the reference.")}
}

// mistypedTarget is for a workload that is not there.
func mistypedTarget(r *store.Reader, scaler *model.Template, wanted *model.Meta) finding.List {
	nearest := nearestObject(r, wanted.Key)
	if nearest == "" || !r.Known(wanted.GroupKind()) {
		return nil
	}
	return finding.List{finding.TargetUnknown.On(scaler).At("spec.scaleTargetRef.name").With(wanted).Says(
		"{object} will scale nothing, as there is no {related}. The nearest name is %s. Correct it.", nearest)}
}

func resetReplicas(r *store.Reader, in Input, target *model.Template, clusters []string) finding.List {
	if retainsReplicas(r, in, target) {
		return nil
	}
	return finding.List{finding.ReplicasReset.On(in.Subject.Template).At("spec.scaleTargetRef").With(target).In(clusters...).Says(
		"{object} scales {related} in {clusters}, and Karmada will set the replicas back each time. %s", howToRetain(in, target))}
}

// minimumAboveShare reports a minimum that was written for all the replicas, and holds in each cluster.
func minimumAboveShare(r *store.Reader, in Input, target *model.Template) finding.List {
	field := "spec.minReplicas"
	if in.Subject.Key.GroupKind() == kedaKind {
		field = "spec.minReplicaCount"
	}
	var above []string
	targets := dividedShares(r, target.Key)
	for cluster, minimum := range perCluster(in, field) {
		if i := targets.Index(cluster); i >= 0 && minimum.Int() > int64(targets[i].Replicas) {
			above = append(above, cluster)
		}
	}
	if len(above) == 0 {
		return nil
	}
	return finding.List{finding.AutoscalerExceedsShare.On(in.Subject.Template).At("%s", field).With(target).In(above...).Says(
		"{field} of {object} is more than the share of {related} in {clusters}. Each cluster will scale up to the whole minimum, " +
			"which defeats the division. Override the minimum per cluster, or use a FederatedHPA.")}
}

// retainsReplicas reports whether Karmada may leave a member's replicas alone.
func retainsReplicas(r *store.Reader, in Input, target *model.Template) bool {
	r.Note(store.InterpreterTopic(target.GroupKind()))
	kind := target.GroupVersionKind()
	if target.GroupKind() != deploymentKind {
		return !gjson.GetBytes(target.JSON, "spec.replicas").Exists() ||
			in.Interpreter.HookEnabled(kind, configv1alpha1.InterpreterOperationRetain)
	}
	// A customization of the kind may retain them, and an override may set the label.
	return target.Labels.Get(util.RetainReplicasLabel) == util.RetainReplicasValue ||
		in.Interpreter.Revision(kind) != 0 || slices.ContainsFunc(r.WorksOf(target.Key), (*model.Work).RetainsReplicas)
}

func howToRetain(in Input, target *model.Template) string {
	const label = util.RetainReplicasLabel + "=" + util.RetainReplicasValue
	switch {
	case target.GroupKind() != deploymentKind:
		return "The label " + util.RetainReplicasLabel + " works on Deployments only. Give " + target.Kind +
			" a ResourceInterpreterCustomization whose retention keeps spec.replicas, or use a FederatedHPA."
	case in.Subject.Key.GroupKind() == kedaKind:
		return "Set the label " + label + " on the Deployment."
	case in.Choice.ByWildcard():
		return "Set the label " + label + " on the Deployment. Karmada's hpaScaleTargetMarker will not, " +
			"because an autoscaler that a wildcard holds has no claim label."
	}
	return "Set the label " + label + " on the Deployment, turn on Karmada's hpaScaleTargetMarker controller, " +
		"or use a FederatedHPA."
}
