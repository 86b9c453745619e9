package preview

import (
	"cmp"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/go-openapi/jsonpointer"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/guard"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/text/jsondiff"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
)

// side is one object in one converged state.
type side struct {
	// result is nil if the object has no view.
	result *engine.Result
	status prism.EffectiveBindingStatus
	// works are the truth about what members get, by cluster.
	works map[string]*model.Work
	// opaque are the clusters whose Work the caller may learn nothing of.
	opaque map[string]bool
}

func sideOf(v *memo.Views, key model.Key, result *engine.Result) side {
	if result == nil || result.View == nil {
		return side{opaque: map[string]bool{}}
	}
	s := side{result: result, status: result.View.Status, works: map[string]*model.Work{}, opaque: map[string]bool{}}
	v.Read(func(r *store.Reader) {
		for _, w := range r.WorksOf(key) {
			if w.BindingID() != "" || key.IsNamespace() {
				s.works[w.Cluster] = w
			}
		}
	})
	// No Work was written for it, so those that would go are still there.
	if result.Unrendered {
		kept := footingOf(result).clusters
		maps.DeleteFunc(s.works, func(cluster string, w *model.Work) bool { return w.BindingID() != "" && !kept.Has(cluster) })
	}
	return s
}

func (s side) placement() *prism.Placement {
	if s.result == nil {
		return nil
	}
	// Drifted paths are mostly bookkeeping, and say nothing of what members get.
	clusters := slices.Clone(s.status.Clusters)
	for i := range clusters {
		clusters[i].DriftedPaths = nil
	}
	return &prism.Placement{State: s.status.State, Policy: s.status.Policy, Clusters: clusters, Predicted: s.status.Predicted}
}

// schedule returns the replicas by cluster.
func (s side) schedule() map[string]int32 {
	schedule := map[string]int32{}
	for _, c := range s.status.Clusters {
		schedule[c.Name] = ptr.Deref(c.Replicas, 0)
	}
	return schedule
}

// effect is what a change does to one object. Its Manifests are filled in last.
type effect struct {
	prism.ObjectChange
	key           model.Key
	before, after side
	// clusters are those whose manifest changes.
	clusters []string
	// resumed are those that get what a suspension held back, and whether Prism knows what they hold.
	resumed map[string]bool
	// standIns is set if an override that the caller may not get selects the object, and withheld if a risk rests on its values.
	standIns, withheld bool
}

// effectOn returns nil if the object is not affected.
func (c *comparison) effectOn(key model.Key, old, next *engine.Result, order harm) *effect {
	before, after := sideOf(c.before.views, key, old), sideOf(c.after.views, key, next)
	result := cmp.Or(after.result, before.result)
	if result == nil {
		return nil
	}
	c.copyNamespace(before, after)
	c.overwriteNamespace(before, after)
	e := &effect{key: key, before: before, after: after, ObjectChange: prism.ObjectChange{Resource: result.View.Spec.Resource}}
	if c.LossesOnly {
		e.clusters = c.changedClusters(e)
		c.notePreservation(e)
		e.Risks = slices.DeleteFunc(c.risksOf(e), func(risk prism.Risk) bool {
			return risk.Type != prism.RiskRemovedFromCluster && risk.Type != prism.RiskDeletesData
		})
		if len(e.Risks) == 0 {
			return nil
		}
		return e
	}
	e.resumed, e.Before, e.After = resume(before, after), before.placement(), after.placement()
	e.FindingsIntroduced = findingsBeyond(after.status.Findings, before.status.Findings)
	e.FindingsFixed = findingsBeyond(before.status.Findings, after.status.Findings)
	if e.standIns = c.hasStandIns(c.before.views, old) || c.hasStandIns(c.after.views, next); e.standIns {
		e.FindingsIntroduced, e.FindingsFixed = c.withoutStandIns(e.FindingsIntroduced), c.withoutStandIns(e.FindingsFixed)
		// A stand-in can fail where the real value does not.
		if slices.ContainsFunc(after.status.Clusters, func(c prism.TargetCluster) bool { return c.Work == prism.WorkRenderFailed }) && c.reaches(next) {
			c.leaveOut(key, restsOnWithheld)
		}
	}
	// A finding that can no longer be made, as the object now fails or is unknown, is not fixed.
	if now := after.status.State; now != before.status.State && (now == prism.StateFailed || now == prism.StateUnknown) {
		e.FindingsFixed = nil
	}
	e.FindingsFixed = slices.DeleteFunc(e.FindingsFixed, after.leftWhileSuspended)
	e.clusters = c.changedClusters(e)
	c.notePreservation(e)
	if order.message == "" && len(e.clusters)+len(e.FindingsIntroduced)+len(e.FindingsFixed) == 0 && reflect.DeepEqual(e.Before, e.After) {
		return nil
	}
	// No scheduler has made this schedule yet.
	if e.After != nil && !maps.Equal(before.schedule(), after.schedule()) {
		e.After.Predicted = true
	}
	if order.message != "" {
		e.add(prism.RiskDependsOnOrder, "", order.message)
	}
	for _, cluster := range order.leaves {
		if w := before.works[cluster]; w != nil && !w.Preserve {
			e.addDataLoss(before, cluster, guard.WhenDeleted, "In that order")
		}
	}
	e.Risks = c.risksOf(e)
	e.Bookkeeping = e.onlyChangesPolicy()
	return e
}

// leftWhileSuspended reports a finding of a suspension that ends only because the object has left those clusters.
func (s side) leftWhileSuspended(f prism.Finding) bool {
	return f.Reason == finding.DispatchSuspended.Code &&
		!slices.ContainsFunc(f.Details.Clusters, func(cluster string) bool { return s.works[cluster] != nil })
}

