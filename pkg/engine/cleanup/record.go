package cleanup

import (
	"slices"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Record returns the draft with Prism's own marks on the binding kept true. They
// are what a cleanup goes by once the policy has let go.
func Record(choice *match.Choice, d bind.Decision) bind.Draft {
	holder := choice.Holder()
	if holder == nil || !d.Usable || d.Desired == nil {
		return d.Draft
	}
	// A wildcard that could not take the binding must not sign it, or it would pass for the holder.
	if choice.ByWildcard() && !holder.Made(d.Desired.Record()) && d.Desired.Spec.Placement != nil {
		return d.Draft
	}
	onUnmatch, _ := bind.OnUnmatch(holder.Annotations)
	if onUnmatch == prism.OnUnmatchKeep && d.Desired.Record() == nil && !d.Desired.ManagedByPrism() {
		return d.Draft
	}
	w := plan.ByAssist(plan.RecordPolicy, prism.JobCleanup, "note that %s holds it, and what happens on an unmatch", holder.Key)
	next := d.Editable()
	bind.SetRecord(next, holder, choice.ByWildcard())
	// Until Karmada's claim is on the binding, the label is what keeps it scheduled.
	if d.Current.ManagedByPrism() && !choice.ByWildcard() && holder.Made(d.Current.Claim()) {
		w.Job = prism.JobWildcards
		next.Labels = next.Labels.Without(workv1alpha2.BindingManagedByLabel)
	}
	return d.Edit(w, next)
}

// consent is what the policy that let go of an object wanted for it.
type consent struct {
	choice string
	// deleted is set if the policy was seen to go, and unconfirmed if it went unseen.
	deleted, unconfirmed bool
}

func consentOf(r *store.Reader, subject store.Subject, b *model.Binding) consent {
	record := b.Record()
	// Another policy held the object since the record was made.
	if last := bind.LastClaim(subject, b); last != nil && last.ID != record.ID {
		return consent{choice: prism.OnUnmatchKeep}
	}
	if p := r.Policy(model.PolicyKey(record.Policy)); p.Made(record) {
		// A selector that is refused says nothing about what it should select.
		if slices.ContainsFunc(p.Selectors, func(s model.Selector) bool { return s.Err != nil || s.TooBroad }) {
			return consent{choice: prism.OnUnmatchKeep}
		}
		choice, _ := bind.OnUnmatch(p.Annotations)
		return consent{choice: choice, deleted: p.Terminating}
	}
	if last, seen := r.Retired(record.ID); seen {
		choice, _ := bind.OnUnmatch(last)
		return consent{choice: choice, deleted: true}
	}
	choice, _ := bind.OnUnmatch(b.Annotations)
	deleted := b.Annotations.Get(prism.PolicyDeletedAnnotation) != ""
	return consent{choice: choice, deleted: deleted, unconfirmed: !deleted}
}

// recordedOn returns the binding with the policy's last word, where it survives a restart of Prism.
func (c consent) recordedOn(b *model.Binding) *model.Binding {
	next := bind.Editable(b)
	next.Annotations = next.Annotations.With(prism.OnUnmatchAnnotation, c.choice)
	if c.deleted && next.Annotations.Get(prism.PolicyDeletedAnnotation) == "" {
		next.Annotations = next.Annotations.With(prism.PolicyDeletedAnnotation, "true")
	}
	if c.choice == prism.OnUnmatchKeep {
		next.Annotations = next.Annotations.Without(prism.CleanupAnnotation)
	}
	return next
}
