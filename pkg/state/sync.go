package state

import (
	"strings"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// SyncKind stands for the Events SyncSucceed on Works, which are read apart from other Events.
// The name in a Range of it is a Work's.
var SyncKind = schema.GroupKind{Kind: "SyncEvent"}

// SyncEvent is the Event in which Karmada, or a Pull cluster's agent, says that a member took a Work.
// A store does not hold it as an object: see NoteSync.
type SyncEvent struct {
	Meta
	work string
	sync lastSync
}

// lastSync is all that is kept of a Work's newest SyncEvent. Times are in Unix seconds.
type lastSync struct {
	// named is the Work's resource version. A repeat only patches the Event's count and time, so this is of the first sync.
	named  uint64
	repeat bool
	// endedAt is by the clock of whoever synced. The Event may then wait in a queue.
	endedAt int64
	// writtenAt and version are the API server's, for the Event's last write.
	writtenAt int64
	version   uint64
}

// DecodeSync reads a SyncEvent from valid JSON.
func DecodeSync(text string) (Object, error) {
	doc := split(text)
	m, managedFields, err := decodeMeta(gjson.Parse(doc.get("metadata")))
	if err != nil {
		return nil, err
	}
	about := gjson.Parse(doc.get("involvedObject"))
	return &SyncEvent{
		Meta: Meta{Key: Key{Kind: SyncKind.Kind, Namespace: m.Namespace, Name: m.Name}, ResourceVersion: m.ResourceVersion},
		work: strings.Clone(about.Get("name").Str),
		sync: lastSync{
			named: Version(about.Get("resourceVersion").Str), repeat: gjson.Parse(doc.get("count")).Int() > 1,
			endedAt:   gjson.Parse(doc.get("lastTimestamp")).Time().Unix(),
			writtenAt: writtenAt(m, managedFields), version: Version(m.ResourceVersion),
		},
	}, nil
}

// syncID is a digest of a Work's key, as there is an entry for every Work.
func syncID(work Key) Topic { return keyed("sync", work) }

// NoteSync keeps what an Event says for as long as its Work exists, which the store may have yet to see.
func (s *Store) NoteSync(event *SyncEvent) {
	// The Event's own namespace counts, as a tenant may write Events that name any object.
	key := WorkKey(event.Namespace, event.work)
	if known, _ := s.syncs.Get(syncID(key)); known.version >= event.sync.version {
		return
	}
	s.syncs.Set(syncID(key), event.sync)
	if work, ok := s.get(key).(*Work); ok {
		s.noteReached(work)
		s.Invalidate(StatusTopic(s.Reader().TemplateOf(work)))
	}
}

// ExpireSync is for an Event that is gone. What it said is forgotten only if its Work is gone too.
func (s *Store) ExpireSync(event *SyncEvent) {
	if key := WorkKey(event.Namespace, event.work); s.get(key) == nil {
		s.syncs.Delete(syncID(key))
	}
}

func (r *Reader) lastSync(work *Work) (_ lastSync, recorded bool) {
	r.Need(Range{Key: Key{Kind: SyncKind.Kind, Name: work.Name}})
	return r.store.syncs.Get(syncID(work.Key))
}
