package model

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
	Work string
	Sync Sync
}

// Sync is all that is kept of a Work's newest SyncEvent. Times are in Unix seconds.
type Sync struct {
	// named is the Work's resource version. A repeat only patches the Event's count and time, so this is of the first sync.
	named  uint64
	repeat bool
	// EndedAt is by the clock of whoever synced. The Event may then wait in a queue.
	EndedAt int64
	// WrittenAt and Version are the API server's, for the Event's last write.
	WrittenAt int64
	Version   uint64
}

// DecodeSync reads a SyncEvent from valid JSON.
func DecodeSync(text string) (Object, error) {
	doc := split(text)
	m, managedFields, err := decodeMeta(doc)
	if err != nil {
		return nil, err
	}
	about := gjson.Parse(doc.get("involvedObject"))
	return &SyncEvent{
		Meta: Meta{Key: Key{Kind: SyncKind.Kind, Namespace: m.Namespace, Name: m.Name}, ResourceVersion: m.ResourceVersion},
		Work: strings.Clone(about.Get("name").Str),
		Sync: Sync{
			named: Version(about.Get("resourceVersion").Str), repeat: gjson.Parse(doc.get("count")).Int() > 1,
			EndedAt:   gjson.Parse(doc.get("lastTimestamp")).Time().Unix(),
			WrittenAt: writtenAt(m, managedFields), Version: Version(m.ResourceVersion),
		},
	}, nil
}

// clockSlack is how many seconds the clock of a controller manager or agent may trail the API server's.
const clockSlack = 5

// Follows reports whether a sync was of the manifest whose history this is.
func (s Sync) Follows(h *History) bool {
	switch {
	case s.named >= h.SentVersion:
		return true
	case h.Exact && !s.repeat, s.EndedAt < h.SentAt-clockSlack:
		return false
	case h.SentAt > 0 && s.WrittenAt != h.SentAt:
		return s.WrittenAt > h.SentAt
	}
	return s.Version > h.SentVersion || s.repeat && !h.Exact
}