func (e *effect) onlyChangesPolicy() bool {
	if e.Before == nil || e.After == nil || len(e.clusters)+len(e.Risks)+len(e.FindingsIntroduced)+len(e.FindingsFixed) > 0 {
		return false
	}
	// These decide what becomes of it later.
	if old, next := e.before.result.Binding, e.after.result.Binding; old != nil && next != nil {
		keeps := func(b *model.Binding) bool { return ptr.Deref(b.Spec.PreserveResourcesOnDeletion, false) }
		if keeps(old) != keeps(next) || !reflect.DeepEqual(old.Spec.Failover, next.Spec.Failover) {
			return false
		}
	}
	return e.Before.State == e.After.State && reflect.DeepEqual(e.Before.Clusters, e.After.Clusters)
}

// changedClusters returns those whose manifest changes.
func (c *comparison) changedClusters(e *effect) (changed []string) {
	clusters := slices.AppendSeq(slices.Collect(maps.Keys(e.before.works)), maps.Keys(e.after.works))
	slices.Sort(clusters)
	for _, cluster := range slices.Compact(clusters) {
		old, w := e.before.works[cluster], e.after.works[cluster]
		known, resumed := e.resumed[cluster]
		differs := old == nil || w == nil || resumed && !known ||
			controllers.Conflicts(old) && !controllers.Conflicts(w)
		if wasOpaque, isOpaque := c.opaque(e.before, cluster), c.opaque(e.after, cluster); wasOpaque || isOpaque {
			e.before.opaque[cluster], e.after.opaque[cluster] = wasOpaque, isOpaque
			differs = differs || wasOpaque != isOpaque || old.Generation != w.Generation
		} else if !differs {
			differs = !sameManifest(old.Manifest, w.Manifest)
		}
		if differs {
			changed = append(changed, cluster)
		}
	}
	return changed
}

// resume puts what members hold in place of the Works whose suspension is lifted, where that is known.
func resume(before, after side) (known map[string]bool) {
	for cluster, old := range before.works {
		if w := after.works[cluster]; !old.Suspended || w == nil || w.Suspended || controllers.Conflicts(old) {
			continue
		}
		if known == nil {
			known = map[string]bool{}
		}
		known[cluster] = old.LastSent != nil || old.Applied == ""
		if old.LastSent != nil {
			before.works[cluster] = old.LastSent
		} else if old.Applied == "" {
			delete(before.works, cluster)
		}
	}
	return known
}

// rank is lower the more an effect deserves attention.
func (e *effect) rank() int {
	if len(e.Risks) > 0 {
		return slices.Index(worstFirst, e.Risks[0].Type)
	}
	if len(e.FindingsIntroduced) > 0 {
		return len(worstFirst) + prism.SeverityError.Rank() - e.FindingsIntroduced[0].Severity.Rank()
	}
	if e.Bookkeeping {
		return math.MaxInt
	}
	return math.MaxInt - 1
}

func findingsBeyond(findings, others []prism.Finding) (beyond []prism.Finding) {
	for _, f := range findings {
		same := func(other prism.Finding) bool { return finding.ID(other) == finding.ID(f) }
		if !slices.ContainsFunc(others, same) {
			beyond = append(beyond, f)
		}
	}
	return beyond
}

// isBookkeeping reports whether a manifest's label or annotation is left out of
// previews: its value is random, or only repeats other fields.
func isBookkeeping(key string) bool {
	switch key {
	case policyv1alpha1.PropagationPolicyPermanentIDLabel, policyv1alpha1.ClusterPropagationPolicyPermanentIDLabel,
		workv1alpha2.ResourceBindingPermanentIDLabel, workv1alpha2.ClusterResourceBindingPermanentIDLabel, workv1alpha2.WorkPermanentIDLabel,
		workv1alpha2.ResourceTemplateUIDAnnotation, workv1alpha2.ResourceTemplateGenerationAnnotationKey,
		workv1alpha2.WorkNamespaceAnnotation, workv1alpha2.WorkNameAnnotation, workv1alpha2.ClusterResourceBindingAnnotationKey,
		workv1alpha2.ResourceBindingNamespaceAnnotationKey, workv1alpha2.ResourceBindingNameAnnotationKey,
		workv1alpha2.ManagedLabels, workv1alpha2.ManagedAnnotation, corev1.LastAppliedConfigAnnotation:
		return true
	}
	return false
}

// sameManifest compares without decoding, as one change can touch every Work.
func sameManifest(a, b model.Manifest) bool {
	a, b = a.Unstamped(), b.Unstamped() // Stamps are bookkeeping.
	return a == b || !slices.ContainsFunc(jsondiff.Diff(a.JSON(), b.JSON()), matters)
}

// policyNames are the annotations that name a manifest's policy. A preview shows them, but they alone are no change.
var policyNames = []string{
	policyv1alpha1.PropagationPolicyNamespaceAnnotation, policyv1alpha1.PropagationPolicyNameAnnotation,
	policyv1alpha1.ClusterPropagationPolicyAnnotation,
}

// matters is false for a difference in bookkeeping.
func matters(d prism.Difference) bool {
	for _, parent := range []string{"/metadata/labels/", "/metadata/annotations/"} {
		if key, found := strings.CutPrefix(d.Path, parent); found {
			key = jsonpointer.Unescape(key)
			return !isBookkeeping(key) && !slices.Contains(policyNames, key)
		}
	}
	return true
}
