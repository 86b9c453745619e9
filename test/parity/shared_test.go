package parity_test

import (
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util/names"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-prism/prism/pkg/engine/place"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/test/parity/stock"
)

// runShared runs the controllers that neither side replaces.
func (p *plane) runShared() {
	p.collectGarbage()
	for _, key := range p.scheduler.Due() {
		p.schedule(key)
	}
	// A cluster that leaves takes its execution space along.
	for _, work := range p.server.List(karmada.KindWork) {
		if cluster := p.server.Get(model.ClusterKey(clusterOf(work.Key))); cluster.Object.GetDeletionTimestamp() != nil {
			p.must(p.server.Delete(work.Key))
		}
	}
	p.finalize(karmada.KindWork, karmada.KindCluster)
}

// collectGarbage takes one step of each deletion, so that a side gets to act between the steps.
func (p *plane) collectGarbage() {
	awaited := map[model.Key]bool{}
	for _, stored := range p.server.List(karmada.KindResourceBinding, karmada.KindClusterResourceBinding) {
		owner, template := metav1.GetControllerOf(stored.Object), p.server.Get(stock.Subject(stored.Object))
		switch {
		case owner == nil:
		case template == nil || template.Object.GetUID() != owner.UID:
			p.must(p.server.Delete(stored.Key))
		case slices.Contains(template.Object.GetFinalizers(), metav1.FinalizerOrphanDependents):
			awaited[template.Key] = true
			p.must(p.server.Patch(stored.Key, []byte(`{"metadata":{"ownerReferences":null}}`)))
		case slices.Contains(template.Object.GetFinalizers(), metav1.FinalizerDeleteDependents):
			awaited[template.Key] = true
			p.must(p.server.Delete(stored.Key))
		}
	}
	for _, stored := range p.server.List() {
		if isTemplate(stored) && stored.Object.GetDeletionTimestamp() != nil && !awaited[stored.Key] {
			p.must(p.server.Patch(stored.Key, []byte(`{"metadata":{"finalizers":null}}`)))
		}
	}
}

func clusterOf(work model.Key) string {
	return strings.TrimPrefix(work.Namespace, names.ExecutionSpacePrefix)
}

// schedule runs Karmada's scheduler on a binding, and holds against it the one that previews play and a view's prediction.
func (p *plane) schedule(key model.Key) {
	if p.views == nil {
		p.scheduler.Schedule(key)
		return
	}
	var played *model.Binding
	var shown place.Placement
	p.views.Read(func(r *store.Reader) {
		settings, binding := p.views.Engine().Settings, r.Binding(key)
		played, shown = place.Reschedule(r, settings, binding), place.Plan(r, settings, binding, binding)
	})
	p.scheduler.Schedule(key)
	scheduled := p.decode(p.server.Get(key)).(*model.Binding)
	if diff := cmp.Diff(scheduleOf(scheduled), scheduleOf(played)); diff != "" {
		fail(p.t, "Prism schedules otherwise", describe(key, "-Karmada +Prism\n%s", diff))
	}
	if diff := cmp.Diff(shares(scheduled.Spec.Clusters), shares(shown.Clusters)); diff != "" && shown.Predicted && !scheduled.Terminating {
		fail(p.t, "Prism predicts other clusters", describe(key, "-Karmada +Prism\n%s", diff))
	}
}

func scheduleOf(b *model.Binding) map[string]any {
	outcome := map[string]any{"clusters": shares(b.Spec.Clusters), "term": b.Status.SchedulerObservedAffinityName}
	if scheduled := meta.FindStatusCondition(b.Status.Conditions, workv1alpha2.Scheduled); scheduled != nil {
		outcome["reason"] = scheduled.Reason
	}
	return outcome
}

func shares(targets []workv1alpha2.TargetCluster) map[string]int32 {
	byName := map[string]int32{}
	for _, target := range targets {
		byName[target.Name] = target.Replicas
	}
	return byName
}

func (p *plane) finalize(kinds ...string) {
	for _, stored := range p.server.List(kinds...) {
		if stored.Object.GetDeletionTimestamp() != nil {
			p.must(p.server.Patch(stored.Key, []byte(`{"metadata":{"finalizers":null}}`)))
		}
	}
}
