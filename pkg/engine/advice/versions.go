package advice

import (
	"cmp"
	"fmt"
	"slices"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"

	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/render"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/store"
)

// comparison holds objects against the version of karmada.Comparison.
type comparison struct{ karmada.Settings }

// differs reports whether the two versions differ in something, and from which version on it is as today.
func (c comparison) differs(has func(karmada.Version) bool) (since karmada.Version, differs bool) {
	if c.Comparison.With == 0 || has(c.Version) == has(c.Comparison.With) {
		return 0, false
	}
	return karmada.Since(has), true
}

func (c comparison) on(object finding.Object) finding.Facts {
	if c.Comparison.Upgrade() {
		return finding.ChangesWithUpgrade.On(object)
	}
	return finding.DependsOnVersion.On(object)
}

// shown ends a message, if the answer goes by a version that nobody named.
func (c comparison) shown() string {
	if c.Assumed.Has(karmada.VersionFlag) {
		return fmt.Sprintf(" Prism assumes %s; give it --%s.", c.Version, karmada.VersionFlag)
	}
	return ""
}

// policyDifferences reports the parts of a policy that the compared version reads differently.
func policyDifferences(r *store.Reader, settings karmada.Settings, p *model.Policy) finding.List {
	if settings.Comparison.With == 0 {
		return nil
	}
	c := comparison{settings}
	return slices.Concat(c.zones(r, &p.Meta, clusterChoices(p)), c.priority(p))
}

func (c comparison) zones(r *store.Reader, p *model.Meta, choices []clusterChoice) (findings finding.List) {
	since, differs := c.differs(func(v karmada.Version) bool { return v.Behavior().ZoneInNeedsEveryZone })
	if !differs {
		return nil
	}
	for _, choice := range choices {
		if choice.affinity.FieldSelector == nil {
			continue
		}
		var clusters []string
		for _, cluster := range r.Clusters() {
			if c.Version.Selects(choice.affinity, cluster.Object) != c.Comparison.With.Selects(choice.affinity, cluster.Object) {
				clusters = append(clusters, cluster.Name)
			}
		}
		if len(clusters) > 0 {
			findings = append(findings, c.on(p).At("%s", choice.field).In(clusters...).Says(
				"{field} of {object} selects {clusters} only from Karmada %s on, where one zone in `zone In` is enough. "+
					"Earlier versions need all of a cluster's zones. To have both agree, list all of those zones, or exclude the cluster.%s",
				since, c.shown()))
		}
	}
	return findings
}

func (c comparison) priority(p *model.Policy) finding.List {
	const gate = karmada.PriorityBasedScheduling
	if p.Propagation == nil || p.Propagation.SchedulePriority == nil || c.Gates.Enabled(gate) == c.Compared().Gates.Enabled(gate) {
		return nil
	}
	return finding.List{c.on(p).At("spec.schedulePriority").Says(
		"{field} of {object} takes effect from Karmada %s on, where the feature gate %s is beta and on by default. "+
			"Its objects are then not propagated unless the PriorityClass %s exists on the control plane. "+
			"Make sure that it does, or name the gate in --%s.%s",
		karmada.Since(func(v karmada.Version) bool { return v.DefaultOf(gate) }), gate,
		p.Propagation.SchedulePriority.PriorityClassName, karmada.GatesFlag, c.shown())}
}

// refusedAfterUpgrade asks the next version's schema and webhooks about a stored policy.
func refusedAfterUpgrade(in PolicyInput) finding.List {
	p, next := in.Policy, in.Settings.Comparison.Next
	if next == 0 || p.Propagation != nil && len(bind.RemovedPurgeMode(in.Settings.Version, p)) > 0 {
		return nil
	}
	err := in.Validate(next, p)
	if err == nil {
		return nil
	}
	facts := finding.RefusedAfterUpgrade.On(p)
	if p.Propagation != nil {
		if old, renamed := next.RemovedPurgeMode(p.Propagation.Failover); old != "" {
			return finding.List{facts.At("spec.failover.application.purgeMode").Says(
				"Karmada %s refuses %s in {field} of {object}, and so every new binding that the policy makes. "+
					"Write %s, which means the same, before the upgrade.", next, old, renamed)}
		}
	}
	return finding.List{facts.Says("Karmada %s refuses {object} as it is, and so any edit of it: %s. Change that before the upgrade.",
		next, redact.Error(p.Key, err.Error()))}
}

// objectAcrossVersions reports what the compared version does differently with an object that is propagated.
func objectAcrossVersions(in Input) finding.List {
	if in.Settings.Comparison.With == 0 || in.Subject.Template == nil || in.Decision.Desired == nil {
		return nil
	}
	c := comparison{in.Settings}
	findings := slices.Concat(c.scripts(in), c.healthScript(in))
	if c.Comparison.Upgrade() && in.Decision.Current != nil {
		findings = slices.Concat(findings, c.fallback(in), c.completions(in), c.unfollowedPurgeMode(in))
	}
	return findings
}

