package reconcile

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/state"
)

// patience bounds the wait for the store, which never sees an object that is
// created and deleted between two of its lists. Preconditions keep a write from
// a stale store harmless.
const patience = 10 * time.Second

// expectation is a change that the store must show before the subject is planned again.
type expectation struct {
	key state.Key
	// met is given the store's object, nil if it has none.
	met     func(stored *state.Meta) bool
	expires time.Time
}

// expectChange waits for the store to move on from what w was planned against.
func expectChange(w *engine.Write) expectation {
	e := expectation{key: w.Target().Key, expires: time.Now().Add(patience)}
	if w.Old == nil {
		e.met = func(stored *state.Meta) bool { return stored != nil }
		return e
	}
	version := w.Target().ResourceVersion
	e.met = func(stored *state.Meta) bool { return stored == nil || stored.ResourceVersion != version }
	return e
}

// expectAnswer waits for the store to show a write that succeeded.
func expectAnswer(w *engine.Write, answer *metav1.ObjectMeta) expectation {
	e := expectChange(w)
	old, version := w.Target(), answer.ResourceVersion
	// A delete, or the removal of a last finalizer, leaves no new version to wait for.
	if w.Old == nil || w.New == nil || old.Terminating && version == old.ResourceVersion {
		return e
	}
	e.met = func(stored *state.Meta) bool {
		if stored == nil {
			return true
		}
		order, err := resourceversion.CompareResourceVersion(stored.ResourceVersion, version)
		return err != nil || order >= 0
	}
	return e
}

func (r *round) expect(e expectation) {
	r.subject.unseen = append(r.subject.unseen, e)
	r.comeBackIn(recheck)
}

func (r *round) storeCaughtUp() bool {
	s := r.subject
	if len(s.unseen) == 0 {
		return true
	}
	now := time.Now()
	r.views.Read(func(reader *state.Reader) {
		s.unseen = slices.DeleteFunc(s.unseen, func(e expectation) bool {
			return e.met(stored(reader, e.key)) || now.After(e.expires)
		})
	})
	return len(s.unseen) == 0
}

func stored(reader *state.Reader, key state.Key) *state.Meta {
	if object := reader.Get(key); object != nil {
		return object.Metadata()
	}
	return nil
}
