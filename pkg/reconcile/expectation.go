package reconcile

import (
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// storeLagLimit bounds the wait for the store, which never sees an object that is
// created and deleted between two of its lists. Preconditions keep a write from
// a stale store harmless.
const storeLagLimit = 10 * time.Second

// expectation is a change that the store must show before the subject is planned again.
type expectation struct {
	key model.Key
	// met is given the store's object, nil if it has none.
	met     func(stored *model.Meta) bool
	expires time.Time
	// created is where the write made an object, if it did.
	created *location
}

// expectChange waits for the store to move on from what w was planned against.
func expectChange(w *plan.Write) expectation {
	e := expectation{key: w.Target().Key, expires: time.Now().Add(storeLagLimit)}
	if w.Old == nil {
		e.met = func(stored *model.Meta) bool { return stored != nil }
		return e
	}
	version := w.Target().ResourceVersion
	e.met = func(stored *model.Meta) bool { return stored == nil || stored.ResourceVersion != version }
	return e
}

// expectAnswer waits for the store to show a write that succeeded.
func expectAnswer(w *plan.Write, at location, answer *metav1.ObjectMeta) expectation {
	e := expectChange(w)
	old, version := w.Target(), answer.ResourceVersion
	if w.Old == nil {
		e.created = &at
		return e
	}
	// A delete, or the removal of a last finalizer, leaves no new version to wait for.
	if w.New == nil || old.Terminating && version == old.ResourceVersion {
		return e
	}
	e.met = func(stored *model.Meta) bool {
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

func (r *round) storeCaughtUp(ctx context.Context) bool {
	s := r.subject
	if len(s.unseen) == 0 {
		return true
	}
	r.views.Read(func(reader *store.Reader) {
		s.unseen = slices.DeleteFunc(s.unseen, func(e expectation) bool { return e.met(stored(reader, e.key)) })
	})
	for i := range s.unseen {
		// A binding released while the store lacks its new Work would orphan that Work.
		if e := &s.unseen[i]; e.created != nil && e.expired() {
			if live, err := r.api.get(ctx, *e.created); live != nil || err != nil {
				e.expires = time.Now().Add(storeLagLimit)
			} else {
				e.created = nil
			}
		}
	}
	s.unseen = slices.DeleteFunc(s.unseen, func(e expectation) bool { return e.created == nil && e.expired() })
	if len(s.unseen) == 0 {
		s.unseen = nil // A subject is remembered for long after its last write.
	}
	return s.unseen == nil
}

func (e expectation) expired() bool { return time.Now().After(e.expires) }

func stored(reader *store.Reader, key model.Key) *model.Meta {
	if object := reader.Get(key); object != nil {
		return object.Metadata()
	}
	return nil
}
