package bind

import (
	"strings"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/state"
)

// OnUnmatch reads the choice for cleanup in annotations. Anything else than a
// choice counts as Keep.
func OnUnmatch(annotations map[string]string) (choice string, valid bool) {
	value, set := annotations[prism.OnUnmatchAnnotation]
	for _, choice := range []string{prism.OnUnmatchKeep, prism.OnUnmatchDelete, prism.OnUnmatchPreserve} {
		if strings.EqualFold(value, choice) {
			return choice, true
		}
	}
	return prism.OnUnmatchKeep, !set
}

// SetRecord notes the holder and its choice on an editable binding, where they
// outlive the policy. It also calls off a cleanup.
func SetRecord(b *state.Binding, holder *state.Policy, byWildcard bool) {
	ClearRecord(b)
	choice, _ := OnUnmatch(holder.Annotations)
	if choice != prism.OnUnmatchKeep {
		b.Annotations[prism.OnUnmatchAnnotation] = choice
	}
	if choice != prism.OnUnmatchKeep || byWildcard {
		b.Annotations[prism.PolicyAnnotation] = holder.Ref().String()
		b.Annotations[prism.PolicyIDAnnotation] = holder.ID()
	}
}

// ClearRecord takes Prism's annotations off an editable binding.
func ClearRecord(b *state.Binding) {
	for _, key := range []string{
		prism.OnUnmatchAnnotation, prism.PolicyAnnotation, prism.PolicyIDAnnotation,
		prism.PolicyDeletedAnnotation, prism.CleanupAnnotation,
	} {
		delete(b.Annotations, key)
	}
}
