package reconcile

import (
	"context"
	"fmt"

	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/reconcile/safety"
	"github.com/karmada-prism/prism/pkg/reconcile/writer"
)

// awaitTime reports whether a write has been due for long enough. If not, the
// subject comes back when it has.
func (r *round) awaitTime(w *plan.Write, req *writer.Request) bool {
	delay := r.options.delay(w.Wait)
	if delay == 0 {
		return true
	}
	r.mu.Lock()
	left := delay - r.subject.timers.age(w, req.Intent)
	r.mu.Unlock()
	if left > 0 {
		r.comeBackIn(left)
	}
	return left <= 0
}

// awaitBrake reports whether the brake lets a write pass. If not, the subject
// comes back when the brake is off.
func (r *round) awaitBrake(w *plan.Write) bool {
	if w.Brake == plan.Unbraked {
		return true
	}
	// The first of a thousand must not slip through before the rest are counted.
	r.views.Flush()
	held, first, waiting := r.brake.Hold(r.key)
	if first {
		r.notify.held(r.result, w, waiting)
	}
	return !held
}

// awaitPause reports whether a write may be made although it may have been
// undone before. If not, it is paused, or stopped for good.
func (r *round) awaitPause(ctx context.Context, w *plan.Write, req *writer.Request, change writer.Digest) bool {
	target := w.Target().Key
	rival := func() string {
		// Without an answer the Event just lacks the name.
		actual, _ := r.api.Get(ctx, req.Location)
		return r.subject.past.Rival(target, actual)
	}
	if r.subject.past.Lost(w, change) {
		r.fights.Stop(r.key, target, change, r.notify.stopped(r.result, w, rival()))
		r.subject.past.Forget(target)
		return false
	}
	left, first := r.subject.past.Pause(w, change, r.options.Mode.Full())
	if left <= 0 {
		return true
	}
	if first {
		r.notify.undone(r.result, w, rival(), left)
	}
	r.comeBackIn(left)
	return false
}

// awaitRecord reports whether what w leaves in members is on record. Once w is made, nothing else tells of it.
func (r *round) awaitRecord(ctx context.Context, w *plan.Write) bool {
	if len(w.Leaves) == 0 {
		return true
	}
	key := r.records.LeftBehindRecord()
	shown, err := r.left.Ask(r.views, key, w)
	if err != nil {
		r.fail(ctx, w, fmt.Errorf("cannot record what it leaves in members, in %s: %w", key, err))
	} else if !shown {
		r.comeBackIn(safety.RecordInterval / 2)
	}
	return shown
}

// awaitCount reports whether a removal is on record. Otherwise a leader that keeps crashing
// would never reach the limit.
func (r *round) awaitCount(ctx context.Context, w *plan.Write) bool {
	if w.Brake != plan.Removal {
		return true
	}
	err := r.brake.RecordRemoval(ctx, r.api, r.key)
	if err != nil {
		r.fail(ctx, w, fmt.Errorf("cannot count it towards the brake, in %s: %w", r.records.Removals(), err))
	}
	return err == nil
}
