package show

import (
	"cmp"
	"strconv"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"k8s.io/utils/ptr"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/works"
	"github.com/karmada-prism/prism/pkg/model"
)

// describeSettings fills in the binding's switches, each with where it came from.
func describeSettings(s *prism.EffectiveBindingStatus, in Input) {
	s.OnUnmatch = in.Cleanup.OnUnmatch
	b, holder := in.Decision.Desired, in.Choice.Holder()
	if b == nil {
		return
	}
	var policy policyv1alpha1.PropagationSpec
	if holder != nil {
		policy = *holder.Propagation
		choice, _ := bind.OnUnmatch(holder.Annotations)
		s.OnUnmatch = &prism.Setting{Value: choice, Source: prism.SourceDefault}
		if choice != prism.OnUnmatchKeep {
			s.OnUnmatch.Source, s.OnUnmatch.From = prism.SourcePolicy, holder.Ref().String()
		}
	}

	s.ConflictResolution = conflictAnnotation(in.Copies)
	if s.ConflictResolution == nil {
		s.ConflictResolution = source(in, (*model.Binding).Overwrites, policy.ConflictResolution == policyv1alpha1.ConflictOverwrite)
		s.ConflictResolution.Value = string(cmp.Or(b.Spec.ConflictResolution, policyv1alpha1.ConflictAbort))
	}
	s.PreserveResourcesOnDeletion = source(in, (*model.Binding).Preserves, ptr.Deref(policy.PreserveResourcesOnDeletion, false))
	if b.Spec.Placement != nil {
		s.PropagateDeps = source(in, func(b *model.Binding) bool { return b.Spec.PropagateDeps }, policy.PropagateDeps)
		if s.PropagateDeps.Source == prism.SourceParent {
			s.PropagateDeps.Source, s.PropagateDeps.From = prism.SourceBinding, ""
		}
	}
}

// source traces a switch of the binding to the policy or parent that agrees with it.
func source(in Input, on func(*model.Binding) bool, onInPolicy bool) *prism.Setting {
	b, holder := in.Decision.Desired, in.Choice.Holder()
	s := &prism.Setting{Value: strconv.FormatBool(on(b)), Source: prism.SourceBinding}
	if b.Spec.Placement == nil {
		s.Source = prism.SourceDefault
	}
	if holder != nil && b.Spec.Placement != nil {
		if onInPolicy == on(b) {
			s.Source, s.From = prism.SourcePolicy, holder.Ref().String()
		}
		return s
	}
	for _, parent := range in.Decision.Parents {
		if on(parent) == on(b) {
			key := parent.Subject()
			s.Source, s.From = prism.SourceParent, key.Kind+"/"+key.Namespace+"/"+key.Name
			break
		}
	}
	return s
}

// conflictAnnotation returns the conflict resolution that manifests choose for
// themselves, or nil. It can differ by cluster, and the riskier value is shown.
func conflictAnnotation(copies []works.Copy) *prism.Setting {
	var annotated, overwrites bool
	for _, c := range copies {
		if c.Variant == nil {
			continue
		}
		resolution := c.Variant.Annotations.Get(workv1alpha2.ResourceConflictResolutionAnnotation)
		overwriting := resolution == workv1alpha2.ResourceConflictResolutionOverwrite
		if overwriting && c.Variant.ConflictAnnotated {
			return &prism.Setting{Value: string(policyv1alpha1.ConflictOverwrite), Source: prism.SourceAnnotation}
		}
		annotated, overwrites = annotated || c.Variant.ConflictAnnotated, overwrites || overwriting
	}
	if !annotated || overwrites {
		return nil
	}
	return &prism.Setting{Value: string(policyv1alpha1.ConflictAbort), Source: prism.SourceAnnotation}
}
