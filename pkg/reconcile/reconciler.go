// Package reconcile carries out the writes that the engine planned. It decides
// when a write is safe to make, never what to write.
//
// This package is the loop: the queue, the settle time and the grace period. round.attempt lists all that a write
// must pass. Package safety has those rules, and package writer sends the request.
package reconcile

import (
	"context"
	"fmt"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/record"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/reconcile/safety"
	"github.com/karmada-prism/prism/pkg/reconcile/writer"
)

// planner is the part of the views that the loop reads.
type planner interface {
	Plan(key model.Key) *engine.Result
	Result(key model.Key) *engine.Result
	Results() []*engine.Result
	safety.Views
}

// Reconciler makes planned writes and emits Events while it runs.
type Reconciler struct {
	// OnWrite, if set before Run, is told of each write that is made for an object.
	OnWrite func(*engine.Result, *plan.Write)

	options Options
	views   planner
	api     writer.API
	events  corev1client.EventsGetter
	brake   *safety.Brake
	fence   *writer.Fence
	records plan.Records

	// loop is nil unless Run is running, so a standby keeps no queue.
	loop atomic.Pointer[loop]
}

// New returns a Reconciler that is subscribed to v. Call it before v runs.
func New(config *rest.Config, v *memo.Views, o Options) (*Reconciler, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	config = rest.CopyConfig(config)
	config.QPS, config.Burst, config.RateLimiter = o.QPS, o.Burst, nil
	fence := &writer.Fence{}
	api, err := writer.New(config, fence, v)
	if err != nil {
		return nil, fmt.Errorf("creating the reconcile client: %w", err)
	}
	// Events have a rate limit of their own, so that they never delay a write.
	events, err := corev1client.NewForConfig(fence.Config(config))
	if err != nil {
		return nil, fmt.Errorf("creating the Event client: %w", err)
	}
	r := newReconciler(o, v, v.Engine().Records, api, events)
	r.fence = fence
	v.Subscribe(func(c memo.Change) {
		// What a member reports decides no write.
		if !c.StatusOnly && (c.Old != nil || c.New != nil) {
			r.observe(c.Key, c.Old, c.New)
		}
	})
	return r, nil
}

func newReconciler(
	o Options, v planner, records plan.Records, client writer.API, events corev1client.EventsGetter,
) *Reconciler {
	registerMetrics()
	return &Reconciler{
		options: o, views: v, records: records, api: client, events: events,
		fence: &writer.Fence{}, brake: safety.NewBrake(o.Limits, v, records),
	}
}

// BrakeRoom returns how many more objects may be due for a removal before the brake goes on.
func (r *Reconciler) BrakeRoom() int { return r.brake.Room() }

// observe runs under the views' lock.
func (r *Reconciler) observe(key model.Key, before, after *engine.Result) {
	writes := r.options.allowed(after)
	r.brake.Count(key, writes, after)
	if l := r.loop.Load(); l != nil {
		l.observe(key, before, writes)
		l.notify.notices(before, after)
	}
}

// Run works until ctx ends. Call it on the leader, once the store is synced. It
// may be called again for another term, which starts every wait afresh.
func (r *Reconciler) Run(ctx context.Context, lease writer.Lease) {
	if r.options.Mode.Name == prism.ModeObserve {
		<-ctx.Done()
		return
	}
	r.fence.Begin(lease)
	broadcaster := record.NewBroadcaster(record.WithContext(ctx), record.WithCorrelatorOptions(eventLimits))
	defer broadcaster.Shutdown()
	broadcaster.StartRecordingToSink(&corev1client.EventSinkImpl{Interface: r.events.Events("")})
	l := newLoop(r, broadcaster.NewRecorder(nil, corev1.EventSource{Component: writer.Component}))
	r.loop.Store(l)
	defer r.loop.Store(nil)
	l.run(ctx)
}
