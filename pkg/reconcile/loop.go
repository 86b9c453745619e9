package reconcile

import (
	"context"
	"reflect"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/tools/record"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"

	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/reconcile/safety"
	"github.com/karmada-prism/prism/pkg/reconcile/writer"
)

// Priorities in the queue.
const (
	backlog = iota
	fresh
)

// loop is one term as leader: a queue of subjects, and what is remembered of them.
type loop struct {
	options *Options
	views   planner
	api     writer.API
	brake   *safety.Brake
	fights  safety.Fights
	left    safety.LeftBehind
	records plan.Records
	notify  notifier
	onWrite func(*engine.Result, *plan.Write)
	queue   priorityqueue.PriorityQueue[model.Key]
	seeded  atomic.Bool

	mu       sync.Mutex
	subjects map[model.Key]*subject
}

// subject is the loop's memory of one object.
type subject struct {
	// These are guarded by the loop's lock.
	timers timers
	busy   bool

	// These belong to the worker that has the subject.
	unseen safety.Unseen
	past   safety.PastWrites
}

func newLoop(r *Reconciler, recorder record.EventRecorder) *loop {
	return &loop{
		options: &r.options, views: r.views, api: r.api, brake: r.brake, records: r.records, onWrite: r.OnWrite,
		notify:   notifier{options: &r.options, recorder: recorder},
		subjects: map[model.Key]*subject{},
		queue: priorityqueue.New("", func(o *priorityqueue.Opts[model.Key]) {
			o.RateLimiter = workqueue.NewTypedItemExponentialFailureRateLimiter[model.Key](50*time.Millisecond, time.Minute)
		}),
	}
}

func (l *loop) run(ctx context.Context) {
	for _, result := range l.views.Results() {
		if len(l.options.allowed(result)) > 0 {
			l.enqueue(backlog, 0, result.Key)
		}
	}
	l.seeded.Store(true)
	l.brake.Begin()
	keeper := &safety.RecordKeeper{
		API: l.api, Views: l.views, Records: l.records, Brake: l.brake, Fights: &l.fights, Left: &l.left,
		SettleTime: l.options.SettleTime, GracePeriod: l.options.GracePeriod,
		Resume: func(keys ...model.Key) { l.enqueue(backlog, 0, keys...) },
	}

	var workers sync.WaitGroup
	workers.Go(func() { keeper.Run(ctx) })
	for range l.options.Workers {
		workers.Go(func() {
			for l.next(ctx) {
			}
		})
	}
	gauge, sweep := time.NewTicker(time.Second), time.NewTicker(safety.FightMemory)
	defer gauge.Stop()
	defer sweep.Stop()
	for {
		select {
		case <-gauge.C:
			queueDepth.Set(float64(l.queue.Len()))
		case now := <-sweep.C:
			l.sweep(now)
		case <-ctx.Done():
			// The queue can deadlock if it is shut down under a waiting worker, so each is woken and leaves first.
			for i := range l.options.Workers {
				l.enqueue(fresh, 0, model.Key{Name: strconv.Itoa(i)})
			}
			workers.Wait()
			l.queue.ShutDown()
			queueDepth.Set(0)
			l.brake.End()
			return
		}
	}
}

func (l *loop) enqueue(priority int, after time.Duration, keys ...model.Key) {
	if len(keys) > 0 {
		l.queue.AddWithOpts(priorityqueue.AddOpts{Priority: &priority, After: after}, keys...)
	}
}

// observe takes note of the allowed writes that are now due for a subject.
func (l *loop) observe(key model.Key, before *engine.Result, writes []*plan.Write) {
	l.fights.Forget(key, func(target model.Key) bool {
		return !slices.ContainsFunc(writes, func(w *plan.Write) bool { return w.Target().Key == target })
	})
	l.mu.Lock()
	defer l.mu.Unlock()
	if s := l.subjects[key]; s != nil {
		// Here and not in the worker, which could miss a brief new match.
		s.timers.keepOnly(writes)
	}
	if len(writes) == 0 {
		return
	}
	// The Event about a failure changes the result, and must not cut its back-off short.
	if l.queue.NumRequeues(key) > 0 && reflect.DeepEqual(l.options.allowed(before), writes) {
		return
	}
	if l.seeded.Load() {
		l.enqueue(fresh, 0, key)
	} else {
		l.enqueue(backlog, 0, key)
	}
}

func (l *loop) next(ctx context.Context) bool {
	key, priority, _ := l.queue.GetWithPriority()
	if ctx.Err() != nil {
		return false
	}
	defer l.queue.Done(key)
	queueDepth.Set(float64(l.queue.Len()))

	r := &round{loop: l, key: key, subject: l.acquire(key)}
	r.run(ctx)
	l.release(r)

	if r.failed {
		// A failing object must not hold up fresh changes to others.
		priority = backlog
	}
	if r.retry {
		l.queue.AddWithOpts(priorityqueue.AddOpts{RateLimited: true, Priority: &priority}, key)
	} else if r.planned {
		l.queue.Forget(key)
	}
	if r.again > 0 {
		l.enqueue(priority, r.again, key)
	}
	return ctx.Err() == nil
}

func (l *loop) acquire(key model.Key) *subject {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.subjects[key]
	if s == nil {
		s = &subject{timers: timers{}}
		l.subjects[key] = s
	}
	s.busy = true
	return s
}

func (l *loop) release(r *round) {
	l.mu.Lock()
	defer l.mu.Unlock()
	r.subject.busy = false
	if r.subject.idle() {
		delete(l.subjects, r.key)
	}
}

// sweep forgets old writes, and subjects of which nothing else is remembered.
func (l *loop) sweep(now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for key, s := range l.subjects {
		if s.busy {
			continue
		}
		s.past.Expire(now)
		if s.idle() {
			delete(l.subjects, key)
		}
	}
}

func (s *subject) idle() bool { return len(s.timers)+len(s.unseen)+len(s.past) == 0 }
