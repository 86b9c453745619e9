package render

import (
	"slices"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util"
	"github.com/karmada-io/karmada/pkg/util/helper"
	"github.com/tidwall/gjson"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/state"
)

// completions returns the target's share of a divided Job's completions.
func (x *renderer) completions(target workv1alpha2.TargetCluster) int32 {
	spec := &x.Binding.Spec
	if x.Template.Kind != util.JobKind || spec.Replicas <= 0 || spec.Placement == nil ||
		spec.Placement.ReplicaSchedulingType() != policyv1alpha1.ReplicaSchedulingTypeDivided {
		return unset
	}
	total := gjson.GetBytes(x.Template.JSON, "spec.completions")
	if total.Type != gjson.Number {
		return unset
	}
	shares := helper.SpreadReplicasByTargetClusters(int32(total.Int()), x.targets, nil, x.Template.UID)
	// Up to v1.17.1, Karmada handed the shares out by position. Nothing tells the patch level, and a
	// Job's completions cannot change, so a Work that has that share keeps it.
	position := slices.Index(x.targets, target)
	if x.Version.Before(karmada.Linked) && position >= 0 && position < len(shares) &&
		x.workCompletes(target.Name, shares[position].Replicas) {
		return shares[position].Replicas
	}
	for _, share := range shares {
		if share.Name == target.Name {
			return share.Replicas
		}
	}
	return unset
}

func (x *renderer) workCompletes(cluster string, completions int32) bool {
	return slices.ContainsFunc(x.reader.WorksOf(x.Template.Key), func(w *state.Work) bool {
		return w.Cluster == cluster && gjson.GetBytes(w.Manifest.JSON(), "spec.completions").Int() == int64(completions)
	})
}
