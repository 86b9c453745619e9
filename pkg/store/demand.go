package store

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/karmada-prism/prism/pkg/model"
)

type demandKey struct {
	cluster  string
	resource corev1.ResourceName
}

func (s *Store) addDemand(object model.Object, sign int64) {
	b, isBinding := object.(*model.Binding)
	if !isBinding {
		return
	}
	for _, target := range b.Spec.Clusters {
		for name, amount := range b.Demand(target.Name) {
			key := demandKey{target.Name, name}
			total, _ := s.demand.Get(key)
			s.demand.Set(key, total+sign*amount)
		}
	}
}

// Demand returns what all workloads request of a resource in a cluster. It records no topic, so no stage may use it.
func (r *Reader) Demand(cluster string, name corev1.ResourceName) int64 {
	total, _ := r.store.demand.Get(demandKey{cluster, name})
	return total
}
