package render

import (
	"slices"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util"
	"github.com/karmada-io/karmada/pkg/util/helper"
	"github.com/tidwall/gjson"

	"github.com/karmada-prism/prism/pkg/model"
)

// Completions divides those of a Job among its targets. It returns nil unless they are to be divided.
func Completions(t *model.Template, b *model.Binding, targets model.Shares) model.Shares {
	if t.Kind != util.JobKind || b.Spec.Replicas <= 0 || !b.Divides() {
		return nil
	}
	total := gjson.GetBytes(t.JSON, "spec.completions")
	if total.Type != gjson.Number {
		return nil
	}
	return helper.SpreadReplicasByTargetClusters(int32(total.Int()), targets, nil, t.UID)
}

// completions returns the target's share of a divided Job's completions.
func (x *renderer) completions(target workv1alpha2.TargetCluster) int32 {
	shares := Completions(x.Template, x.Binding, x.targets)
	if len(shares) == 0 {
		return unset
	}
	// Nothing tells the patch level, and a Job's completions cannot change, so a Work that has the
	// share of its position keeps it.
	position := x.targets.Index(target.Name)
	if x.Version.Behavior().CompletionsByPosition && position >= 0 && position < len(shares) &&
		x.workCompletes(target.Name, shares[position].Replicas) {
		return shares[position].Replicas
	}
	if i := shares.Index(target.Name); i >= 0 {
		return shares[i].Replicas
	}
	return unset
}

func (x *renderer) workCompletes(cluster string, completions int32) bool {
	return slices.ContainsFunc(x.reader.WorksOf(x.Template.Key), func(w *model.Work) bool {
		return w.Cluster == cluster && Completes(w, completions)
	})
}

// Completes reports whether a Job's Work has so many completions.
func Completes(work *model.Work, completions int32) bool {
	return gjson.GetBytes(work.Manifest.JSON(), "spec.completions").Int() == int64(completions)
}
