package reconcile

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/state"
)

// recheck is when a subject is looked at again after a write, in case the write
// changes nothing that the views report.
const recheck = time.Second

// quietRetries is how often in a row a plan may be out of date before that is a failure.
const quietRetries = 10

// round is one pass over the writes that are due for a subject.
type round struct {
	*loop
	key     state.Key
	subject *subject

	planned bool
	result  *engine.Result
	// written holds the server's answer for each object written so far.
	written map[state.Key]*metav1.ObjectMeta
	// confirmed holds the evidence that the live API has shown in this round.
	confirmed sets.Set[state.Key]
	// retry is set if a write was not made, and failed if more than a lagging store is to blame.
	retry, failed bool
	// again is how soon to come back, 0 if only on a change.
	again time.Duration
}

func (r *round) run(ctx context.Context) {
	if !r.storeCaughtUp(ctx) {
		r.comeBackIn(recheck)
		return
	}
	r.result, r.planned = r.views.Plan(r.key), true
	r.written, r.confirmed = map[state.Key]*metav1.ObjectMeta{}, sets.New[state.Key]()

	// After a write is not made, only the Works of other clusters go on.
	var stopped []string
	for _, w := range r.options.allowed(r.result) {
		cluster := clusterOf(w)
		if len(stopped) > 0 && (cluster == "" || slices.Contains(stopped, cluster)) {
			continue
		}
		if !r.attempt(ctx, w) {
			if cluster == "" || ctx.Err() != nil {
				return
			}
			stopped = append(stopped, cluster)
		}
	}
}

// attempt makes w if its time has come, and reports whether later writes may follow.
func (r *round) attempt(ctx context.Context, w *engine.Write) bool {
	if r.written[w.Target().Key] != nil {
		return true // It was planned against the old object; the next round plans it anew.
	}
	req, err := r.request(r.withTemplateVersion(w))
	if err != nil {
		r.fail(ctx, w, err)
		return false
	}
	if r.waiting(w, req) || w.Repair && r.braked(w) {
		return true
	}
	if r.backingOff(ctx, w, req) {
		return false
	}
	if err := r.confirm(ctx, w); err != nil {
		r.fail(ctx, w, err)
		return false
	}

	answer, err := r.api.send(ctx, req)
	if err != nil {
		if r.outdated(ctx, w, req, err) {
			r.expect(expectChange(w))
			err = fmt.Errorf("%w: %w", errOutdated, err)
		}
		r.fail(ctx, w, err)
		return false
	}
	r.written[w.Target().Key] = answer
	r.expect(expectAnswer(w, req.location, answer))
	r.subject.history.record(w, req, answer, r.options.Mode == prism.ModeFull)
	r.mu.Lock()
	delete(r.subject.timers, timerOf(w))
	r.mu.Unlock()
	r.report.done(r.result, w, answer)
	return true
}

func (r *round) request(w *engine.Write) (*request, error) {
	var at location
	var served bool
	r.views.Read(func(reader *state.Reader) { at, served = locate(reader, w.Target().Key) })
	if !served {
		return nil, errOutdated
	}
	return newRequest(at, w)
}

// withTemplateVersion points a binding at the template as this round left it.
// Otherwise Karmada's detector would write the binding once more.
func (r *round) withTemplateVersion(w *engine.Write) *engine.Write {
	binding, ok := w.New.(*state.Binding)
	if !ok || r.written[binding.Subject()] == nil {
		return w
	}
	write, updated := *w, *binding
	updated.Spec.Resource.ResourceVersion = r.written[binding.Subject()].ResourceVersion
	write.New = &updated
	return &write
}

func (r *round) waiting(w *engine.Write, req *request) bool {
	delay := r.options.delay(w.Wait)
	if delay == 0 {
		return false
	}
	r.mu.Lock()
	left := delay - r.subject.timers.age(w, req.intent)
	r.mu.Unlock()
	if left > 0 {
		r.comeBackIn(left)
	}
	return left > 0
}

func (r *round) braked(w *engine.Write) bool {
	// The first of a thousand repairs must not slip through before the rest are counted.
	r.views.Flush()
	held, first, pending := r.brake.hold()
	if first {
		r.report.held(r.result, w, pending)
	}
	return held
}

func (r *round) backingOff(ctx context.Context, w *engine.Write, req *request) bool {
	left, first := r.subject.history.pause(w, req, r.options.Mode == prism.ModeFull)
	if left <= 0 {
		return false
	}
	if first {
		// Without an answer the report just lacks the other writer's name.
		live, _ := r.api.get(ctx, req.location)
		r.report.undone(r.result, w, lastWriter(live), left)
	}
	r.comeBackIn(left)
	return true
}

func (r *round) fail(ctx context.Context, w *engine.Write, err error) {
	r.retry = true
	switch {
	case ctx.Err() != nil:
	case errors.Is(err, errOutdated) && r.queue.NumRequeues(r.key) < quietRetries,
		// Nothing can be created in a namespace that is on its way out, and soon nothing is due.
		apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		r.report.outdated(r.result, w, err)
	default:
		r.failed = true
		r.report.failed(r.result, w, err)
	}
}

func (r *round) comeBackIn(d time.Duration) {
	if r.again == 0 || d < r.again {
		r.again = d
	}
}

// clusterOf returns the cluster of a Work's write, and "" for any other.
func clusterOf(w *engine.Write) string {
	for _, object := range []state.Object{w.Old, w.New} {
		if work, ok := object.(*state.Work); ok {
			return work.Cluster
		}
	}
	return ""
}
