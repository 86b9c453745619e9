package cluster

import (
	"fmt"
	"slices"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/store"
)

// CutOff returns the gap in every answer of a source that is not fresh.
func CutOff(fresh bool) []prism.Gap {
	if fresh {
		return nil
	}
	return []prism.Gap{{
		Reason: prism.GapCutOff, Message: "Prism cannot reach the Karmada API server, so this answer may be old.",
		Remedy: "Mend that connection, or pass --direct.",
	}}
}

// noteUndecoded keeps the store's record of the objects that do not decode.
func (c change) noteUndecoded(s *store.Store) {
	for _, key := range slices.Concat(c.gone, c.undecoded) {
		s.ForgetUnread(key)
	}
	for _, object := range c.put {
		s.ForgetUnread(object.Metadata().Key)
	}
	for _, key := range c.undecoded {
		unread := store.Unread{Key: key, Gap: prism.Gap{
			Reason: prism.GapNotUnderstood, Message: fmt.Sprintf("Prism cannot decode %s.", key),
			Remedy: "Correct it, or upgrade Prism. Prism's log has the cause.",
		}}
		_, unread.Steers = karmada.InputKindOf(key.GroupKind())
		if key.Kind == karmada.KindWork {
			// Its name may be another tenant's.
			unread.Gap.Message = fmt.Sprintf("Prism cannot decode a Work in %s.", key.Namespace)
		}
		s.AddUnread(unread)
	}
}
