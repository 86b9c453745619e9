package bind

import (
	"strings"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/entries"
)

// OnUnmatch reads the choice for cleanup in annotations. Anything else than a
// choice counts as Keep.
func OnUnmatch(annotations entries.Set) (choice string, valid bool) {
	value, set := annotations.Lookup(prism.OnUnmatchAnnotation)
	for _, choice := range []string{prism.OnUnmatchKeep, prism.OnUnmatchDelete, prism.OnUnmatchPreserve} {
		if strings.EqualFold(value, choice) {
			return choice, true
		}
	}
	return prism.OnUnmatchKeep, !set
}

// SetRecord notes the holder and its choice on an editable binding, where they
// outlive the policy. It also calls off a cleanup.
func SetRecord(b *model.Binding, holder *model.Policy, byWildcard bool) {
	ClearRecord(b)
	choice, _ := OnUnmatch(holder.Annotations)
	if choice != prism.OnUnmatchKeep {
		b.Annotations = b.Annotations.With(prism.OnUnmatchAnnotation, choice)
	}
	if choice != prism.OnUnmatchKeep || byWildcard {
		b.Annotations = b.Annotations.With(prism.PolicyAnnotation, holder.Ref().String())
		b.Annotations = b.Annotations.With(prism.PolicyIDAnnotation, holder.ID())
	}
}

// ClearRecord takes Prism's annotations off an editable binding.
func ClearRecord(b *model.Binding) {
	b.Annotations = b.Annotations.Without(prism.OnUnmatchAnnotation, prism.PolicyAnnotation, prism.PolicyIDAnnotation,
		prism.PolicyDeletedAnnotation, prism.CleanupAnnotation)
}
