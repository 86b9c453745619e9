package advice

import (
	"slices"
	"strings"

	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/engine/place"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// unselected reports an object that goes nowhere although it seems to belong with some that do.
func unselected(r *store.Reader, in Input) finding.List {
	t := in.Subject.Template
	if t == nil || in.Decision.Outcome != bind.Unmatched || len(in.Copies) > 0 || in.Choice.Skipped != "" || len(nearMiss(in)) > 0 {
		return nil
	}
	switch {
	case leftOutOfRelease(r, &t.Meta):
		return finding.List{finding.ReleasePartUnselected.On(t).Says(
			"{object} is part of a Helm release that is propagated, but no policy selects it, so it will be in no member. " +
				"Give it the labels that the release's policy selects, or name it in a policy.")}
	case t.GroupKind() == model.CRDKind && !match.Bootstrap(&t.Meta) && !karmada.InstallsCRD(t.Name) && r.HasWildcards():
		return finding.List{finding.CRDNotPropagated.On(t).Says(
			"{object} is not selected by any policy, so Karmada will put it in no member. If it is part of a release or bundle, " +
				"give it the labels that the wildcard selects, or name it in a ClusterPropagationPolicy. Helm does not label a chart's crds folder.")}
	}
	return nil
}

// leftOutOfRelease takes an object that goes nowhere, and reports whether others of its Helm release do.
func leftOutOfRelease(r *store.Reader, m *model.Meta) bool {
	if m.Release() == "" || m.Annotations.Get("helm.sh/hook") != "" || strings.HasSuffix(m.Group, ".karmada.io") || !match.OpenToWildcards(m) {
		return false
	}
	const home = "meta.helm.sh/release-namespace"
	return slices.ContainsFunc(r.ReleasedWith(m), func(other *model.Template) bool {
		if other.Annotations.Get(home) != m.Annotations.Get(home) {
			return false
		}
		return slices.ContainsFunc(r.BindingsOf(other.Key), func(b *model.Binding) bool { return b.Spec.Placement != nil })
	})
}

// missingAPI reports the clusters that a policy names, and that the scheduler passes over for lack of the object's kind.
func missingAPI(in Input) finding.List {
	holder := in.Choice.Holder()
	if holder == nil || holder.Propagation.Placement.ClusterAffinity == nil || len(in.Schedule.Clusters) == 0 {
		return nil
	}
	var lacking []string
	for _, rejected := range in.Schedule.Rejected {
		for _, cluster := range rejected.Clusters {
			if rejected.Reason == place.ReasonMissingAPI && slices.Contains(holder.Propagation.Placement.ClusterAffinity.ClusterNames, cluster) {
				lacking = append(lacking, cluster)
			}
		}
	}
	if len(lacking) == 0 {
		return nil
	}
	return finding.List{finding.DependencyNotPropagated.On(in.Subject.Template).At("kind").With(holder).In(lacking...).Says(
		"{object} will not go to {clusters}, although {related} asks for it, because its kind is not served there. " +
			"Propagate its CRD with a ClusterPropagationPolicy, or install it in the member.")}
}

// assumedAPI reports a custom object whose CRD does not reach clusters that are
// known only from files. Those are assumed to serve every kind, which real ones do not.
func assumedAPI(r *store.Reader, in Input) finding.List {
	t := in.Subject.Template
	if t == nil || !strings.Contains(t.Group, ".") {
		return nil
	}
	var assumed []string
	for _, c := range in.rendered {
		if model.IsAssumed(r.Cluster(c.Cluster)) {
			assumed = append(assumed, c.Cluster)
		}
	}
	if len(assumed) == 0 {
		return nil
	}
	crd := r.CRD(t.GroupKind())
	if crd == nil || !settled(r, in, crd) {
		return nil
	}
	targets := shares(r, crd.Key)
	assumed = slices.DeleteFunc(assumed, targets.Has)
	if len(assumed) == 0 {
		return nil
	}
	// A CRD that no policy selects is often there only to describe the kind, and installed in members by other means.
	reason := finding.DependencyAssumed
	if len(targets) > 0 || t.Release() != "" || in.Choice.ByWildcard() {
		reason = finding.DependencyNotPropagated
	}
	return finding.List{reason.On(t).At("kind").In(assumed...).Says(
		"Karmada does not send the CRD of {object} to {clusters}, and will place the object only where the member has that CRD. " +
			"Unless it does, select the CRD with a ClusterPropagationPolicy that has those clusters.")}
}
