// Package reconcile carries out the writes that the engine planned. It decides
// when a write is safe to make, never what to write.
package reconcile

import (
	"context"
	"fmt"
	"sync"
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
	"github.com/karmada-prism/prism/pkg/store"
)

// component names Prism in Events and managedFields.
const component = "karmada-prism"

// planner is the part of the views that the loop reads.
type planner interface {
	Plan(key model.Key) *engine.Result
	Result(key model.Key) *engine.Result
	Results() []*engine.Result
	Read(read func(*store.Reader))
	Flush()
}

// Reconciler makes planned writes and emits Events while it runs.
type Reconciler struct {
	options  Options
	views    planner
	api      api
	events   corev1client.EventsGetter
	brake    *brake
	removals *removalLog
	fence    *fence
	records  plan.Records

	// Both are nil unless Run is running, so a standby keeps no queue.
	loop      atomic.Pointer[loop]
	announcer atomic.Pointer[announcer]
}

// New returns a Reconciler that is subscribed to v. Call it before v runs.
func New(config *rest.Config, v *memo.Views, o Options) (*Reconciler, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	config = rest.CopyConfig(config)
	config.QPS, config.Burst, config.RateLimiter = o.QPS, o.Burst, nil
	config.Timeout = requestTimeout
	fence := &fence{}
	config.Wrap(fence.wrap)
	client, err := newClient(config)
	if err != nil {
		return nil, fmt.Errorf("creating the reconcile client: %w", err)
	}
	// Events have a rate limit of their own, so that they never delay a write.
	events, err := corev1client.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("creating the Event client: %w", err)
	}
	r := newReconciler(o, v, v.Engine().Records, lateCreateAPI{client, fence, v}, events)
	r.fence = fence
	v.Subscribe(func(c memo.Change) {
		switch {
		case c.StatusOnly:
			r.announce(c.Key, c.Old, c.New)
		case c.Old != nil || c.New != nil:
			r.observe(c.Key, c.Old, c.New)
		}
	})
	return r, nil
}

func newReconciler(o Options, v planner, records plan.Records, client api, events corev1client.EventsGetter) *Reconciler {
	registerMetrics()
	brake := newBrake(o)
	return &Reconciler{
		options: o, views: v, records: records, api: client, events: events,
		fence: &fence{}, brake: brake, removals: &removalLog{views: v, brake: brake, key: records.Removals()},
	}
}

// BrakeRoom returns how many more objects may be due for a removal before the brake goes on.
func (r *Reconciler) BrakeRoom() int {
	r.removals.load()
	return r.brake.room()
}

// observe runs under the views' lock.
func (r *Reconciler) observe(key model.Key, before, after *engine.Result) {
	writes := r.options.allowed(after)
	r.brake.count(key, writes, after)
	if l := r.loop.Load(); l != nil {
		l.observe(key, before, writes)
		l.report.notices(before, after)
	}
	r.announce(key, before, after)
}

// announce is all that a member's report calls for, as it decides no write.
func (r *Reconciler) announce(key model.Key, before, after *engine.Result) {
	if a := r.announcer.Load(); a != nil {
		a.observe(key, before, after)
	}
}

// Run works until ctx ends. Call it on the leader, once the store is synced. It
// may be called again for another term, which starts every wait afresh.
func (r *Reconciler) Run(ctx context.Context, lease Lease) {
	r.fence.lease.Store(&lease)
	var group sync.WaitGroup
	if r.options.emits(EventsFindings) {
		group.Go(func() {
			a := newAnnouncer(r.views, r.events, r.options.SettleTime)
			r.announcer.Store(a)
			defer r.announcer.Store(nil)
			a.run(ctx)
		})
	}
	if r.options.Mode.Name != prism.ModeObserve {
		group.Go(func() {
			broadcaster := record.NewBroadcaster(record.WithContext(ctx))
			defer broadcaster.Shutdown()
			broadcaster.StartRecordingToSink(&corev1client.EventSinkImpl{Interface: r.events.Events("")})
			l := newLoop(r, broadcaster.NewRecorder(nil, corev1.EventSource{Component: component}))
			r.loop.Store(l)
			defer r.loop.Store(nil)
			l.run(ctx)
		})
	}
	<-ctx.Done()
	group.Wait()
}
