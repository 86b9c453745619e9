package engine

import (
	"fmt"
	"reflect"
	"strings"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/events"
	"github.com/karmada-io/karmada/pkg/util"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/state"
)

func (e *evaluation) claimedBy(p *state.Policy) *state.Template {
	templateLabels, annotations := labels.Merge(e.Template.Labels, nil), labels.Merge(e.Template.Annotations, nil)
	match.SetClaim(templateLabels, annotations, p)
	return e.Template.WithMetadata(templateLabels, annotations)
}

func (e *evaluation) claimTemplate() {
	p := e.holder.Policy
	if e.holder.ByWildcard() || e.choice.Claim.Of(p) {
		return
	}
	w := stock(ActionClaim, "%s selects the object", p.Key)
	w.Old, w.New = e.Template, e.claimedBy(p)
	if e.choice.Preempts {
		w.Message = fmt.Sprintf("%s preempts %s", p.Key, e.choice.Claimant.Key)
		w.Events = []Event{normal(&e.Template.Meta, events.EventReasonPreemptPolicySucceed, w.Message)}
	}
	e.Writes = append(e.Writes, w)
	e.claim, e.unsettled = p, true
	e.reach(prism.StatePending)
}

func (e *evaluation) releaseClaim() {
	key := state.PolicyKey(e.choice.Claim.Policy)
	going := e.choice.Claimant == nil || e.choice.Claimant.Terminating
	why := "no longer selects it"
	if going {
		why = "is deleted"
	}
	e.status.LastPolicy = &e.choice.Claim.Policy
	e.findings.Add(finding.StaleClaim, "%s still carries the claim of %s, which %s. Edits do not propagate and no other policy can take it. "+
		"If this lasts, run Prism in assist mode, edit the policy's spec, or remove the permanent-id label from the object.", e.Key, key, why)
	w := assist(ActionReleaseClaim, prism.JobClaims, "%s %s", key, strings.Replace(why, " it", " the object", 1))
	w.Stock, w.Wait, w.Evidence = going, e.settle(), []state.Key{key, e.Key}
	// The binding goes first: the template's claim is what marks the job unfinished.
	if b := e.Binding; b != nil && !b.Terminating && match.ClaimOn(b.Labels, b.Annotations) != nil {
		released := bind.Editable(b)
		match.SetClaim(released.Labels, released.Annotations, nil)
		w.Old, w.New = b, released
		e.Writes = append(e.Writes, w)
	}
	w.Old, w.New = e.Template, e.claimedBy(nil)
	e.Writes = append(e.Writes, w)
}

// edited reports whether the template changed since the binding last followed it.
func (e *evaluation) edited() bool {
	return e.missedEdit || e.Binding != nil && e.Template.Edited && e.Template.EditedAt > state.Version(e.Binding.Spec.Resource.ResourceVersion)
}

func (e *evaluation) lazy() bool {
	return e.holder != nil && util.IsLazyActivationEnabled(e.holder.Policy.Propagation.ActivationPreference)
}

// writesBinding reports whether it is Prism that keeps the binding in step.
func (e *evaluation) writesBinding() bool {
	return e.full() || e.holder != nil && e.holder.ByWildcard()
}

// activated reports whether a user's edit lets a Lazy holder take effect.
func (e *evaluation) activated(next *state.Binding) bool {
	p, b := e.holder.Policy, e.Binding
	if b == nil {
		return e.Template.EditedAt > p.ChangedAt
	}
	if b.Spec.Placement == nil || !match.ClaimOn(b.Labels, b.Annotations).Of(p) && !e.holder.ByWildcard() {
		return e.edited() && e.Template.EditedAt > p.ChangedAt
	}
	return e.edited() || next.Spec.Replicas != b.Spec.Replicas
}

// follow brings the binding in line with the holder, as Karmada's detector does.
// It reports false if it cannot tell what the binding should be.
func (e *evaluation) follow() bool {
	size, known := e.size()
	if !known {
		return false
	}
	p, next := e.holder.Policy, e.editable()
	if err := bind.Follow(e.r, next, e.Template, p.Propagation, size); err != nil {
		e.reach(prism.StateBlocked)
		e.held = true
		e.findings.Add(finding.PriorityClassUnusable, "%s cannot be applied: %v.", p.Key, err)
		return true
	}
	w := stock(ActionUpdateBinding, "follow %s", p.Key)
	if e.holder.ByWildcard() {
		w = assist(ActionUpdateBinding, prism.JobWildcards, "follow the wildcard selector of %s", p.Key)
		// Karmada would strip its own claim from a binding that it cannot match.
		match.SetClaim(next.Labels, next.Annotations, nil)
		next.Labels[workv1alpha2.BindingManagedByLabel] = prism.ManagedBy
		e.setRecord(next)
		if e.Mode != prism.ModeAssist && !e.full() {
			e.findings.Add(finding.WildcardNeedsAssist, "%s selects %s by a wildcard, which Karmada ignores. Run Prism with --reconcile=assist to propagate it.", p.Key, e.Key)
		}
	} else {
		match.SetClaim(next.Labels, next.Annotations, p)
	}
	if e.lazy() && !e.activated(next) {
		e.waitForEdit(next)
		return true
	}
	// On a policy's change, Karmada finds its objects by the claim on their bindings.
	if b := e.Binding; !e.writesBinding() && e.choice.Claim.Of(p) && (b == nil || !match.ClaimOn(b.Labels, b.Annotations).Of(p)) {
		e.findings.Add(finding.BindingAwaitsEdit, "%s has claimed %s, but no binding follows that policy yet. If this lasts, edit the object: Karmada waits for that.", p.Key, e.Key)
	}
	w.Events = []Event{normal(&e.Template.Meta, events.EventReasonApplyPolicySucceed, "Applied "+p.String())}
	if next.Spec.IsWorkload() {
		w.Events = append(w.Events, normal(&e.Template.Meta, events.EventReasonGetReplicasSucceed, "Read the replicas of the template"))
	}
	// Karmada's detector may be ahead of the store, and must not be undone.
	if e.Binding != nil && e.claim == nil {
		w.Evidence = []state.Key{e.Key, p.Key}
	}
	e.noteEdit(next)
	e.changeBinding(w, next)
	return true
}

// noteEdit passes a template's new version on to the binding, which is what
// makes Karmada render again. Versions that differ by status alone are left.
func (e *evaluation) noteEdit(next *state.Binding) {
	if e.edited() || e.claim != nil {
		next.Spec.Resource.ResourceVersion = e.Template.ResourceVersion
	}
}

func (e *evaluation) waitForEdit(next *state.Binding) {
	waiting := "the binding's creation"
	if e.Binding != nil {
		if waiting = strings.Join(changedFields(&e.Binding.Spec, &next.Spec), ", "); waiting == "" {
			return
		}
	}
	e.reach(prism.StatePending)
	e.findings.Add(finding.LazyChangeWaiting, "%s is Lazy, so its change waits for the next edit of %s. Waiting: %s.", e.holder.Policy.Key, e.Key, waiting)
}

func changedFields(before, after *workv1alpha2.ResourceBindingSpec) []string {
	var fields []string
	a, b := reflect.ValueOf(before).Elem(), reflect.ValueOf(after).Elem()
	for i := range a.NumField() {
		if !equality.Semantic.DeepEqual(a.Field(i).Interface(), b.Field(i).Interface()) {
			name, _, _ := strings.Cut(a.Type().Field(i).Tag.Get("json"), ",")
			fields = append(fields, name)
		}
	}
	return fields
}
