package controllers

import (
	"encoding/json"
	"slices"
	"time"

	appsv1alpha1 "github.com/karmada-io/karmada/pkg/apis/apps/v1alpha1"
	"github.com/karmada-io/karmada/pkg/util/names"

	"github.com/karmada-prism/prism/pkg/engine/place"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

// rebalance plays the controller of a WorkloadRebalancer that has been created or edited. It acts once on each
// workload, and asks for a schedule as of the rebalancer's creation.
func (s *Simulation) rebalance(old, object model.Object) {
	if !s.settings().Controllers.Runs(karmada.RebalancerController) {
		return
	}
	done := workloadsOf(old)
	for _, workload := range workloadsOf(object) {
		b := s.reader.Binding(model.BindingKey(workload.Namespace, names.GenerateBindingName(workload.Kind, workload.Name)))
		switch {
		case b == nil || slices.Contains(done, workload):
		case old == nil:
			s.trigger(b)
		case old.Metadata().Created.After(place.LatestTime(b)):
			s.putBinding(*place.Triggered(b, old.Metadata().Created.Time))
		}
	}
}

// workloadsOf takes any object, or nil.
func workloadsOf(object model.Object) []appsv1alpha1.ObjectReference {
	var rebalancer appsv1alpha1.WorkloadRebalancer
	t, isTemplate := object.(*model.Template)
	if !isTemplate || t.GroupKind() != karmada.RebalancerKind || json.Unmarshal(t.JSON, &rebalancer) != nil {
		return nil
	}
	return rebalancer.Spec.Workloads
}

func (s *Simulation) trigger(b *model.Binding) {
	s.putBinding(*place.Triggered(b, place.LatestTime(b).Add(time.Second)))
}

// Rebalance does to some bindings what a new WorkloadRebalancer would.
func (s *Simulation) Rebalance(bindings []model.Key) {
	s.update(func() {
		for _, key := range bindings {
			if b := s.reader.Binding(key); b != nil {
				s.trigger(b)
			}
		}
	})
}

// EditBindings changes them as an operator's patch would.
func (s *Simulation) EditBindings(bindings []model.Key, edit func(*model.Binding)) {
	s.update(func() {
		for _, key := range bindings {
			if old := s.reader.Binding(key); old != nil {
				b := *old
				b.Spec = *old.Spec.DeepCopy()
				edit(&b)
				s.putBinding(b)
			}
		}
	})
}
