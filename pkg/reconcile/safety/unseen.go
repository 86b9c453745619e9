package safety

import (
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/reconcile/writer"
	"github.com/karmada-prism/prism/pkg/store"
)

// StoreLagLimit bounds the wait for the store, which never sees an object that is
// created and deleted between two of its lists. Preconditions keep a write from
// a stale store harmless.
const StoreLagLimit = 10 * time.Second

// Unseen holds the changes to a subject's objects that the store has yet to show.
type Unseen []expectation

// expectation is a change that the store must show before the subject is planned again.
type expectation struct {
	key model.Key
	// met is given the store's object, nil if it has none.
	met     func(stored *model.Meta) bool
	expires time.Time
	// created is where the write made an object, if it did.
	created *writer.Location
}

// ExpectChange waits for the store to move on from what w was planned against.
func (u *Unseen) ExpectChange(w *plan.Write) { *u = append(*u, expectChange(w)) }

// ExpectAnswer waits for the store to show a write that succeeded.
func (u *Unseen) ExpectAnswer(w *plan.Write, at writer.Location, answer *metav1.ObjectMeta) {
	*u = append(*u, expectAnswer(w, at, answer))
}

func expectChange(w *plan.Write) expectation {
	e := expectation{key: w.Target().Key, expires: time.Now().Add(StoreLagLimit)}
	if w.Old == nil {
		e.met = func(stored *model.Meta) bool { return stored != nil }
		return e
	}
	version := w.Target().ResourceVersion
	e.met = func(stored *model.Meta) bool { return stored == nil || stored.ResourceVersion != version }
	return e
}

func expectAnswer(w *plan.Write, at writer.Location, answer *metav1.ObjectMeta) expectation {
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

// CaughtUp forgets what the store shows by now, and reports whether that was all.
func (u *Unseen) CaughtUp(ctx context.Context, api writer.API, v Views) bool {
	if len(*u) == 0 {
		return true
	}
	v.Read(func(reader *store.Reader) {
		*u = slices.DeleteFunc(*u, func(e expectation) bool { return e.met(stored(reader, e.key)) })
	})
	for i := range *u {
		// A binding released while the store lacks its new Work would orphan that Work.
		if e := &(*u)[i]; e.created != nil && e.expired() {
			if actual, err := api.Get(ctx, *e.created); actual != nil || err != nil {
				e.expires = time.Now().Add(StoreLagLimit)
			} else {
				e.created = nil
			}
		}
	}
	*u = slices.DeleteFunc(*u, func(e expectation) bool { return e.created == nil && e.expired() })
	if len(*u) == 0 {
		*u = nil // A subject is remembered for long after its last write.
	}
	return *u == nil
}

func (e expectation) expired() bool { return time.Now().After(e.expires) }

func stored(reader *store.Reader, key model.Key) *model.Meta {
	if object := reader.Get(key); object != nil {
		return object.Metadata()
	}
	return nil
}
