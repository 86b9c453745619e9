package safety

import (
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/klog/v2"

	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// The two causes of a brake, as its ConfigMap names them.
var brakeCauses = map[plan.Brake]string{plan.Removal: "removals", plan.Rewrite: "rewrites"}

// OneApplication is how many removals the share of the fleet always allows, however small that is.
const OneApplication = 25

// Limits say when the brake goes on. They are the flags of the same names.
type Limits struct {
	MaxPendingRepairs int
	MaxRemovalPercent int
	BrakeWindow       time.Duration
}

// Brake stops removals and rewrites once too many objects are due for one, which
// is what a mistake or a version skew looks like. It then stays on, because a
// mistake is undone piece by piece, and the last pieces are as wrong as the first.
type Brake struct {
	limits  Limits
	views   Views
	records plan.Records
	log     removalLog

	mu sync.Mutex
	// bound holds the subjects that a policy has placed. They are the fleet. A mere dependency is
	// not among them, as it leaves with its parent and no removal is counted for it.
	bound sets.Set[model.Key]
	// removed holds the subjects for which a removal went ahead, under any leader, unless an operator let it through.
	removed map[model.Key]time.Time
	// due holds each subject's weightiest write. Every replica keeps it.
	due map[model.Key]plan.Brake
	// counts are the subjects in due that have not been let through, by that write.
	counts map[plan.Brake]int
	// unlisted are the subjects of which Prism cannot tell whether a write is due.
	unlisted sets.Set[model.Key]
	// The rest is the leader's, and causes is nil on a standby. It holds what keeps
	// the brake on, each with the time since which nothing of it has been due.
	causes map[plan.Brake]time.Time
	// lifted holds the subjects that an operator let through.
	lifted    map[model.Key]pass
	announced bool
	// tripped wakes whoever records the brake.
	tripped chan struct{}
}

// pass lets a subject through the brake, for writes no weightier than the one that waited.
type pass struct {
	upTo    plan.Brake
	lastDue time.Time
}

// NewBrake returns the brake of a replica that does not lead yet.
func NewBrake(limits Limits, v Views, records plan.Records) *Brake {
	return &Brake{
		limits: limits, views: v, records: records,
		bound: sets.New[model.Key](), removed: map[model.Key]time.Time{},
		due: map[model.Key]plan.Brake{}, counts: map[plan.Brake]int{},
		lifted: map[model.Key]pass{}, unlisted: sets.New[model.Key](), tripped: make(chan struct{}, 1),
	}
}

// Count notes what is due for a subject.
func (b *Brake) Count(key model.Key, writes []*plan.Write, result *engine.Result) {
	weightiest := plan.Unbraked
	for _, w := range writes {
		weightiest = max(weightiest, w.Brake)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if result != nil && result.Binding != nil && result.Binding.Spec.Placement != nil {
		b.bound.Insert(key)
	} else {
		b.bound.Delete(key)
	}
	if result != nil && result.Unlisted {
		b.unlisted.Insert(key)
	} else {
		b.unlisted.Delete(key)
	}
	before := b.due[key]
	if before == weightiest {
		return
	}
	b.due[key] = weightiest
	if weightiest == plan.Unbraked {
		delete(b.due, key)
	}
	pendingRepairs.Set(float64(len(b.due)))
	switch p, lifted := b.lifted[key]; {
	case !lifted:
		b.counts[before]--
	case weightiest <= p.upTo:
		b.lifted[key] = pass{p.upTo, time.Now()}
		return
	default:
		delete(b.lifted, key)
	}
	b.counts[weightiest]++
	if weightiest == plan.Removal {
		b.tripOnRemovals()
	}
}

// tripOnRemovals does not wait for the grace period to end: by then, half of a
// mistake may have been undone, and the other half be within the limit.
func (b *Brake) tripOnRemovals() {
	if b.counts[plan.Removal] == 0 {
		return
	}
	if removals, limit := b.removals(); b.counts[plan.Removal]+removals > limit {
		b.trip(plan.Removal)
	}
}

// removals returns how many subjects were removed within the window and are not due any more, and the
// most that may be so or due.
func (b *Brake) removals() (done, limit int) {
	b.expire()
	fleet := len(b.bound)
	for key := range b.removed {
		if _, lifted := b.lifted[key]; lifted || b.due[key] != plan.Removal {
			done++
		}
		if !b.bound.Has(key) {
			fleet++
		}
	}
	return done, min(b.limits.MaxPendingRepairs, max(OneApplication, fleet*b.limits.MaxRemovalPercent/100))
}

// Room returns how many more removals would go ahead now.
func (b *Brake) Room() int {
	b.loadRemovals()
	b.mu.Lock()
	defer b.mu.Unlock()
	done, limit := b.removals()
	return max(limit-done-b.counts[plan.Removal], 0)
}

func (b *Brake) expire() {
	maps.DeleteFunc(b.removed, func(_ model.Key, at time.Time) bool { return time.Since(at) > b.limits.BrakeWindow })
}

// noteRemoval counts one that is about to be made, so that a mistake which arrives slowly adds up. It
// returns the time from which that counts, which is zero if it does not. The steps of a cleanup share one.
func (b *Brake) noteRemoval(key model.Key) time.Time {
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, lifted := b.lifted[key]; lifted || b.limits.BrakeWindow == 0 {
		return time.Time{}
	}
	if time.Since(b.removed[key]) > min(time.Minute, b.limits.BrakeWindow/2) {
		b.removed[key] = time.Now()
	}
	return b.removed[key]
}

// recent returns the removals within the window.
func (b *Brake) recent() map[model.Key]time.Time {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.expire()
	return maps.Clone(b.removed)
}

// recall adds the removals of other leaders.
func (b *Brake) recall(removals map[model.Key]time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for key, at := range removals {
		if at.After(b.removed[key]) {
			b.removed[key] = at
		}
	}
	b.tripOnRemovals()
}

func (b *Brake) trip(cause plan.Brake) {
	if _, on := b.causes[cause]; on || b.causes == nil {
		return
	}
	b.causes[cause] = time.Time{}
	repairsHeld.Set(1)
	select {
	case b.tripped <- struct{}{}:
	default:
	}
}

func (b *Brake) waiting() int { return b.counts[plan.Removal] + b.counts[plan.Rewrite] }

// Hold reports whether a subject's write must wait although its time has come, and
// whether it is the first that does. Rewrites trip the brake only here, as any
// large rollout has many that are due until Karmada has made them.
func (b *Brake) Hold(key model.Key) (held, first bool, waiting int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, lifted := b.lifted[key]; lifted {
		return false, false, 0
	}
	if len(b.causes) == 0 && b.waiting() > b.limits.MaxPendingRepairs {
		b.trip(plan.Rewrite)
	}
	held = len(b.causes) > 0
	first, b.announced = held && !b.announced, held
	return held, first, b.waiting()
}

// Begin starts a term with the brake as the last leader left it. If the record cannot be read, the brake may be on.
func (b *Brake) Begin() {
	var record *model.Template
	var listed bool
	key := b.records.Brake()
	b.views.Read(func(r *store.Reader) { record, listed = r.Template(key), r.Known(key.GroupKind()) })
	recorded := plan.Entries(record)
	b.loadRemovals()

	b.mu.Lock()
	defer b.mu.Unlock()
	b.causes = map[plan.Brake]time.Time{}
	for cause, name := range brakeCauses {
		if !listed || recorded[name] != "" {
			b.trip(cause)
		}
	}
	b.tripOnRemovals()
}

// End ends the term. What was let through counts again in the next.
func (b *Brake) End() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for key := range b.lifted {
		b.counts[b.due[key]]++
	}
	clear(b.lifted)
	b.causes, b.announced = nil, false
	repairsHeld.Set(0)
}

// lift lets through those of the named subjects that wait, and returns them. The brake stays on for any others.
// A request that names none is for a brake behind which nothing waits, as an unlisted kind can keep one on for ever.
func (b *Brake) lift(names sets.Set[string]) (released []model.Key) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for key, weight := range b.due {
		if _, lifted := b.lifted[key]; !lifted && names.Has(plan.Name(key)) {
			b.lifted[key] = pass{weight, time.Now()}
			b.counts[weight]--
			released = append(released, key)
		}
	}
	klog.InfoS("An operator lifts the brake", "named", len(names), "letThrough", len(released), "held", b.waiting())
	if len(released) == 0 && len(names) > 0 || b.waiting() > 0 {
		return released
	}
	clear(b.causes)
	return b.release()
}

