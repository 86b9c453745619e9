package reconcile

import (
	"context"

	"github.com/karmada-prism/prism/pkg/engine/plan"
)

// awaitTime reports whether a write has been due for long enough. If not, the
// subject comes back when it has.
func (r *round) awaitTime(w *plan.Write, req *request) bool {
	delay := r.options.delay(w.Wait)
	if delay == 0 {
		return true
	}
	r.mu.Lock()
	left := delay - r.subject.timers.age(w, req.intent)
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
	held, first, waiting := r.brake.hold(r.key)
	if first {
		r.report.held(r.result, w, waiting)
	}
	return !held
}

// awaitPause reports whether a write may be made although it may have been
// undone before. If not, it is paused, or stopped for good.
func (r *round) awaitPause(ctx context.Context, w *plan.Write, req *request, change digest) bool {
	last := r.subject.history.of(w.Target().Key)
	otherWriter := func() string {
		// Without an answer the report just lacks the writer's name.
		live, _ := r.api.get(ctx, req.location)
		return lastWriter(live, last.at)
	}
	if r.subject.history.lost(w, change) {
		r.subject.history.forget(w.Target().Key)
		r.fights.stop(r.key, w.Target().Key, change, r.report.stopped(r.result, w, otherWriter()))
		return false
	}
	left, first := r.subject.history.pause(w, change, r.options.Mode.Full())
	if left <= 0 {
		return true
	}
	if first {
		r.report.undone(r.result, w, otherWriter(), left)
	}
	r.comeBackIn(left)
	return false
}
