package advice

import (
	"slices"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"

	"github.com/karmada-prism/prism/pkg/engine/render"
	"github.com/karmada-prism/prism/pkg/engine/works"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// rendered returns the copies for which there is a manifest.
func rendered(copies []works.Copy) []works.Copy {
	lacking := func(c works.Copy) bool { return c.Variant == nil || c.Variant.Err != nil }
	if !slices.ContainsFunc(copies, lacking) {
		return copies
	}
	return slices.DeleteFunc(slices.Clone(copies), lacking)
}

// shares returns the clusters that another object is scheduled to. No result
// depends on another, so they come from its bindings.
func shares(r *store.Reader, key model.Key) []workv1alpha2.TargetCluster {
	var targets []workv1alpha2.TargetCluster
	for _, b := range r.BindingsOf(key) {
		if !b.Terminating {
			targets = append(targets, render.Targets(b.Spec.Clusters, b.Spec.RequiredBy)...)
		}
	}
	return targets
}

func shareIn(targets []workv1alpha2.TargetCluster, cluster string) (replicas int32, found bool) {
	i := slices.IndexFunc(targets, func(t workv1alpha2.TargetCluster) bool { return t.Name == cluster })
	if i < 0 {
		return 0, false
	}
	return targets[i].Replicas, true
}
