// Package guard finds out what a change to a binding would take out of member
// clusters, and which objects must never be taken out.
package guard

import (
	"cmp"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/karmada-prism/prism/pkg/engine/place"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// Removal is what a change to a binding may take out of members.
type Removal struct {
	// Clusters are those that the object may leave, and its dependencies with it.
	Clusters []string
	// Dependencies is set if they would leave all of the object's clusters.
	Dependencies bool
}

// Check compares a binding, which may be nil, with what it would become. Where
// the scheduler could go either way, it assumes the worse.
func Check(r *store.Reader, settings karmada.Settings, current, next *model.Binding) Removal {
	if current == nil || len(current.Spec.Clusters) == 0 {
		return Removal{}
	}
	drops := settings.Gates.Enabled(karmada.PropagateDeps) && current.Distributes() && !next.Distributes()
	return Removal{
		Clusters:     place.MayLeave(r, settings, current, next),
		Dependencies: drops && len(r.BindingsRequiredBy(current.Key)) > 0,
	}
}

// Any reports whether anything would be taken out.
func (x Removal) Any() bool { return len(x.Clusters) > 0 || x.Dependencies }

// String completes a sentence whose subject is the change.
func (x Removal) String() string {
	switch {
	case len(x.Clusters) == 0:
		return "takes its dependencies out of its clusters"
	case x.Dependencies:
		return "may take it out of " + words.Some(x.Clusters) + ", and takes its dependencies out of all its clusters"
	}
	return "may take it out of " + words.Some(x.Clusters)
}

// Protected returns the first copy that the removal would delete although it is
// protected, nil if there is none.
func (x Removal) Protected(r *store.Reader, b *model.Binding) *Copy {
	for _, c := range Copies(r, b) {
		leaves := slices.Contains(x.Clusters, c.Work.Cluster) || x.Dependencies && c.Binding != b
		if leaves && c.Protection != "" {
			return &c
		}
	}
	return nil
}

// Copy is an object in a member that is there because of a binding.
type Copy struct {
	// Binding is that binding, or the binding of one of its dependencies.
	Binding *model.Binding
	Work    *model.Work
	// Protection is what the function of that name says.
	Protection string
}

// Copies returns those that deleting a binding could delete: its own, and those
// of its dependencies in its clusters.
func Copies(r *store.Reader, parent *model.Binding) []Copy {
	var copies []Copy
	for _, b := range append([]*model.Binding{parent}, r.BindingsRequiredBy(parent.Key)...) {
		template := r.Template(b.Subject())
		for _, work := range r.WorksOf(b.Subject()) {
			follows := b == parent || parent.Spec.TargetContains(work.Cluster)
			if follows && work.BindingID() == b.ID() && !work.Terminating {
				copies = append(copies, Copy{b, work, Protection(template, work)})
			}
		}
	}
	return copies
}

// Preserves reports whether members must keep the objects of a binding that is
// being deleted. While Prism was away, the setting may have got no further than
// the binding, or than its policy.
func Preserves(r *store.Reader, b *model.Binding) bool {
	claim := cmp.Or(b.Claim(), b.Record())
	if b.Preserves() || claim == nil {
		return b.Preserves()
	}
	policy := r.Policy(model.PolicyKey(claim.Policy))
	return policy.Made(claim) && !policy.Lazy() && ptr.Deref(policy.Propagation.PreserveResourcesOnDeletion, false)
}
