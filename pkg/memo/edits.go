package memo

import "github.com/karmada-prism/prism/pkg/store"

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
	for _, topic := range edit.Topics {
		for id := range v.objects.readers.Get(topic) {
			note(id)
		}
		for id := range v.objects.statusReaders.Get(topic) {
			note(id)
		}
	}
	for _, key := range edit.Subjects {
		if id, ok := v.objects.ids.Get(nameOf(key)); ok {
			note(id)
		}
	}
}

func (v *Views) takeEdits(id int32) []*store.Edit {
	defer delete(v.edits, id)
	return v.edits[id]
}
