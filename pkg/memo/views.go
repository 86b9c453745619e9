// Package memo memoizes the engine's results. A change to the state makes
// stale just what had read it, and a read first evaluates what is stale in its
// scope, so it is never older than the changes handed in.
package memo

import (
	"context"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/engine/show"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/store/cow"
)

// A PolicyMatch may sum up thousands of objects, so it is not redone for each
// that changes. Between passes, the background loop pauses for matchPauseFactor
// times the cost of the last, within these bounds. Reads do not wait for it.
const (
	minMatchPause    = 100 * time.Millisecond
	maxMatchPause    = 2 * time.Second
	matchPauseFactor = 100
)

// Change is the re-evaluation of an object, or the change of a PolicyMatch.
// Old.View and New.View are the same pointer if the view did not change.
type Change struct {
	Key                model.Key
	Old, New           *engine.Result
	OldMatch, NewMatch *prism.PolicyMatch
	// MatchGaps are what a partial store lacked for NewMatch.
	MatchGaps []store.Gap
	// StatusOnly is set if no stage ran, so that the results differ only in their views.
	StatusOnly bool
	// Edits are those that made the object stale, oldest first. See KeepEdits.
	Edits []*store.Edit
}

// Views holds a store and the results computed from it. It is safe for
// concurrent use. What it hands out must not be changed.
type Views struct {
	// OnEvaluate, if set before use, is told how long each run of the stages took.
	OnEvaluate func(time.Duration)

	// engine changes only under the lock.
	engine             atomic.Pointer[engine.Engine]
	subscribers        []func(Change)
	clusterSubscribers []func(ClusterChange)
	// hasHealth is set if members report.
	hasHealth bool

	// Updates have a lock of their own, so that informers never wait for the engine.
	queueLock sync.Mutex
	queued    []func(*store.Store)
	wake      chan struct{}

	lock    sync.Mutex
	store   *store.Store
	objects table[engine.Result]
	matches table[prism.PolicyMatch]
	related related
	// due holds the rows whose results have writes.
	due cow.Map[int32, struct{}]
	// rechecks are the timers of the objects whose health changes with time.
	rechecks map[model.Key]*time.Timer
	// census is nil until someone asks for EffectiveClusters.
	census *census
	// edits holds those that made each stale row stale.
	edits map[int32][]*store.Edit
}

// New returns the views of a store, which they own from then on.
func New(e *engine.Engine, s *store.Store) *Views {
	v := &Views{store: s, related: newRelated(), wake: make(chan struct{}, 1)}
	v.objects, v.matches = newTable[engine.Result](), newTable[prism.PolicyMatch]()
	if e.Contests == nil {
		e.Contests = show.NewContests()
	}
	v.engine.Store(e)
	s.TakeChanges()
	v.touchAll()
	return v
}

func (v *Views) touchAll() {
	for object := range v.store.All() {
		if subject, ok := model.SubjectOf(object); ok {
			v.objects.touch(subject, atOnce)
		} else if p, ok := object.(*model.Policy); ok {
			v.matches.touch(p.Key, atOnce)
		} else if c, ok := object.(*model.Cluster); ok && v.census != nil {
			v.census.stale[c.Name] = struct{}{}
		}
	}
}

// Fork returns an independent, up-to-date copy without subscribers. The engine
// may differ from this one's in its Interpreter, or in its settings, which
// makes everything stale.
func (v *Views) Fork(e *engine.Engine) *Views {
	var fork *Views
	v.evaluateThen(func() {
		fork = &Views{
			store: v.store.Clone(), wake: make(chan struct{}, 1), objects: v.objects.clone(), matches: v.matches.clone(),
			related: v.related.clone(), due: v.due.Clone(),
		}
	})
	fork.engine.Store(e)
	if !sameSetup(e, v.Engine()) {
		fork.touchAll()
	}
	return fork
}

// Engine returns the engine in use.
func (v *Views) Engine() *engine.Engine { return v.engine.Load() }

// Configure has the views follow other settings or another mode, which makes all of them stale.
func (v *Views) Configure(settings karmada.Settings, mode plan.Mode) {
	v.acquire()
	defer v.lock.Unlock()
	next := *v.Engine()
	next.Settings, next.Mode = settings, mode
	if sameSetup(&next, v.Engine()) {
		return
	}
	v.engine.Store(&next)
	v.touchAll()
	v.signal()
}

