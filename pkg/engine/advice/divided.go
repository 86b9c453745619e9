package advice

import (
	"cmp"
	"slices"

	"github.com/karmada-io/karmada/pkg/util"
	"github.com/tidwall/gjson"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/works"
	"github.com/karmada-prism/prism/pkg/model"
)

const keepTogether = "set placement.spreadConstraints to [{spreadByField: cluster, minGroups: 1, maxGroups: 1}] and " +
	"placement.replicaScheduling to {replicaSchedulingType: Divided, replicaDivisionPreference: Aggregated}. That " +
	"deletes each object of the policy from all its clusters but one, claims and their data included"

// divided reports the fields that were written for a whole workload, and that each cluster applies to its share.
func divided(in Input) finding.List {
	if len(in.rendered) < 2 || !in.Decision.Desired.Divides() || in.Decision.Desired.Spec.Replicas < 2 ||
		!in.rendered[0].Variant.Sized() {
		return nil
	}
	d := division{in}
	switch t := in.Subject.Template; {
	case t.GroupKind() == schema.GroupKind{Group: "batch", Kind: util.JobKind}:
		return slices.Concat(d.indexes(), d.volumes())
	case t.Kind == util.StatefulSetKind:
		return slices.Concat(d.partition(), d.ordinals(), d.volumes())
	case t.GroupKind() == deploymentKind:
		return slices.Concat(d.rollout(), d.volumes())
	}
	return d.volumes()
}

// division is a workload of which each cluster runs a share.
type division struct{ Input }

func (d division) about(reason finding.Reason, field string) finding.Facts {
	return reason.On(d.Subject.Template).At("%s", field).In(holding(d.rendered)...)
}

// holding names the clusters of some copies.
func holding(copies []works.Copy) (names []string) {
	for _, c := range copies {
		names = append(names, c.Cluster)
	}
	return names
}

// overridden reports whether an override writes at, in or around a JSON pointer for some cluster. The field has then
// been fitted to the clusters, and the template's value says nothing.
func (d division) overridden(pointer string) bool {
	return slices.ContainsFunc(d.rendered, func(c works.Copy) bool {
		return (&inspection{variant: c.Variant}).editWithin(pointer) != nil
	})
}

func (d division) get(path string) gjson.Result { return gjson.GetBytes(d.Subject.Template.JSON, path) }

func (d division) indexes() finding.List {
	if d.get("spec.completionMode").Str != string(batchv1.IndexedCompletion) {
		return nil
	}
	return finding.List{d.about(finding.BrokenByDividing, "spec.completionMode").Says(
		"{object} is Indexed, and each of {clusters} numbers its share of the completions from 0. The low indexes " +
			"run in each, the high ones never, and the Job still reports Complete. To keep it in one " +
			"cluster, " + keepTogether + ". A Job that has started must then be created again.")}
}

func (d division) partition() finding.List {
	const field = "spec.updateStrategy.rollingUpdate.partition"
	partition := d.get(field).Int()
	if partition <= 0 || partition >= int64(d.Decision.Desired.Spec.Replicas) || d.overridden("/spec/updateStrategy") {
		return nil
	}
	const fix = "Set it for each cluster with an override of /spec/updateStrategy/rollingUpdate/partition, or set " +
		"it to 0."
	if slices.ContainsFunc(d.rendered, func(c works.Copy) bool { return int64(c.Replicas) > partition }) {
		return finding.List{d.about(finding.ChangedByDividing, field).Says(
			"{field} of {object} holds in each of {clusters}, so an update reaches fewer pods than it would " +
				"undivided. " + fix)}
	}
	return finding.List{d.about(finding.BrokenByDividing, field).Says(
		"{field} of {object} is at least the share of each of {clusters}, so an update reaches no pod. " + fix)}
}

func (d division) ordinals() finding.List {
	if d.overridden("/spec/ordinals") {
		return nil
	}
	return finding.List{d.about(finding.ChangedByDividing, "spec.ordinals.start").Says(
		"Each of {clusters} numbers its pods of {object} from the same ordinal, so names repeat, and the highest " +
			"never exist. If the pods find or elect each other by name, give each cluster its own /spec/ordinals " +
			"with an override.")}
}

// rollout reports a Deployment that keeps pods running through an update only while it is whole.
func (d division) rollout() finding.List {
	rolling := d.get("spec.strategy.rollingUpdate")
	unavailable, surge := rolling.Get("maxUnavailable"), rolling.Get("maxSurge")
	// Where members keep their own replicas, the shares say nothing of how many run.
	retained := d.Subject.Template.Labels.Get(util.RetainReplicasLabel) == util.RetainReplicasValue
	if !unavailable.Exists() && !surge.Exists() || retained {
		return nil
	}
	stopsAll := func(replicas int32) bool {
		down := scaled(unavailable, replicas, false)
		// Kubernetes lets one pod go where the rollout could not start otherwise.
		return down >= int(replicas) || replicas == 1 && scaled(surge, replicas, true) == 0
	}
	keepsSome := func(c works.Copy) bool { return !stopsAll(c.Replicas) }
	if stopsAll(d.Decision.Desired.Spec.Replicas) || slices.ContainsFunc(d.rendered, keepsSome) ||
		d.overridden("/spec/strategy") {
		return nil
	}
	return finding.List{d.about(finding.BrokenByDividing, "spec.strategy.rollingUpdate").Says(
		"{field} of {object} lets each of {clusters} stop its whole share, and they update at once, so an update " +
			"stops every pod before a new one is ready. Set it to {maxUnavailable: 0, maxSurge: 1}.")}
}

// scaled returns a rolling update's number or percentage in pods.
func scaled(value gjson.Result, replicas int32, roundUp bool) int {
	number := intstr.Parse(cmp.Or(value.String(), "25%"))
	pods, _ := intstr.GetScaledValueFromIntOrPercent(&number, int(replicas), roundUp)
	return pods
}

func (d division) volumes() finding.List {
	needs := d.Reviews.of(d.rendered[0].Variant).needs
	i := slices.IndexFunc(needs, func(n need) bool { return n.kind == util.PersistentVolumeClaimKind })
	if i < 0 {
		return nil
	}
	claim := &model.Meta{Key: needs[i].key(d.Subject.Key), APIVersion: "v1"}
	return finding.List{d.about(finding.ChangedByDividing, "spec.template.spec.volumes").With(claim).Says(
		"The pods of {object} share {related}, but each of {clusters} has a claim of its own. Unless the same " +
			"storage backs them all, they see different data. To keep it in one cluster, " + keepTogether + ".")}
}
