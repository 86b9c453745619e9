package engine

import (
	"cmp"
	"slices"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"k8s.io/klog/v2"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/state"
)

// States lists the states, the one that takes precedence first.
var States = []prism.State{
	prism.StateUnknown, prism.StateOrphaned, prism.StateSkipped, prism.StateStale, prism.StateUnmatched, prism.StateBlocked,
	prism.StateFailed, prism.StateSuspended, prism.StateDrifted, prism.StatePending, prism.StatePropagated,
}

// evaluation is the work in progress on one object.
type evaluation struct {
	*Engine
	*Result
	r        *state.Reader
	status   prism.EffectiveBindingStatus
	findings finding.List

	bindings   []*state.Binding
	works      []*state.Work
	bindingKey state.Key
	choice     match.Choice
	// holder is the policy that holds the object, and parents the bindings it follows.
	holder  *match.Fit
	parents []*state.Binding
	diffs   map[[2]state.Manifest][]string

	// held is set when Karmada does not carry template edits to the Works.
	held bool
	// unsettled is set when a write to the template or the binding's spec is due.
	unsettled bool
	// unrendered is set when the Works are not, or not for sure, as they should be.
	unrendered bool
	// missedEdit is set when the Works betray an edit that the store did not see.
	missedEdit bool
}

// Evaluate says what happens to one object and why. It returns nil if nothing
// is about that key. previous, if any, is the key's last result; it saves work
// and never changes the answer.
func (e *Engine) Evaluate(r *state.Reader, key state.Key, previous *Result) (result *Result) {
	template, bindings, works := r.Template(key), r.BindingsOf(key), r.WorksOf(key)
	if template == nil && len(bindings) == 0 && !slices.ContainsFunc(works, func(w *state.Work) bool { return w.BindingID() != "" }) {
		return nil
	}
	start := func(missedEdit bool) *evaluation {
		v := &evaluation{Engine: e, Result: &Result{Key: key, Template: template}, r: r, bindings: bindings, works: works, missedEdit: missedEdit}
		v.status.State = prism.StatePropagated
		return v
	}
	defer func() {
		if cause := recover(); cause != nil {
			klog.ErrorS(nil, "Evaluation panicked", "object", key.String(), "cause", cause)
			v := start(false)
			v.reach(prism.StateUnknown)
			v.findings.Add(finding.EvaluationFailed, "Prism could not evaluate %s and leaves it alone. Its log has the cause; please report it.", key)
			result = v.finish()
		}
	}()
	v := start(false)
	if v.run(previous); v.missedEdit {
		first := v.Result
		v = start(true)
		v.run(first)
	}
	return v.finish()
}

// reach moves to a state, unless one that takes precedence applies.
func (e *evaluation) reach(s prism.State) {
	if slices.Index(States, s) < slices.Index(States, e.status.State) {
		e.status.State = s
	}
	if s != prism.StateSuspended && s != prism.StateFailed {
		e.unrendered = true
	}
}

func (e *evaluation) full() bool { return e.Mode == prism.ModeFull }

func (e *evaluation) run(previous *Result) {
	e.locateBinding()
	known := e.r.Known(e.Key.GroupKind())
	if !known {
		e.reach(prism.StateUnknown)
		e.findings.Add(finding.KindUnknown, "Prism has no complete list of %s, so it cannot tell and changes nothing. "+
			"Check that the API is available and that Prism may list and watch it.", e.Key.GroupKind())
	}
	active := false
	if known && e.Template != nil {
		e.recall(previous)
		active = e.bind()
	}
	if active {
		e.planWorks()
		e.distribute()
		// A Work that cannot be written must not hold up the binding's own writes.
		slices.SortStableFunc(e.Writes, func(a, b Write) int { return cmp.Compare(min(len(a.Cluster), 1), min(len(b.Cluster), 1)) })
		e.cleanUp()
	} else {
		e.listWorks()
	}
	for _, b := range e.bindings {
		if !active || b != e.Binding {
			e.tendIdle(b)
		}
	}
	if known {
		e.reportOrphans()
	}
	e.reportLingeringWorks()
}

// locateBinding picks the binding that the result is about. A dependency's
// binding lives in its parent's namespace, which need not be its own.
func (e *evaluation) locateBinding() {
	e.bindingKey = bind.Key(e.Key, e.Key.Namespace)
	if i := slices.IndexFunc(e.bindings, func(b *state.Binding) bool { return b.Key == e.bindingKey }); i >= 0 {
		e.Binding = e.bindings[i]
	} else if len(e.bindings) > 0 {
		e.Binding = e.bindings[0]
		e.bindingKey = e.Binding.Key
	}
	if len(e.bindings) > 1 {
		e.findings.Add(finding.SeveralBindings, "%s has %d bindings, which compete for the same Works; this view follows %s. Let one namespace propagate it.",
			e.Key, len(e.bindings), e.bindingKey)
	}
}

// bind decides who propagates the template and plans its claim and binding. It
// reports whether there is a binding to render.
func (e *evaluation) bind() bool {
	e.choice = e.Scope.Choose(e.r, &e.Template.Meta, e.Binding)
	if e.heldAtOldVersion() {
		return false
	}
	e.findParents()
	if e.choice.StaleClaim {
		e.releaseClaim()
	} else if e.holder = e.choice.Winner; e.holder != nil {
		e.choice.Report(&e.findings)
	}
	if e.holder != nil && e.bindingKey.Namespace != e.Key.Namespace {
		e.bindingKey, e.Binding = bind.Key(e.Key, e.Key.Namespace), nil
		e.findParents()
	}
	blocked := e.holder != nil && e.blockedByOverrides()
	if e.holder != nil && (!blocked || e.choice.Preempts) {
		e.claimTemplate()
	}
	if e.bindingUnusable() {
		return false
	}
	e.Desired = e.Binding
	if e.holder == nil {
		e.unheld()
	} else if !blocked && !e.follow() {
		return false
	}
	e.attach()
	e.record()
	if e.Desired != nil && e.Desired.Spec.Resource.APIVersion != e.Template.APIVersion {
		e.reach(prism.StateUnknown)
		e.findings.Add(finding.KindUnknown, "%s names %s, and Prism reads only the preferred version %s, so it cannot render the manifests.",
			e.bindingKey, e.Desired.Spec.Resource.APIVersion, e.Template.APIVersion)
		return false
	}
	return e.Desired != nil
}