func sameSetup(a, b *engine.Engine) bool {
	return reflect.DeepEqual(a.Mode, b.Mode) && reflect.DeepEqual(a.Settings, b.Settings)
}

// Subscribe adds a receiver of changes. It is called in order and under the
// views' lock, so it must be quick and must not call back.
func (v *Views) Subscribe(receive func(Change)) {
	v.lock.Lock()
	defer v.lock.Unlock()
	v.subscribers = append(v.subscribers, receive)
}

// Update queues a change to the store. It never waits for an evaluation.
func (v *Views) Update(change func(*store.Store)) {
	v.queueLock.Lock()
	v.queued = append(v.queued, change)
	v.queueLock.Unlock()
	v.signal()
}

func (v *Views) signal() {
	select {
	case v.wake <- struct{}{}:
	default:
	}
}

// acquire takes the lock and applies the queued changes.
func (v *Views) acquire() {
	v.lock.Lock()
	v.queueLock.Lock()
	queued := v.queued
	v.queued = nil
	v.queueLock.Unlock()
	if len(queued) == 0 {
		return
	}
	for _, change := range queued {
		change(v.store)
	}
	changes := v.store.TakeChanges()
	v.outdate(changes.CapacityTopics, nil, afterRound)
	v.outdate(changes.WorkTopics, changes.WorkSubjects, afterBurst)
	v.outdate(changes.Topics, changes.Subjects, atOnce)
	for _, edit := range changes.Edits {
		v.noteEdit(edit)
	}
	for _, key := range changes.Policies {
		v.matches.touch(key, atOnce)
	}
	if v.census != nil {
		for _, name := range changes.Clusters {
			v.census.stale[name] = struct{}{}
		}
	}
}

func (v *Views) outdate(topics []store.Topic, subjects []model.Key, when urgency) {
	seen := make(map[store.Topic]bool, len(topics))
	for _, topic := range topics {
		if !seen[topic] {
			seen[topic] = true
			v.objects.invalidate(topic, when)
			v.matches.invalidate(topic, when)
		}
	}
	for _, key := range subjects {
		v.objects.touch(key, when)
	}
}

// Run evaluates stale views until the context ends.
func (v *Views) Run(ctx context.Context) {
	v.lock.Lock()
	v.objects.mayWait = v.wait
	v.lock.Unlock()
	var nextMatches time.Time
	for ctx.Err() == nil {
		v.acquire()
		if id, found := v.objects.newest(); found {
			v.evaluate(id)
		}
		idle := v.objects.staleCount == len(v.objects.waiting)
		var paused <-chan time.Time
		if idle && v.staleMatches()+v.staleClusters() > 0 {
			if start := time.Now(); start.Before(nextMatches) {
				paused = time.After(nextMatches.Sub(start))
			} else {
				v.summarizeAll()
				nextMatches = time.Now().Add(min(max(matchPauseFactor*time.Since(start), minMatchPause), maxMatchPause))
			}
		}
		v.lock.Unlock()
		if idle {
			select {
			case <-v.wake:
			case <-paused:
			case <-ctx.Done():
			}
		}
	}
}

// summarize redoes a PolicyMatch. No object in its scope may be in the queue, or it
// would report a generation that the objects have not been judged by.
func (v *Views) summarize(id int32) {
	key, old := v.matches.rows.At(id).key, v.matches.value(id)
	reader := v.store.Reader()
	reader.Note(store.RelationTopic(key))
	related, furtherLost := v.relatedTo(key)
	match := v.Engine().Summarize(reader, key, related, furtherLost, v.hasHealth)
	changed := !reflect.DeepEqual(old, match)
	if !changed {
		match = old
	}
	v.matches.set(id, match, reader.Topics(), nil)
	if changed {
		v.publish(Change{Key: key, OldMatch: old, NewMatch: match, MatchGaps: engine.SummaryGaps(reader, related)})
	}
}

func (v *Views) summarizeAll() {
	for v.staleMatches() > 0 {
		id, _ := v.matches.newest()
		v.summarize(id)
	}
	v.summarizeClusters()
}

func (v *Views) publish(change Change) {
	for _, receive := range v.subscribers {
		receive(change)
	}
}
