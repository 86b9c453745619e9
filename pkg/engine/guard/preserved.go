package guard

import (
	"slices"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Preserved lists the copies of one object that must stay in their members when
// their Works go, although their binding does not say so.
type Preserved []preservedCopy

type preservedCopy struct {
	binding model.Key
	// cluster is empty for all of the binding's.
	cluster string
}

// Has reports whether a binding's copy in a cluster is listed.
func (p Preserved) Has(b *model.Binding, cluster string) bool {
	return slices.Contains(p, preservedCopy{b.Key, cluster}) || slices.Contains(p, preservedCopy{binding: b.Key})
}

// Preserve finds the copies that a cleanup under way must leave, be it the
// object's own or a parent's. held says that a policy holds the object again.
func Preserve(r *store.Reader, mode plan.Mode, subject store.Subject, held bool) Preserved {
	var preserved Preserved
	for _, b := range subject.Bindings {
		if !held && b.Annotations.Get(prism.CleanupAnnotation) == prism.OnUnmatchPreserve {
			preserved = append(preserved, preservedCopy{binding: b.Key})
		}
		for _, entry := range b.Spec.RequiredBy {
			parent := r.Binding(model.ParentKey(entry))
			if parent == nil || parent.Annotations.Get(prism.CleanupAnnotation) == "" && !parent.Terminating {
				continue
			}
			for _, target := range parent.Spec.Clusters {
				if parentPreserves(r, mode, subject, b, parent, target.Name) {
					preserved = append(preserved, preservedCopy{b.Key, target.Name})
				}
			}
		}
	}
	return preserved
}

func parentPreserves(r *store.Reader, mode plan.Mode, subject store.Subject, b, parent *model.Binding, cluster string) bool {
	switch parent.Annotations.Get(prism.CleanupAnnotation) {
	case prism.OnUnmatchPreserve:
		return true
	case prism.OnUnmatchDelete:
		protected := func(w *model.Work) bool { return w.Cluster == cluster && Protection(nil, w) != "" }
		return Protection(subject.Template, nil) != "" || slices.ContainsFunc(subject.WorksOf(b), protected)
	}
	// Karmada's distributor would have passed the setting on before the parent's deletion.
	return mode.Full() && parent.Terminating && b.Spec.Placement == nil && Preserves(r, parent)
}
