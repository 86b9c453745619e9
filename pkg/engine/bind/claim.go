package bind

import (
	"fmt"

	"github.com/karmada-io/karmada/pkg/events"
	"k8s.io/utils/ptr"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/guard"
	"github.com/karmada-prism/prism/pkg/engine/interpret"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// claim plans the holder's claim on the template. A wildcard makes none, as
// Karmada would strip a claim that it cannot match.
func claim(in Input, d Decision) Decision {
	c, holder := in.Choice, in.Choice.Holder()
	if c.ByWildcard() || holder.Made(c.Claim) || d.Outcome == Blocked && !c.Preempts {
		return d
	}
	w := plan.ByKarmada(plan.Claim, "%s selects the object", holder.Key)
	if c.Preempts {
		w.Message = fmt.Sprintf("%s preempts %s", holder.Key, c.Claimant.Key)
		w.Events = []plan.Event{plan.NormalEvent(&d.Template.Meta, events.EventReasonPreemptPolicySucceed, w.Message)}
	}
	d.Draft = d.Add(w.Changing(d.Template, withClaim(d.Template, holder.NewClaim())))
	d.Claim, d.Changing = holder, true
	return d
}

func withClaim(t *model.Template, claim *karmada.Claim) *model.Template {
	m := t.Meta
	m.SetClaim(claim)
	return t.WithMetadata(m)
}

// releaseClaim plans to take a stale claim off the binding and the template.
func releaseClaim(r *store.Reader, in Input, d Decision) Decision {
	c := in.Choice
	claimant := model.PolicyKey(c.Claim.Policy)
	d.LastPolicy = &c.Claim.Policy
	if c.ClaimDefeatsSelector() {
		facts := finding.SelectorExcludesClaim.On(claimant).At("spec.resourceSelectors[%d]", c.Successor.Selectors[0])
		return d.Reporting(facts.With(d.Template).Says("{field} of {object} selects {related} only while no policy has claimed it, "+
			"so its edits do not propagate. Take %s out of the label selector.", karmada.PolicyIDLabel(claimant.Namespace)))
	}

	w, why := plan.ByAssist(plan.ReleaseClaim, prism.JobClaims, "%s no longer selects the object", claimant), "no longer selects it"
	w.Wait, w.Evidence = plan.Settle, []model.Key{claimant, d.Template.Key}
	// Karmada looks at a policy's claims when the policy changes, and not when an object does.
	switch {
	case c.Claimant == nil || c.Claimant.Terminating:
		w.By, w.Message, why = plan.KarmadaOrAssist, claimant.String()+" is deleted", "is deleted"
	case c.Claimant.Changed && c.Claimant.ChangedAt > d.Template.EditedAt:
		w.By = plan.KarmadaOrAssist
	}
	stale := finding.StaleClaim.On(d.Template).With(claimant)
	const staleClaim = "{object} still carries the claim of {related}, which %s. Edits do not propagate and no other policy can take it. " +
		"If this lasts, run Prism in assist mode, edit the policy's spec, or remove the permanent-id label from the object."

	removal := removalOnRelease(r, in, d)
	if w.By == plan.Assist && removal.Any() {
		successor := c.Successor.Policy
		if kept := removal.Protected(r, d.Current); kept != nil {
			return d.Reporting(refusal(d, successor, kept,
				"Prism leaves the claim of "+claimant.String()+", but Karmada releases it when that policy's spec changes or it restarts"))
		}
		w = w.Guarded()
		w.Message += fmt.Sprintf(", and %s, which takes it next, %s", successor.Key, removal)
		d = d.Reporting(stale.With(successor).In(removal.Clusters...).Says(
			staleClaim+" Then, or when Karmada restarts, {related2} %s.", why, removal))
	} else {
		d = d.Reporting(stale.Says(staleClaim, why))
	}

	// The binding goes first: the template's claim is what marks the job unfinished.
	if b := d.Current; b != nil && !b.Terminating && b.Claim() != nil {
		released := Editable(b)
		released.SetClaim(nil)
		d.Draft = d.Add(w.Changing(b, released))
	}
	d.Draft = d.Add(w.Changing(d.Template, withClaim(d.Template, nil)))
	return d
}

// removalOnRelease says what Karmada would take out of members as it hands a
// released object to the next policy. The handover to a wildcard is Prism's own
// write, which is guarded by itself.
func removalOnRelease(r *store.Reader, in Input, d Decision) guard.Removal {
	successor, b := in.Choice.Successor, d.Current
	if successor == nil || successor.ByWildcard() || b == nil {
		return guard.Removal{}
	}
	size := interpret.Size{Replicas: b.Spec.Replicas, Requirements: b.Spec.ReplicaRequirements, Components: b.Spec.Components}
	// A missing priority class only delays the handover.
	next, _ := following(r, in.Settings.Gates, Editable(b), d.Template, successor.Policy, ptr.Deref(in.Answers.Size, size))
	return guard.Check(r, in.Settings, b, next)
}

// refusal reports a handover that Prism does not make, as it would delete a protected object.
func refusal(d Decision, taker *model.Policy, kept *guard.Copy, instead string) prism.Finding {
	return finding.HandoverRefused.On(d.Template).With(taker).With(kept.Binding.SubjectMeta()).In(kept.Work.Cluster).Says(
		"Handing {object} to {related} could delete {related2} from {clusters}, and %s. %s. "+
			"Select the object again with its earlier policy, or let {related} keep it and its dependencies in that cluster.",
		kept.Protection, instead)
}

// LastClaim returns the claim in a binding's manifests, which Karmada does not
// rewrite when a policy lets go.
func LastClaim(subject store.Subject, b *model.Binding) *karmada.Claim {
	if works := subject.WorksOf(b); len(works) > 0 {
		return works[0].ManifestMeta().Claim()
	}
	return nil
}
