// Package depend is the stage that does the work of Karmada's dependencies
// distributor: a parent lists its dependencies, and those follow its clusters.
package depend

import (
	"encoding/json"
	"reflect"
	"slices"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util"
	"github.com/karmada-io/karmada/pkg/util/names"

	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/entries"
)

func dependedByLabel(parent model.Key) string {
	return "resourcebinding.karmada.io/depended-by-" + names.GenerateBindingReferenceKey(parent.Namespace, parent.Name)
}

// listDependencies records a parent's dependencies on its binding.
func listDependencies(b *model.Binding, dependencies []configv1alpha1.DependentObjectReference) {
	bind.AddFinalizer(&b.Meta, util.BindingDependenciesDistributorFinalizer)
	if b.Annotations.Has(util.DependenciesAnnotationKey) && includes(b.Dependencies, dependencies) && includes(dependencies, b.Dependencies) {
		return
	}
	encoded, _ := json.Marshal(dependencies) // Strings and label selectors always encode.
	b.Annotations, b.Dependencies = b.Annotations.With(util.DependenciesAnnotationKey, string(encoded)), dependencies
}

func includes(all, some []configv1alpha1.DependentObjectReference) bool {
	for _, wanted := range some {
		if !slices.ContainsFunc(all, func(d configv1alpha1.DependentObjectReference) bool { return reflect.DeepEqual(d, wanted) }) {
			return false
		}
	}
	return true
}

// attach makes a binding follow its parents' clusters. Entries keep their order.
func attach(b *model.Binding, parents []*model.Binding) {
	b.Spec.RequiredBy = slices.Clone(b.Spec.RequiredBy)
	positions := make(map[model.Key]int, len(b.Spec.RequiredBy))
	for i, entry := range b.Spec.RequiredBy {
		positions[model.ParentKey(entry)] = i
	}
	var marks []entries.Entry
	for _, parent := range parents {
		entry := workv1alpha2.BindingSnapshot{Namespace: parent.Namespace, Name: parent.Name, Clusters: parent.Spec.Clusters}
		if i, ok := positions[parent.Key]; ok {
			b.Spec.RequiredBy[i] = entry
		} else {
			b.Spec.RequiredBy = append(b.Spec.RequiredBy, entry)
		}
		marks = append(marks, entries.Entry{Key: dependedByLabel(parent.Key), Value: parent.ID()})
	}
	b.Labels = b.Labels.WithAll(marks...)
}

// Detach removes a parent from a binding.
func Detach(b *model.Binding, parent model.Key) {
	b.Spec.RequiredBy = slices.DeleteFunc(slices.Clone(b.Spec.RequiredBy), func(entry workv1alpha2.BindingSnapshot) bool { return model.ParentKey(entry) == parent })
	b.Labels = b.Labels.Without(dependedByLabel(parent))
}

// Inherit sets what a binding takes from its parents: Overwrite and preservation
// each hold if any parent asks for them.
func Inherit(b *model.Binding, parents []*model.Binding) {
	b.Spec.ConflictResolution, b.Spec.PreserveResourcesOnDeletion = policyv1alpha1.ConflictAbort, nil
	if slices.ContainsFunc(parents, (*model.Binding).Overwrites) {
		b.Spec.ConflictResolution = policyv1alpha1.ConflictOverwrite
	}
	if len(parents) > 0 {
		b.Spec.PreserveResourcesOnDeletion = new(slices.ContainsFunc(parents, (*model.Binding).Preserves))
	}
}