// review ends the causes of which nothing has been due for the quiet time, and
// returns the subjects that may then go on. A subject stays lifted for as long after
// its last write, as a cleanup takes several with pauses between them.
func (b *Brake) review(quiet, pause time.Duration) (released []model.Key) {
	b.mu.Lock()
	defer b.mu.Unlock()
	maps.DeleteFunc(b.lifted, func(key model.Key, p pass) bool {
		return b.due[key] == plan.Unbraked && time.Since(p.lastDue) > pause
	})
	if len(b.causes) == 0 {
		return nil
	}
	for cause, since := range b.causes {
		switch {
		case b.counts[cause] > 0 || len(b.unlisted) > 0:
			b.causes[cause] = time.Time{}
		case since.IsZero():
			b.causes[cause] = time.Now()
		case time.Since(since) >= quiet:
			delete(b.causes, cause)
		}
	}
	if len(b.causes) > 0 {
		return nil
	}
	return b.release()
}

func (b *Brake) release() []model.Key {
	b.announced = false
	repairsHeld.Set(0)
	klog.InfoS("The brake is off", "due", len(b.due))
	return slices.Collect(maps.Keys(b.due))
}

// record returns the data of the brake's ConfigMap, which is empty while it is off.
func (b *Brake) record() map[string]string {
	b.mu.Lock()
	defer b.mu.Unlock()
	data := map[string]string{}
	for cause := range b.causes {
		data[brakeCauses[cause]] = "too many were due at once; see kubectl prism actions"
	}
	return data
}
