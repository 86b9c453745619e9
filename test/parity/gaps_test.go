package parity_test

import (
	"slices"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/features"
	"github.com/karmada-io/karmada/pkg/util"
	"github.com/karmada-io/karmada/pkg/util/names"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/state"
	"github.com/karmada-prism/prism/test/parity/stock"
	"github.com/karmada-prism/prism/test/parity/world"
)

// This file holds every reason for which Prism may differ from Karmada. Each is
// read from Karmada's objects with Karmada's functions, never from a view.
// docs/parity.md explains them.

// subject is a template as Karmada left it. Any pointer may be nil.
type subject struct {
	server     *stock.Server
	bindingKey state.Key
	template   *unstructured.Unstructured
	// policy is the one that claims the template.
	policy  *policyv1alpha1.PropagationSpec
	binding *workv1alpha2.ResourceBindingSpec
	// claimant is named on the template, and bindingClaimant on the binding.
	claimant, bindingClaimant prism.PolicyReference
}

func subjectIn(server *stock.Server, key state.Key) subject {
	s := subject{server: server, bindingKey: state.BindingKey(key.Namespace, names.GenerateBindingName(key.Kind, key.Name))}
	if stored := server.Get(key); stored != nil {
		s.template, s.claimant = stored.Object.(*unstructured.Unstructured), world.Claimant(stored.Object)
	}
	if stored := server.Get(state.PolicyKey(s.claimant)); stored != nil {
		s.policy = stock.PropagationSpec(stored.Object)
	}
	if stored := server.Get(s.bindingKey); stored != nil {
		s.binding, s.bindingClaimant = stock.BindingSpec(stored.Object), world.Claimant(stored.Object)
	}
	return s
}

func (s subject) claimedByAnother() bool {
	return s.template != nil && s.template.GetLabels()[util.ResourceTemplateClaimedByLabel] != ""
}

func (s subject) staleClaim() bool {
	return s.policy != nil && !util.ResourceMatchSelectors(s.template, s.policy.ResourceSelectors...)
}

func (s subject) waitsForOverrides(policy state.Key, spec *policyv1alpha1.PropagationSpec) bool {
	if policy.Kind = karmada.KindOverridePolicy; policy.Namespace == "" {
		policy.Kind = karmada.KindClusterOverridePolicy
	}
	return slices.ContainsFunc(spec.DependentOverrides, func(name string) bool {
		policy.Name = name
		return s.server.Get(policy) == nil
	})
}

// followed reports whether the detector passes the template's edits on.
func (s subject) followed() bool {
	if s.policy == nil || s.claimedByAnother() || s.staleClaim() || s.waitsForOverrides(state.PolicyKey(s.claimant), s.policy) {
		return false
	}
	priority := s.policy.SchedulePriority
	return priority == nil || !features.FeatureGate.Enabled(features.PriorityBasedScheduling) || s.template.GetNamespace() == "" ||
		s.server.Get(state.KeyOf("scheduling.k8s.io/v1", "PriorityClass", "", priority.PriorityClassName)) != nil
}

// frozen reports whether no controller passes the template's edits on.
func (s subject) frozen() bool {
	return !s.followed() && (s.binding == nil || len(s.binding.RequiredBy) == 0)
}

// missedEvent names a reason for which Karmada did not look at the template.
func (s subject) missedEvent() string {
	if s.template == nil {
		return ""
	}
	if s.followed() && s.policy.ActivationPreference == "" && s.bindingClaimant != s.claimant {
		return "policy no longer Lazy"
	}
	for _, stored := range s.server.List(karmada.KindPropagationPolicy, karmada.KindClusterPropagationPolicy) {
		spec := stock.PropagationSpec(stored.Object)
		if s.policy != nil && stored.Key != state.PolicyKey(s.claimant) && features.FeatureGate.Enabled(features.PolicyPreemption) &&
			spec.Preemption == policyv1alpha1.PreemptAlways && s.waitsForOverrides(stored.Key, spec) && util.ResourceMatchSelectors(s.template, spec.ResourceSelectors...) {
			return "waiting preemptor"
		}
	}
	return ""
}