func (c comparison) scripts(in Input) finding.List {
	t := in.Subject.Template
	if in.Interpreter.Customized(t.GroupVersionKind(), configv1alpha1.InterpreterOperationInterpretReplica) {
		return nil
	}
	missing := func(v karmada.Version) bool { return slices.Contains(v.Behavior().MissingScripts, t.GroupKind()) }
	if since, differs := c.differs(missing); differs {
		return finding.List{c.on(t).Says("Karmada has a script for a %s only from %s on. With it, {object} counts as a workload: "+
			"its replicas are scheduled, and propagateDeps takes its dependencies along. Check that its policy suits that.%s",
			t.Kind, since, c.shown())}
	}
	other := func(v karmada.Version) bool { return slices.Contains(v.Behavior().OtherReplicaScripts, t.GroupKind()) }
	if since, differs := c.differs(other); differs {
		return finding.List{c.on(t).Says("Karmada %s rewrote the script that counts the replicas and requests of a %s, "+
			"so {object} may be scheduled differently. Prism has only the later script.%s", since, t.Kind, c.shown())}
	}
	return nil
}

// healthScript matters only where an object's health can move it.
func (c comparison) healthScript(in Input) finding.List {
	t, failover := in.Subject.Template, in.Decision.Desired.Spec.Failover
	since, differs := c.differs(func(v karmada.Version) bool { return slices.Contains(v.Behavior().OtherHealthScripts, t.GroupKind()) })
	if !differs || failover == nil || failover.Application == nil ||
		in.Interpreter.Customized(t.GroupVersionKind(), configv1alpha1.InterpreterOperationInterpretHealth) {
		return nil
	}
	return finding.List{c.on(t).Says("Karmada %s changed the script that judges the health of a %s, "+
		"so application failover may move {object} in other cases than before.%s", since, t.Kind, c.shown())}
}

func (c comparison) fallback(in Input) finding.List {
	b := in.Decision.Current
	since, differs := c.differs(func(v karmada.Version) bool { return v.Behavior().RescheduleKeepsTerm })
	if !differs || b.Spec.Placement == nil || len(b.Spec.Placement.ClusterAffinities) == 0 {
		return nil
	}
	first := b.Spec.Placement.ClusterAffinities[0].AffinityName
	inUse := cmp.Or(b.Status.SchedulerObservedAffinityName, first)
	if inUse == first {
		return nil
	}
	return finding.List{c.on(in.Subject.Template).Says("{object} is on the fallback term %q. From Karmada %s on, a WorkloadRebalancer "+
		"starts again at %q, and may move it there. Earlier versions keep the term.", inUse, since, first)}
}

func (c comparison) completions(in Input) finding.List {
	t, b := in.Subject.Template, in.Decision.Current
	if _, differs := c.differs(func(v karmada.Version) bool { return v.Behavior().CompletionsByPosition }); !differs {
		return nil
	}
	var clusters []string
	shares := render.Completions(t, b, b.Spec.Clusters)
	for _, work := range in.Subject.WorksOf(b) {
		if i := shares.Index(work.Cluster); i >= 0 && !render.Completes(work, shares[i].Replicas) {
			clusters = append(clusters, work.Cluster)
		}
	}
	if len(clusters) == 0 {
		return nil
	}
	return finding.List{c.on(t).In(clusters...).Says("Karmada %s gives {object} other completions in {clusters}, "+
		"which a member refuses for a Job that exists. Let it finish, and delete it before the upgrade.", c.Comparison.With)}
}

// unfollowedPurgeMode covers a binding that no change of a policy would mend.
func (c comparison) unfollowedPurgeMode(in Input) finding.List {
	b, holder := in.Decision.Current, in.Choice.Holder()
	old, renamed := c.Comparison.With.RemovedPurgeMode(b.Spec.Failover)
	if old == "" {
		return nil
	}
	if holder != nil {
		if inPolicy, _ := c.Comparison.With.RemovedPurgeMode(holder.Propagation.Failover); inPolicy != "" {
			return nil
		}
	}
	return finding.List{finding.RefusedAfterUpgrade.On(b).At("spec.failover.application.purgeMode").Says(
		"Karmada %s refuses %s in {field} of {object}, which does not follow a policy now. "+
			"Have it follow one, or write %s in the binding, before the upgrade.", c.Comparison.With, old, renamed)}
}

// stuckDeletion reports a deleted policy that selects what is not served, on a version that may never let go of it.
func stuckDeletion(r *store.Reader, version karmada.Version, p *model.Policy) finding.List {
	unserved := func(s model.Selector) bool {
		asked := s.GroupVersionKind()
		kind, served := r.Kind(asked.GroupKind())
		return !served || kind.Version != asked.Version || p.Namespace != "" && !kind.Namespaced
	}
	if !p.Terminating || !version.Behavior().KeepsUnservedPolicies || !slices.ContainsFunc(p.Selectors, unserved) {
		return nil
	}
	return finding.List{finding.DeletionBlocked.On(p).At("metadata.finalizers").Says(
		"{object} is being deleted, and the first patch releases of Karmada %s never finish that for a policy with a wildcard "+
			"or a kind that is not served. If this lasts, remove its finalizer by hand, and upgrade Karmada.", version)}
}
