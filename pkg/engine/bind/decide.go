package bind

import (
	"cmp"
	"slices"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/interpret"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Input is what the stage takes.
type Input struct {
	Settings karmada.Settings
	Mode     plan.Mode
	Subject  store.Subject
	Choice   *match.Choice
	Answers  interpret.Answers
	// MissedEdit says that the template was edited while the store did not watch.
	MissedEdit bool
}

// Outcome says what governs a binding.
type Outcome int

// Values of Outcome.
const (
	// Follows means that the binding follows its holder, its parents or another controller.
	Follows Outcome = iota
	// Waits means that a Lazy change, or the end of an earlier binding, is awaited.
	Waits
	// Blocked means that a policy won but cannot be applied.
	Blocked
	// Unmatched means that nothing sends the object anywhere.
	Unmatched
	// LeftOver means that the binding keeps the placement of a policy that let go.
	LeftOver
	// Skipped means that Karmada ignores the object.
	Skipped
	// Unknown means that Prism cannot tell what the binding should be.
	Unknown
	// Gone means that there is no template.
	Gone
)

// Decision is who propagates an object, and what its binding should be.
type Decision struct {
	Draft
	Outcome Outcome
	// Parents are the bindings that take the object along.
	Parents []*model.Binding
	// Claim is the policy whose claim is due on the template, or nil.
	Claim *model.Policy
	// Usable is set if the later stages may edit the binding.
	Usable bool
	// Frozen is set if Karmada does not carry edits of the template to the Works.
	Frozen bool
	// Edited is set if the template has changed since the binding last followed it.
	Edited bool
	// LastPolicy is the policy that let go of the object, if that is known.
	LastPolicy *prism.PolicyReference
	Findings   finding.List
}

// ToRender returns the binding to render, nil if there is none or Prism cannot.
func (d *Decision) ToRender() *model.Binding {
	if !d.Usable || d.Outcome == Unknown {
		return nil
	}
	return d.Desired
}

// Standing returns the binding that Works must go by as it is stored: because its change may be
// refused or held, or because Prism cannot tell what it should be. It is nil if there is no such binding.
func (d *Decision) Standing() *model.Binding {
	b := d.Current
	if b == nil || d.Template == nil || b.Terminating || ownedByAnother(b, d.Template) || d.ToRender() != nil && !d.Changing {
		return nil
	}
	return b
}

// AsStored returns the decision that leaves the binding as it is, with t for its template.
func (d *Decision) AsStored(t *model.Template) Decision {
	return Decision{Draft: Draft{Key: d.Current.Key, Template: t, Current: d.Current, Desired: d.Current}, Usable: true, Frozen: true}
}

// Reporting returns the decision with one more finding.
func (d Decision) Reporting(f prism.Finding) Decision {
	d.Findings = append(slices.Clip(d.Findings), f)
	return d
}

// Decide plans the claim and the binding, as Karmada's detector would.
func Decide(r *store.Reader, in Input) Decision {
	d := locate(r, in)
	switch {
	case !in.Subject.Listed:
		d.Outcome = Unknown
		return d.Reporting(finding.KindUnknown.On(in.Subject.Meta()).Says(
			"Prism has no complete list of %s, so it cannot tell and changes nothing. "+
				"Check that the API is available and that Prism may list and watch it.", in.Subject.Key.GroupKind()))
	case d.Template == nil:
		d.Outcome = Gone
		return d
	case in.Choice.OldVersion:
		d.Outcome = Blocked
		return d
	}
	d.Edited = in.MissedEdit || edited(d.Template, d.Current)

	holder := in.Choice.Holder()
	if in.Choice.StaleClaim {
		d = releaseClaim(r, in, d)
	}
	if holder != nil {
		d = awaitOverrides(r, holder, d)
		d = claim(in, d)
	}
	d = checkOccupant(r, in, d)
	switch {
	case !d.Usable:
		return d
	case holder == nil:
		d = withoutHolder(in, d)
	case d.Outcome != Blocked:
		d = follow(r, in, d)
	}
	return checkVersion(d)
}

// locate picks the binding that the decision is about. A dependency's binding
// lives in its parent's namespace, which need not be its own.
func locate(r *store.Reader, in Input) Decision {
	s := in.Subject
	d := Decision{Draft: Draft{Key: model.BindingKeyFor(s.Key, s.Key.Namespace), Template: s.Template, Current: s.Binding()}}
	if d.Current != nil {
		d.Key = d.Current.Key
	}
	if len(s.Bindings) > 1 {
		d = d.Reporting(finding.SeveralBindings.On(s.Meta()).With(d.Key).Says(
			"{object} has %d bindings, which compete for the same Works; this view follows {related}. "+
				"Let one namespace propagate it.", len(s.Bindings)))
	}
	if s.Template == nil || !s.Listed || in.Choice.OldVersion {
		return d
	}
	if in.Choice.Holder() != nil && d.Key.Namespace != s.Key.Namespace {
		d.Key, d.Current = model.BindingKeyFor(s.Key, s.Key.Namespace), nil
	}
	if !in.Settings.Gates.Enabled(karmada.PropagateDeps) {
		return d
	}
	// Parents are read from their bindings, so that no result depends on another.
	parents := slices.DeleteFunc(r.BindingsNaming(&s.Template.Meta), func(parent *model.Binding) bool {
		unscheduled := len(parent.Spec.Clusters) == 0 && !d.Current.RequiredBy(parent.Key)
		return !parent.Distributes() || unscheduled
	})
	if d.Current == nil && in.Choice.Winner == nil && len(parents) > 0 {
		d.Key = model.BindingKeyFor(s.Key, parents[0].Namespace)
	}
	d.Parents = slices.DeleteFunc(parents, func(parent *model.Binding) bool { return parent.Namespace != d.Key.Namespace })
	return d
}

func edited(t *model.Template, b *model.Binding) bool {
	if b == nil {
		return false
	}
	return Outlived(b, t) || t.Edited && t.EditedAt > model.Version(b.Spec.Resource.ResourceVersion)
}

func awaitOverrides(r *store.Reader, holder *model.Policy, d Decision) Decision {
	for _, missing := range match.MissingOverrides(r, holder) {
		d.Outcome, d.Frozen = Blocked, true
		d = d.Reporting(finding.DependentOverrideMissing.On(holder).At("spec.dependentOverrides").With(missing).Says(
			"{object} waits for {related}, which does not exist, and no other policy steps in. " +
				"Create it, or take it out of {field}."))
	}
	return d
}

// checkOccupant makes the binding usable, unless its name is taken by something
// that must not be written to.
func checkOccupant(r *store.Reader, in Input, d Decision) Decision {
	holder, occupant := in.Choice.Holder(), r.Binding(d.Key)
	wanted := holder != nil || len(d.Parents) > 0
	own := occupant != nil && occupant.Subject() == d.Template.Key
	switch {
	case occupant == nil && wanted && len(validation.IsDNS1123Subdomain(d.Key.Name)) > 0:
		d.Outcome = Blocked
		return d.Reporting(finding.BindingNameInvalid.On(d.Template).At("metadata.name").Says(
			"Karmada can never create a binding for {object}: it would be called %q, which is not a valid name. "+
				"Rename the object, so that this is a DNS subdomain of at most 253 characters.", d.Key.Name))
	case occupant != nil && !own && wanted:
		d.Outcome = Blocked
		return d.Reporting(finding.BindingNameCollision.On(d.Template).With(occupant).With(occupant.SubjectMeta()).Says(
			"{related} already belongs to {related2} of %s, as binding names leave out the API group. "+
				"Rename one of the two objects.", occupant.Spec.Resource.APIVersion))
	case own && in.Choice.ByWildcard() && occupant.ManagedByOther():
		d.Outcome = Blocked
		return d.Reporting(finding.BindingNameCollision.On(d.Template).With(occupant).With(holder).Says(
			"{related} is managed by %s, so the wildcard of {related2} leaves it alone. Take the object out of one of the two.",
			occupant.Labels.Get(workv1alpha2.BindingManagedByLabel)))
	case own && (occupant.Terminating || ownedByAnother(occupant, d.Template)):
		if !wanted {
			d.Outcome = Unmatched
		} else if d.Outcome != Blocked {
			d.Outcome = Waits
		}
		return d.Reporting(finding.BindingReplaced.On(occupant).Says(
			"{object} is being deleted, or belongs to an earlier object of this name. Nothing propagates until it is gone."))
	case occupant == nil && deletedUnder(d.Template, metav1.FinalizerDeleteDependents):
		// The deletion waits for the binding to be gone, and a new one would bring the object back to its members.
		d.Outcome = Waits
		return d
	}
	d.Usable, d.Desired = true, d.Current
	return d
}

// ownedByAnother reports whether the garbage collector will delete a binding. One
// that was orphaned has no owner, and Karmada uses it for the next object of its name.
func ownedByAnother(b *model.Binding, t *model.Template) bool {
	return slices.ContainsFunc(b.Owners, func(owner metav1.OwnerReference) bool {
		return ptr.Deref(owner.Controller, false) && owner.UID != t.UID
	})
}

func withoutHolder(in Input, d Decision) Decision {
	b := d.Current
	followsParents := len(d.Parents) > 0 || b != nil && len(b.Spec.RequiredBy) > 0
	anyScheduled := slices.ContainsFunc(d.Parents, func(parent *model.Binding) bool { return len(parent.Spec.Clusters) > 0 })
	d.Frozen = !followsParents && !b.ManagedByOther()
	switch {
	case b.ManagedByOther():
		return d.Reporting(finding.ManagedElsewhere.On(d.Template).With(b).Says(
			"{related} is managed by %s, which says where {object} goes. No policy applies to it.",
			b.Labels.Get(workv1alpha2.BindingManagedByLabel)))
	case in.Choice.Skipped != "":
		if !followsParents {
			d.Outcome = Skipped
			return d.Reporting(finding.Skipped.On(d.Template).Says("Karmada skips {object}: %s.", in.Choice.Skipped))
		}
	case b != nil && b.Spec.Placement != nil:
		d.Outcome = LeftOver
		if !in.Choice.StaleClaim {
			return reportLeftOver(in.Subject, d)
		}
	case d.Frozen:
		d.Outcome = Unmatched
	case len(d.Parents) > 0 && !anyScheduled:
		// It goes nowhere, whether or not an event made Karmada attach it.
		d.Outcome = Unmatched
	}
	return d
}

func reportLeftOver(subject store.Subject, d Decision) Decision {
	facts, last := finding.StaleBinding.On(d.Template).With(d.Key), "its policy"
	if claim := cmp.Or(LastClaim(subject, d.Current), d.Current.Record()); claim != nil {
		d.LastPolicy = &claim.Policy
		facts, last = facts.With(model.PolicyKey(claim.Policy)), "{related2}"
	}
	return d.Reporting(facts.Says("No policy selects {object} since " + last + " let go, but {related} keeps it in its clusters. " +
		"Select it again, or delete the binding to remove it from them."))
}

func checkVersion(d Decision) Decision {
	if !d.Usable || d.Desired == nil || d.Desired.Spec.Resource.APIVersion == d.Template.APIVersion {
		return d
	}
	d.Outcome = Unknown
	return d.Reporting(finding.KindUnknown.On(d.Key).Says(
		"{object} names %s, and Prism reads only the preferred version %s, so it cannot render the manifests.",
		d.Desired.Spec.Resource.APIVersion, d.Template.APIVersion))
}
