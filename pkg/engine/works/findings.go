package works

import (
	"errors"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/interpret"
	"github.com/karmada-prism/prism/pkg/engine/render"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// findings returns one for each trouble, with the clusters that have it.
func (x comparer) findings(copies []Copy) finding.List {
	var failures finding.List
	var troubles finding.ByCluster
	t := x.Subject.Template
	for _, c := range copies {
		var failed *render.OverrideError
		switch {
		case c.State == prism.WorkUnknown:
			failures = append(failures, interpret.Failure(t, "replicas per cluster", c.Variant.Err))
		case errors.As(c.Variant.Err, &failed):
			troubles.Add(c.Cluster, finding.OverrideFailed.On(failed.Policy).At("%s", failed.Field()).With(t),
				"No Work can be written for {clusters}: %s. Mend the rule, or narrow the override's selectors.", c.Err)
		case c.State == prism.WorkRenderFailed:
			troubles.Add(c.Cluster, finding.RenderFailed.On(t), "No Work can be written for {clusters}: %s.", c.Err)
		case c.State == prism.WorkDrifted:
			troubles.Add(c.Cluster, finding.WorkDrifted.On(t), "The Work for {clusters} differs at %s. Unless Karmada catches up "+
				"in a moment, Prism's assist mode or any edit of the object rewrites it.", words.Some(c.ShownPaths))
		}
		if p := c.Variant.DigestDroppedBy; p != nil {
			troubles.Add(c.Cluster, finding.ImageDigestDropped.On(p).With(t),
				"In {clusters}, {object} drops the digest of an image that has both tag and digest. Pin by digest alone to keep it.")
		}
		if x.binding.Suspends(c.Cluster) {
			troubles.Add(c.Cluster, finding.DispatchSuspended.On(t),
				"Changes do not reach {clusters} until spec.suspension is lifted in the policy. It holds back no "+
					"deletion: if the object is deleted or scheduled elsewhere, it goes from there at once.")
		}
	}
	return append(failures, troubles.List()...)
}
