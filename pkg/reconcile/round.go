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

	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/reconcile/safety"
	"github.com/karmada-prism/prism/pkg/reconcile/writer"
	"github.com/karmada-prism/prism/pkg/store"
)

// recheck is when a subject is looked at again after a write, in case the write
// changes nothing that the views report.
const recheck = time.Second

// quietRetries is how often in a row a plan may be out of date before that is a failure.
const quietRetries = 10

// round is one skip the writes that are due for a subject.
type round struct {
	*loop
	key     model.Key
	subject *subject

	planned bool
	result  *engine.Result
	// written holds the server's answer for each object written so far.
	written      map[model.Key]*metav1.ObjectMeta
	confirmation *safety.Confirmation
	// retry is set if a write was not made, and failed if more than a lagging store is to blame.
	retry, failed bool
	// again is how soon to come back, 0 if only on a change.
	again time.Duration
}

func (r *round) run(ctx context.Context) {
	if !r.subject.unseen.CaughtUp(ctx, r.api, r.views) {
		r.comeBackIn(recheck)
		return
	}
	r.result, r.planned = r.views.Plan(r.key), true
	r.written = map[model.Key]*metav1.ObjectMeta{}
	r.confirmation = safety.NewConfirmation(r.api, r.views, r.key, func() []*plan.Write {
		return r.options.allowed(r.views.Result(r.key))
	})

	// After a write is not made, only the Works of other clusters go on, and what follows the stored binding.
	var stopped []string
	// moved is set once the binding or the template is written.
	var moved bool
	for _, w := range r.options.allowed(r.result) {
		cluster := w.Cluster
		if cluster == "" && len(stopped) > 0 && !w.Interim || cluster != "" && slices.Contains(stopped, cluster) || w.Interim && moved {
			continue
		}
		if !r.attempt(ctx, w) {
			// A binding that is refused a change stands as it is, and its Works must still follow it.
			if cluster == "" && !r.failed || ctx.Err() != nil {
				return
			}
			stopped = append(stopped, cluster)
		}
		moved = moved || cluster == "" && r.written[w.Target().Key] != nil
	}
}

// attempt makes w if its time has come, and reports whether later writes may follow.
func (r *round) attempt(ctx context.Context, w *plan.Write) bool {
	if r.written[w.Target().Key] != nil {
		return true // It was planned against the old object; the next round plans it anew.
	}
	req, err := r.request(r.withTemplateVersion(w))
	if err != nil {
		r.fail(ctx, w, err)
		return false
	}
	target, change := w.Target().Key, safety.ChangeOf(r.result, req)
	if r.fights.Stopped(r.key, target, change) {
		return true
	}
	if due := r.awaitTime(w, req); !due {
		return true
	}
	if released := r.awaitBrake(w); !released {
		return true
	}
	if resumed := r.awaitPause(ctx, w, req, change); !resumed {
		return false
	}
	if recorded := r.awaitRecord(ctx, w); !recorded {
		return false
	}
	if counted := r.awaitCount(ctx, w); !counted {
		return false
	}
	if err := r.confirmation.Confirm(ctx, w); err != nil {
		r.fail(ctx, w, err)
		return false
	}

	answer, err := r.api.Send(ctx, req)
	if err != nil {
		if safety.Outdated(ctx, r.api, w, req, err) {
			r.subject.unseen.ExpectChange(w)
			r.comeBackIn(recheck)
			err = fmt.Errorf("%w: %w", safety.ErrOutdated, err)
		}
		r.fail(ctx, w, err)
		return false
	}
	r.written[target] = answer
	r.subject.unseen.ExpectAnswer(w, req.Location, answer)
	r.comeBackIn(recheck)
	r.subject.past.Record(w, change, answer, r.options.Mode.Full())
	r.fights.Forget(r.key, func(over model.Key) bool { return over == target })
	r.mu.Lock()
	delete(r.subject.timers, timerOf(w))
	r.mu.Unlock()
	r.notify.done(r.result, w, answer)
	if r.onWrite != nil {
		r.onWrite(r.result, w)
	}
	return true
}

func (r *round) request(w *plan.Write) (*writer.Request, error) {
	var at writer.Location
	var served bool
	r.views.Read(func(reader *store.Reader) { at, served = writer.Locate(reader, w.Target().Key) })
	if !served {
		return nil, safety.ErrOutdated
	}
	return writer.NewRequest(at, w)
}

// withTemplateVersion points a binding at the template as this round left it.
// Otherwise Karmada's detector would write the binding once more.
func (r *round) withTemplateVersion(w *plan.Write) *plan.Write {
	binding, ok := w.New.(*model.Binding)
	if !ok || r.written[binding.Subject()] == nil {
		return w
	}
	write, updated := *w, *binding
	updated.Spec.Resource.ResourceVersion = r.written[binding.Subject()].ResourceVersion
	write.New = &updated
	return &write
}

func (r *round) fail(ctx context.Context, w *plan.Write, err error) {
	r.retry = true
	switch {
	case ctx.Err() != nil:
	case errors.Is(err, safety.ErrOutdated) && r.queue.NumRequeues(r.key) < quietRetries,
		// Nothing can be created in a namespace that is on its way out, and soon nothing is due.
		apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		r.notify.outdated(r.result, w, err)
	default:
		r.failed = true
		r.notify.failed(r.result, w, err)
	}
}

func (r *round) comeBackIn(d time.Duration) {
	if r.again == 0 || d < r.again {
		r.again = d
	}
}
