package archive

import (
	"sync"
	"time"

	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
)

// Limits bound the history. Zero values, for a mere reader, hide nothing that is stored.
type Limits struct {
	Age   time.Duration
	Bytes int
}

// Receiver is told of what the archive comes to hold, in order and under its lock. It must not call back.
// Either function may be nil.
type Receiver struct {
	// Entry gets nil for one that is gone. The entry is immutable.
	Entry func(namespace, name string, entry *prism.PropagationChange)
	// Baseline gets each that is its object's newest, also the one that says it is gone.
	Baseline func(*Baseline)
}

// Archive is the stored history. It is safe for concurrent use.
type Archive struct {
	client    corev1client.ConfigMapInterface
	namespace string
	limits    Limits
	receiver  Receiver

	// appending makes this replica's appends take turns, and guards foundFull.
	appending sync.Mutex
	foundFull time.Time

	// mu guards the rest, and is never held during a request.
	mu     sync.Mutex
	loaded bool
	slots  [slotCount]slot
	// changes counts the changes to slots.
	changes uint64

	// These follow from the segments.
	mark      mark
	entries   map[entryKey]*entry
	baselines map[model.Key]*heldBaseline
	horizons  map[string]int64
	authors   map[string]author
	lastWrite int64

	// highest is the greatest sequence number seen since the start mark. It shows that the head was deleted.
	highest uint64
	// aged is the time, in microseconds, up to which parts are hidden for their age.
	aged int64
	// orphans is set while a baseline may be held whose segment was lost.
	orphans bool

	// These are what settle has yet to look at.
	staleEntries map[entryKey]bool
	newBaselines map[model.Key]*Baseline
	replaced     []*segment
}

// New returns an archive that has read nothing yet.
func New(client corev1client.ConfigMapsGetter, namespace string, limits Limits, receiver Receiver) *Archive {
	return &Archive{
		client: client.ConfigMaps(namespace), namespace: namespace, limits: limits, receiver: receiver,
		entries: map[entryKey]*entry{}, baselines: map[model.Key]*heldBaseline{}, authors: map[string]author{},
		staleEntries: map[entryKey]bool{}, newBaselines: map[model.Key]*Baseline{},
	}
}

// Author returns the user who made an edit, if one is stored.
func (a *Archive) Author(edit string) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.authors[edit].User
}

// LastWrite returns when the newest batch was stored, or the zero time if none was.
func (a *Archive) LastWrite() time.Time {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.lastWrite == 0 {
		return time.Time{}
	}
	return time.UnixMicro(a.lastWrite)
}
