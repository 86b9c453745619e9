package render

import (
	"bytes"
	"slices"

	"github.com/karmada-io/karmada/pkg/util/names"
)

// Slots stand in a variant for what differs between its Works, so that clusters
// with equal overrides share one rendering.
const (
	bindingIDSlot = "f3a1c6de-prism-binding-id-slot"
	workIDSlot    = "f3a1c6de-prism-work-id-slot"
	namespaceSlot = "f3a1c6de-prism-namespace-slot"
)

// segment is a stretch of a manifest, and the slot that follows it, if any.
type segment struct {
	text []byte
	slot string
}

func cutAtSlots(manifest []byte) []segment {
	segments := []segment{{text: manifest}}
	for _, slot := range []string{namespaceSlot, bindingIDSlot, workIDSlot} {
		for i, s := range segments {
			if before, after, found := bytes.Cut(s.text, []byte(slot)); found {
				segments = slices.Replace(segments, i, i+1, segment{before, slot}, segment{after, s.slot})
				break
			}
		}
	}
	return segments
}

// Identity is what sets one Work of a variant apart.
type Identity struct{ Cluster, BindingID, WorkID string }

func (id Identity) fill(slot string) string {
	switch slot {
	case namespaceSlot:
		return names.GenerateExecutionSpaceName(id.Cluster)
	case bindingIDSlot:
		return id.BindingID
	case workIDSlot:
		return id.WorkID
	}
	return ""
}

// Manifest returns the manifest of one Work, nil if rendering failed.
func (v *Variant) Manifest(id Identity) []byte {
	if v.Err != nil {
		return nil
	}
	parts := make([][]byte, 0, 2*len(v.manifest))
	for _, s := range v.manifest {
		parts = append(parts, s.text, []byte(id.fill(s.slot)))
	}
	return bytes.Join(parts, nil)
}

// Equals reports whether Manifest would return these bytes, without building it.
func (v *Variant) Equals(id Identity, manifest []byte) bool {
	for _, s := range v.manifest {
		rest, sameText := bytes.CutPrefix(manifest, s.text)
		rest, sameSlot := bytes.CutPrefix(rest, []byte(id.fill(s.slot)))
		if !sameText || !sameSlot {
			return false
		}
		manifest = rest
	}
	return len(manifest) == 0 && v.Err == nil
}
