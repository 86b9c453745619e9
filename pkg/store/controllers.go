package store

import (
	"k8s.io/apimachinery/pkg/types"

	"github.com/karmada-prism/prism/pkg/model"
)

// The topics here find what Karmada's scheduler and Kubernetes' garbage collector have to do.

var (
	terminatingTopic = topic("terminating", "", "", "")
	unscheduledTopic = topic("unscheduled", "", "", "")
)

func dependentsTopic(owner types.UID) Topic { return topic("dependents", string(owner), "", "") }

func controllerTopics(object model.Object) (topics []Topic) {
	if object == nil {
		return nil
	}
	m := object.Metadata()
	for _, owner := range m.Owners {
		topics = append(topics, dependentsTopic(owner.UID))
	}
	if m.Terminating {
		topics = append(topics, terminatingTopic)
	}
	if b, ok := object.(*model.Binding); ok && b.Spec.Placement != nil &&
		(b.Generation != b.Status.SchedulerObservedGeneration || b.OverQuota()) {
		topics = append(topics, unscheduledTopic)
	}
	return topics
}

// Terminating returns the objects that are being deleted.
func (r *Reader) Terminating() []model.Object { return list[model.Object](r, terminatingTopic) }

// Unscheduled returns the bindings whose generation the scheduler has not placed, or that it keeps trying.
func (r *Reader) Unscheduled() []*model.Binding { return list[*model.Binding](r, unscheduledTopic) }

// Dependents returns the objects that name an owner.
func (r *Reader) Dependents(owner types.UID) []model.Object {
	return list[model.Object](r, dependentsTopic(owner))
}
