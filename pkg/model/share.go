package model

import (
	"slices"
	"unique"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// shared returns text in memory that it shares with recent equal texts.
func shared(text string) string { return unique.Make(text).Value() }

// share has texts that many objects repeat share their memory.
func share(texts ...*string) {
	for _, text := range texts {
		*text = shared(*text)
	}
}

// ShareIfEqual has a value use the memory of another, if the two are equal.
func ShareIfEqual[T comparable](value *T, other T) {
	if *value == other {
		*value = other
	}
}

func (p *Policy) shareTexts() {
	spec := p.Propagation
	spec.ResourceSelectors = slices.Clone(spec.ResourceSelectors) // Decoding leaves spare room.
	for i := range spec.ResourceSelectors {
		s := &spec.ResourceSelectors[i]
		share(&s.APIVersion, &s.Kind, &s.Namespace)
	}
	share(&spec.SchedulerName)
}

func (b *Binding) shareTexts() {
	resource := &b.Spec.Resource
	share(&resource.APIVersion, &resource.Kind, &resource.Namespace, &b.Spec.SchedulerName)
	for i := range b.Owners {
		ShareIfEqual(&resource.UID, b.Owners[i].UID)
	}
	for i := range b.Status.Conditions {
		c := &b.Status.Conditions[i]
		share(&c.Type, &c.Reason, &c.Message)
	}
}

func sharingOwners(owners []metav1.OwnerReference) []metav1.OwnerReference {
	for i := range owners {
		share(&owners[i].APIVersion, &owners[i].Kind)
	}
	return owners
}
