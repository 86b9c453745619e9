package bind

import (
	"reflect"
	"strings"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/events"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/guard"
	"github.com/karmada-prism/prism/pkg/engine/interpret"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// follow brings the binding in line with the holder.
func follow(r *store.Reader, in Input, d Decision) Decision {
	if in.Answers.SizeErr != nil {
		d.Outcome, d.Usable = Unknown, false
		return d.Reporting(interpret.Failure(d.Template, "replicas", in.Answers.SizeErr))
	}
	holder := in.Choice.Holder()
	next, err := following(r, in.Settings.Gates, d.Editable(), d.Template, holder, *in.Answers.Size)
	if err != nil {
		d.Outcome, d.Frozen = Blocked, true
		return d.Reporting(finding.PriorityClassUnusable.On(holder).At("spec.schedulePriority").Says(
			"{object} cannot be applied: %v.", err))
	}

	// The API server lets a binding keep a value that it has, and refuses to give it one.
	if refused := RemovedPurgeMode(in.Settings.Version, holder); len(refused) > 0 &&
		(d.Current == nil || !reflect.DeepEqual(d.Current.Spec.Failover, next.Spec.Failover)) {
		d.Outcome, d.Frozen = Blocked, true
		return d.Reporting(refused[0])
	}
	w := plan.ByKarmada(plan.UpdateBinding, "follow %s", holder.Key)
	next.SetClaim(holder.NewClaim())
	if in.Choice.ByWildcard() {
		w = plan.ByAssist(plan.UpdateBinding, prism.JobWildcards, "follow the wildcard selector of %s", holder.Key)
		next.SetClaim(nil)
		next.Labels = next.Labels.With(workv1alpha2.BindingManagedByLabel, prism.ManagedBy)
		SetRecord(next, holder, true)
		if !in.Mode.Allows(&w, d.Template.Key) {
			d = d.Reporting(finding.WildcardNeedsAssist.On(holder).With(d.Template).Says(
				"{object} selects {related} by a wildcard, which Karmada ignores. " +
					"Run Prism with --reconcile=assist, with the job wildcards and this namespace, to propagate it."))
		}
	}
	if holder.Lazy() && !activated(in, d, next) {
		return awaitEdit(r, in, d, next)
	}
	if in.Choice.ByWildcard() {
		removal := guard.Check(r, in.Settings, d.Current, next)
		if kept := protectedInHandover(r, holder, d.Current, removal); kept != nil {
			d.Outcome, d.Frozen = Blocked, true
			return d.Reporting(refusal(d, holder, kept, "Prism leaves the binding as it is until you delete it"))
		}
		if removal.Any() {
			w = w.Guarded()
			w.Message += ", which " + removal.String()
		}
	}

	// On a policy's change, Karmada finds its objects by the claim on their bindings.
	bound := d.Current != nil && holder.Made(d.Current.Claim())
	if !KeptByPrism(in.Mode, in.Choice) && holder.Made(in.Choice.Claim) && !bound {
		d = d.Reporting(finding.BindingAwaitsEdit.On(d.Template).With(holder).Says(
			"{related} has claimed {object}, but no binding follows that policy yet. " +
				"If this lasts, edit the object: Karmada waits for that."))
	}
	w.Events = []plan.Event{plan.NormalEvent(&d.Template.Meta, events.EventReasonApplyPolicySucceed, "Applied "+holder.String())}
	if next.Spec.IsWorkload() {
		w.Events = append(w.Events,
			plan.NormalEvent(&d.Template.Meta, events.EventReasonGetReplicasSucceed, "Read the replicas of the template"))
	}
	// Karmada's detector may be ahead of the store, and must not be undone.
	if d.Current != nil && d.Claim == nil {
		w.Evidence = []model.Key{d.Template.Key, holder.Key}
	}
	// A new version on the binding is what makes Karmada render again.
	if d.Edited || d.Claim != nil {
		next.Spec.Resource.ResourceVersion = d.Template.ResourceVersion
	}
	d.Draft = d.Edit(w, next)
	return d
}

// RemovedPurgeMode reports a propagation policy that an earlier version stored, and whose new bindings this one refuses.
func RemovedPurgeMode(version karmada.Version, p *model.Policy) finding.List {
	old, renamed := version.RemovedPurgeMode(p.Propagation.Failover)
	if old == "" {
		return nil
	}
	return finding.List{finding.PurgeModeRemoved.On(p).At("spec.failover.application.purgeMode").Says(
		"Karmada %s refuses %s in {field} of {object}, and so every new binding that the policy makes. "+
			"Write %s, which means the same.", version, old, renamed)}
}

// protectedInHandover leaves out an edit of the holder's own placement, which
// moves objects as it does under any policy.
func protectedInHandover(r *store.Reader, taker *model.Policy, b *model.Binding, removal guard.Removal) *guard.Copy {
	if !removal.Any() || taker.Made(b.Record()) {
		return nil
	}
	return removal.Protected(r, b)
}

// KeptByPrism reports whether it is Prism that keeps the binding in step with its holder.
func KeptByPrism(mode plan.Mode, choice *match.Choice) bool {
	return mode.Full() || choice.ByWildcard()
}

// activated reports whether a user's edit lets a Lazy holder take effect.
func activated(in Input, d Decision, next *model.Binding) bool {
	holder, b := in.Choice.Holder(), d.Current
	editedSince := d.Template.EditedAt > holder.ChangedAt
	switch {
	case b == nil:
		return editedSince
	case b.Spec.Placement == nil, !holder.Made(b.Claim()) && !in.Choice.ByWildcard():
		return d.Edited && editedSince
	}
	return d.Edited || next.Spec.Replicas != b.Spec.Replicas
}

// awaitEdit reports a Lazy policy's change, and what it will do.
func awaitEdit(r *store.Reader, in Input, d Decision, next *model.Binding) Decision {
	waiting := "the binding's creation"
	if d.Current != nil {
		waiting = strings.Join(ChangedFields(d.Current, next), ", ")
	}
	if waiting == "" {
		return d
	}
	// A detector that starts takes every template for an edited one.
	restart := ", or for a restart of karmada-controller-manager"
	if in.Choice.ByWildcard() {
		restart = ""
	}
	removal, effect := guard.Check(r, in.Settings, d.Current, next), ""
	if removal.Any() {
		effect = " That " + removal.String() + "."
	}
	d.Outcome = Waits
	return d.Reporting(finding.LazyChangeWaiting.On(in.Choice.Holder()).With(d.Template).In(removal.Clusters...).Says(
		"{object} is Lazy, so its change waits for the next edit of {related}%s. Waiting: %s.%s", restart, waiting, effect))
}
