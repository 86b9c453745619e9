package store

import "github.com/karmada-prism/prism/pkg/model"

// syncID is a digest of a Work's key, as there is an entry for every Work.
func syncID(work model.Key) Topic { return keyed("sync", work) }

// NoteSync keeps what an Event says for as long as its Work exists, which the store may have yet to see.
func (s *Store) NoteSync(event *model.SyncEvent) {
	// The Event's own namespace counts, as a tenant may write Events that name any object.
	key := model.WorkKey(event.Namespace, event.Work)
	if known, _ := s.syncs.Get(syncID(key)); known.Version >= event.Sync.Version {
		return
	}
	s.syncs.Set(syncID(key), event.Sync)
	if work, ok := s.get(key).(*model.Work); ok {
		s.noteReached(work)
		s.Invalidate(StatusTopic(s.Reader().TemplateOf(work)))
	}
}

// ExpireSync is for an Event that is gone. What it said is forgotten only if its Work is gone too.
func (s *Store) ExpireSync(event *model.SyncEvent) {
	if key := model.WorkKey(event.Namespace, event.Work); s.get(key) == nil {
		s.syncs.Delete(syncID(key))
	}
}

// LastSync returns what the newest SyncEvent of a Work said.
func (r *Reader) LastSync(work *model.Work) (_ model.Sync, recorded bool) {
	r.Need(Range{Key: model.Key{Kind: model.SyncKind.Kind, Name: work.Name}})
	return r.store.syncs.Get(syncID(work.Key))
}
