package history

import (
	"cmp"
	"reflect"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// noteStep reads what an edit of a binding or a Work tells.
func (e *episode) noteStep(c memo.Change, edit *store.Edit) {
	object := cmp.Or(edit.New, edit.Old)
	if !karmadaWrites(object) {
		return
	}
	own := isAbout(c, edit)
	if work, ok := edit.New.(*model.Work); ok && own {
		if operation := operationOf(edit); operation == prism.OperationCreated || operation == prism.OperationUpdated && edited(edit) {
			e.rewritten.Insert(work.Cluster)
		}
	}
	binding, isBinding := object.(*model.Binding)
	if !isBinding {
		return
	}
	before, after := bindingSpec(edit.Old), bindingSpec(edit.New)
	for _, s := range []*prism.EffectiveBindingStatus{statusOf(c.Old), statusOf(c.New)} {
		for _, parent := range s.RequiredBy {
			key := model.KeyFor(parent)
			if own && !reflect.DeepEqual(entryFor(key, before), entryFor(key, after)) || key == binding.Subject() && statusOf(c.Old) != statusOf(c.New) {
				e.parents.Insert(key)
			}
		}
	}
	if !own {
		return
	}
	e.rebalanced = e.rebalanced || after.RescheduleTriggeredAt != nil && !after.RescheduleTriggeredAt.Equal(before.RescheduleTriggeredAt)
	for _, task := range after.GracefulEvictionTasks {
		switch {
		case before.ClusterInGracefulEvictionTasks(task.FromCluster):
		case task.Producer == workv1alpha2.EvictionProducerTaintManager:
			e.tainted = append(e.tainted, task.FromCluster)
		case task.Reason == workv1alpha2.EvictionReasonApplicationFailure:
			e.failed = append(e.failed, task.FromCluster)
		}
	}
}

// bindingSpec returns an empty one for nil.
func bindingSpec(object model.Object) *workv1alpha2.ResourceBindingSpec {
	if b, ok := object.(*model.Binding); ok {
		return &b.Spec
	}
	return &workv1alpha2.ResourceBindingSpec{}
}

// entryFor returns what a dependency's binding has from a parent, or nil.
func entryFor(parent model.Key, spec *workv1alpha2.ResourceBindingSpec) *workv1alpha2.BindingSnapshot {
	for i, entry := range spec.RequiredBy {
		if model.ParentKey(entry) == model.BindingKeyFor(parent, parent.Namespace) {
			return &spec.RequiredBy[i]
		}
	}
	return nil
}