// heldAtOldVersion covers a kind whose preferred version has moved on: the
// policy still means the object, so nothing may be released or cleaned up.
func (e *evaluation) heldAtOldVersion() bool {
	if e.Binding == nil || e.Binding.Spec.Resource.APIVersion == e.Template.APIVersion || e.choice.Winner != nil && !e.choice.StaleClaim {
		return false
	}
	old := e.Template.Meta
	old.APIVersion = e.Binding.Spec.Resource.APIVersion
	then := e.Scope.Choose(e.r, &old, e.Binding)
	if then.Winner == nil || then.StaleClaim {
		return false
	}
	e.choice, e.holder = then, then.Winner
	e.reach(prism.StateBlocked)
	e.findings.Add(finding.SelectorVersionOutdated, "%s selects %s at %s, but the preferred version is now %s, so edits no longer propagate. Change the selector's apiVersion.",
		e.holder.Policy.Key, e.Key, old.APIVersion, e.Template.APIVersion)
	return true
}

func (e *evaluation) blockedByOverrides() bool {
	missing := match.MissingOverrides(e.r, e.holder.Policy)
	for _, key := range missing {
		e.reach(prism.StateBlocked)
		e.held = true
		e.findings.Add(finding.DependentOverrideMissing, "%s waits for %s, which does not exist, and no other policy steps in. Create it, or take it out of dependentOverrides.",
			e.holder.Policy.Key, key)
	}
	return len(missing) > 0
}

// bindingUnusable reports whether the binding's name is taken by something that
// must not be written to.
func (e *evaluation) bindingUnusable() bool {
	wanted := e.holder != nil || len(e.parents) > 0
	switch occupant := e.r.Binding(e.bindingKey); {
	case occupant == nil:
		return false
	case occupant.Subject() != e.Key:
		if wanted {
			e.reach(prism.StateBlocked)
			e.findings.Add(finding.BindingNameCollision, "%s already belongs to %s of %s, as binding names leave out the API group. Rename one of the two objects.",
				occupant.Key, occupant.Subject(), occupant.Spec.Resource.APIVersion)
		}
		return wanted
	case e.holder != nil && e.holder.ByWildcard() && managedByOther(occupant):
		e.reach(prism.StateBlocked)
		e.findings.Add(finding.BindingNameCollision, "%s is managed by %s, so the wildcard of %s leaves it alone. Take the object out of one of the two.",
			occupant.Key, occupant.Labels[workv1alpha2.BindingManagedByLabel], e.holder.Policy.Key)
		return true
	case occupant.Terminating, occupant.Spec.Resource.UID != "" && occupant.Spec.Resource.UID != e.Template.UID:
		if e.reach(prism.StatePending); !wanted {
			e.reach(prism.StateUnmatched)
		}
		e.findings.Add(finding.BindingReplaced, "%s is being deleted, or belongs to an earlier object of this name. Nothing propagates until it is gone.", occupant.Key)
		return true
	}
	return false
}

// leftOver reports whether the binding keeps the placement of a policy that let go.
func (e *evaluation) leftOver() bool {
	b := e.Binding
	return e.holder == nil && e.choice.Skipped == "" && b != nil && b.Spec.Placement != nil && !managedByOther(b)
}

func managedByOther(b *state.Binding) bool {
	return b != nil && b.Labels[workv1alpha2.BindingManagedByLabel] != "" && !match.ManagedByPrism(b)
}

// unheld finds the state of an object that no policy holds.
func (e *evaluation) unheld() {
	followsParents := len(e.parents) > 0 || e.Binding != nil && len(e.Binding.Spec.RequiredBy) > 0
	e.held = !followsParents && !managedByOther(e.Binding)
	switch {
	case e.choice.Skipped != "":
		if !followsParents {
			e.reach(prism.StateSkipped)
			e.findings.Add(finding.Skipped, "Karmada skips %s: %s.", e.Key, e.choice.Skipped)
		}
	case e.leftOver():
		e.reach(prism.StateStale)
		if !e.choice.StaleClaim {
			e.reportStale()
		}
	case e.held:
		e.reach(prism.StateUnmatched)
		if match.IsNamespace(e.Key) {
			e.findings.Add(finding.NamespaceSynced, "No policy selects %s. Karmada's namespace controller creates namespaces in every member by itself.", e.Key)
		}
	case !managedByOther(e.Binding) && len(e.parents) > 0 && !slices.ContainsFunc(e.parents, func(b *state.Binding) bool { return len(b.Spec.Clusters) > 0 }):
		// It goes nowhere, whether or not an event made Karmada attach it.
		e.reach(prism.StateUnmatched)
	}
}

func (e *evaluation) reportStale() {
	last := "its policy"
	if claim := cmp.Or(e.lastClaim(), match.RecordOn(e.Binding)); claim != nil {
		e.status.LastPolicy, last = &claim.Policy, state.PolicyKey(claim.Policy).String()
	}
	e.findings.Add(finding.StaleBinding, "No policy selects %s since %s let go, but %s keeps it in its clusters. "+
		"Select it again, or delete the binding to remove it from them.", e.Key, last, e.bindingKey)
}
