package store

import (
	"slices"

	"github.com/karmada-prism/prism/pkg/model"
)

// Edit is one change of an object that may change what the stages answer.
type Edit struct {
	// Old is nil for a creation, and New for a deletion.
	Old, New model.Object
	// Text is the new version as a watch sent it, managedFields included, or else empty.
	Text string
	// Topics and Subjects are the edit's share of the Changes.
	Topics   []Topic
	Subjects []model.Key
	// Memo is for the edit's one reader, to keep what it makes of it for as long as any object has yet to be told.
	Memo any
}

// KeepEdits has the store's Changes list their edits from now on. A clone's do not.
func (s *Store) KeepEdits() { s.keepsEdits = true }

// PutText is Put for an object that was decoded from text.
func (s *Store) PutText(object model.Object, text string) {
	earlier := len(s.changes.Edits)
	if s.Put(object); len(s.changes.Edits) > earlier {
		s.changes.Edits[earlier].Text = text
	}
}

// noteEdit takes all that was announced since the changes were as before.
func (s *Store) noteEdit(old, object model.Object, before Changes) {
	if s.keepsEdits {
		s.changes.Edits = append(s.changes.Edits, &Edit{
			Old: old, New: object,
			Topics: slices.Clip(s.changes.Topics[len(before.Topics):]), Subjects: slices.Clip(s.changes.Subjects[len(before.Subjects):]),
		})
	}
}