func (s subject) leftOverPlacement() bool {
	return s.binding != nil && s.binding.Placement != nil && s.policy == nil && len(s.binding.RequiredBy) > 0
}

func (s subject) outdatedDependencies() bool {
	return s.binding != nil && s.binding.PropagateDeps && s.bindingKey.Namespace != "" &&
		diffJSON(essence(s.server.Get(s.bindingKey), nil), essence(stock.Distribute(s.server, s.bindingKey), nil)) != ""
}

func (s subject) lazy() bool {
	return s.policy != nil && util.IsLazyActivationEnabled(s.policy.ActivationPreference)
}

// ownWay names a reason for which Prism's full mode may write other objects for
// a template, or for one of its parents, than Karmada did.
func (c *comparison) ownWay(key state.Key) string {
	s, before := subjectIn(c.karmada.server, key), subjectIn(c.before, key)
	formerHolder := state.PolicyKey(before.bindingClaimant)
	switch {
	case s.leftOverPlacement():
		return "left-over placement"
	case s.lazy() && (c.retrying[key] || before.bindingClaimant != before.claimant && c.edited == formerHolder):
		return "Lazy activated without an edit"
	case s.frozen() && s.outdatedDependencies():
		return "frozen parent"
	case s.missedEvent() != "":
		return s.missedEvent()
	}
	for _, binding := range []*workv1alpha2.ResourceBindingSpec{s.binding, subjectIn(c.twin.server, key).binding} {
		for _, entry := range ptr.Deref(binding, workv1alpha2.ResourceBindingSpec{}).RequiredBy {
			if len(entry.Clusters) == 0 {
				return "unscheduled parent"
			}
			if parent := c.karmada.server.Get(state.BindingKey(entry.Namespace, entry.Name)); parent != nil && c.ownWay(stock.Subject(parent.Object)) != "" {
				return c.ownWay(stock.Subject(parent.Object))
			}
		}
	}
	return ""
}

// ownWork names a reason for which one side rendered a Work and the other did
// not. Prism's Work may be untouched, or fresh: what Karmada would now write.
func (c *comparison) ownWork(key state.Key, bothHaveIt, untouched, fresh bool) string {
	s := subjectIn(c.karmada.server, key)
	before := subjectIn(c.before, key)
	justFroze := before.claimant != s.claimant || before.binding != nil && len(before.binding.RequiredBy) > 0
	switch {
	case s.frozen() && (untouched || fresh || bothHaveIt && justFroze):
		return "frozen Work"
	case fresh:
		return "outdated Work"
	case untouched && s.lazy() && s.claimant != before.claimant:
		return "Lazy claim"
	}
	return ""
}

// leftUndone names the gap in Karmada that a planned write fills, if there is one.
func (c *comparison) leftUndone(s subject, w plan.Write) string {
	isWork := w.Type == plan.CreateWork || w.Type == plan.UpdateWork
	switch {
	case w.Type == plan.ReleaseClaim && s.staleClaim():
		return "stale claim"
	case w.Type == plan.InheritSettings && s.leftOverPlacement():
		return "left-over placement"
	case !isWork || !c.outdated(w.Target().Key):
		return ""
	case !s.frozen():
		return "outdated Work"
	case w.Action().Mode != prism.ModeAssist:
		return "frozen Work"
	}
	return ""
}

// outdated reports whether Karmada would rewrite a Work if something prompted it.
func (c *comparison) outdated(work state.Key) bool {
	return c.karmada.server.Get(work) != c.rendered.Get(work)
}

// likeKarmada selects the writes of full mode that do not go beyond Karmada's.
func (c *comparison) likeKarmada(key state.Key, w plan.Write) bool {
	s := subjectIn(c.karmada.server, key)
	return s.missedEvent() == "" && (w.Stock() || s.leftOverPlacement() || w.Type == plan.ReleaseClaim && !s.staleClaim())
}
