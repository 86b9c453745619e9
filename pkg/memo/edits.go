package memo

import (
	"cmp"

	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// crowd is the most readers of a topic that are told of a neighbour's edit. The objects of a Helm release or of a
// quota all read each other, so telling them all would take the square of their number.
const crowd = 100

// KeepEdits has each Change from now on list the edits that made its object stale.
func (v *Views) KeepEdits() {
	v.acquire()
	defer v.lock.Unlock()
	v.store.KeepEdits()
	v.edits = map[int32][]*store.Edit{}
}

// noteEdit files an edit under the rows that it has made stale.
func (v *Views) noteEdit(edit *store.Edit) {
	note := func(id int32) {
		if known := v.edits[id]; len(known) == 0 || known[len(known)-1] != edit {
			v.edits[id] = append(known, edit)
		}
	}
	subject, isNeighbour := model.SubjectOf(cmp.Or(edit.New, edit.Old))
	for _, topic := range edit.Topics {
		for _, readers := range []*store.Index{&v.objects.readers, &v.objects.statusReaders} {
			if isNeighbour && readers.Exceeds(topic, crowd) {
				continue
			}
			for id := range readers.Get(topic) {
				note(id)
			}
		}
	}
	noteSubject := func(key model.Key) {
		if id, ok := v.objects.ids.Get(nameOf(key)); ok {
			note(id)
		}
	}
	for _, key := range edit.Subjects {
		noteSubject(key)
	}
	if isNeighbour {
		noteSubject(subject) // Subjects lack that of a deletion.
	}
}

func (v *Views) takeEdits(id int32) []*store.Edit {
	defer delete(v.edits, id)
	return v.edits[id]
}
