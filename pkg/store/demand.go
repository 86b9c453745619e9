package store

import (
	"maps"

	corev1 "k8s.io/api/core/v1"

	"github.com/karmada-prism/prism/pkg/model"
)

// demandKey has either a cluster, or for what counts towards quotas, a namespace.
type demandKey struct {
	cluster, namespace string
	resource           corev1.ResourceName
}

func (s *Store) addDemand(object model.Object, sign int64) {
	b, isBinding := object.(*model.Binding)
	if !isBinding {
		return
	}
	for _, target := range b.Spec.Clusters {
		for name, amount := range b.Demand(target.Name) {
			s.addAmount(demandKey{cluster: target.Name, resource: name}, sign*amount)
		}
	}
}

// moveUsage tells only of a change in the amounts, as every binding that waits for a quota depends on them.
func (s *Store) moveUsage(namespace string, old, object model.Object) {
	from, _ := old.(*model.Binding)
	to, _ := object.(*model.Binding)
	before, after := from.Usage(), to.Usage()
	if maps.Equal(before, after) {
		return
	}
	for name, amount := range before {
		s.addAmount(demandKey{namespace: namespace, resource: name}, -amount)
	}
	for name, amount := range after {
		s.addAmount(demandKey{namespace: namespace, resource: name}, amount)
	}
	s.Invalidate(usageTopic(namespace))
}

func (s *Store) addAmount(key demandKey, amount int64) {
	if total, _ := s.demand.Get(key); total+amount == 0 {
		s.demand.Delete(key)
	} else {
		s.demand.Set(key, total+amount)
	}
}

func usageTopic(namespace string) Topic { return topic("usage", namespace, "", "") }

// Usage returns what a namespace's bindings count towards its quotas, in the unit of model.Amount.
func (r *Reader) Usage(namespace string, name corev1.ResourceName) int64 {
	r.Note(usageTopic(namespace))
	r.Need(BindingRange(namespace))
	total, _ := r.store.demand.Get(demandKey{namespace: namespace, resource: name})
	return total
}

// Demand returns what all workloads request of a resource in a cluster. It records no topic, so no stage may use it.
func (r *Reader) Demand(cluster string, name corev1.ResourceName) int64 {
	total, _ := r.store.demand.Get(demandKey{cluster: cluster, resource: name})
	return total
}
