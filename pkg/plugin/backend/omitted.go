package backend

import (
	"fmt"
	"slices"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/files"
	"github.com/karmada-prism/prism/pkg/state"
)

// Omitted returns what was passed over in the base and in the change.
func (o *Offline) Omitted() (base, change []files.Omission) { return o.omitted, o.changeOmitted }

// missesOmitted reports whether a finding says only that an object is absent which the files may hold as a template.
func (o *Offline) missesOmitted(f prism.Finding) (misses bool) {
	if len(o.omitted) == 0 {
		return false
	}
	switch f.Reason {
	case finding.DependencyMissing.Code, finding.DependencyAssumed.Code:
		return !slices.ContainsFunc(f.Details.Related, func(ref prism.ObjectReference) bool { return !files.MayBecome(o.omitted, ref.Kind, ref.Name) })
	case finding.TargetUnknown.Code:
		return files.MayBecome(o.omitted, f.Details.Related[0].Kind, f.Details.Related[0].Name)
	case finding.SelectorMatchesNothing.Code, finding.SelectorAwaitsObjects.Code:
		o.views.Read(func(r *state.Reader) {
			for i, s := range r.Policy(keyOf(f.Details.Object)).Selectors {
				misses = misses || f.Details.Field == fmt.Sprintf("spec.resourceSelectors[%d]", i) && files.MayBecome(o.omitted, s.Kind, s.Name)
			}
		})
	}
	return misses
}
