// Package controllers plays a control plane on a store: the API server, the
// scheduler, the garbage collector, and the controllers that make the writes which
// the engine plans. Previews and offline use both run on it.
package controllers

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// maxRounds bounds the rounds that write for one object. It is well above the
// longest chain of writes, from a claim to the Work of a dependency's dependency.
const maxRounds = 30

// Converge is Simulation.Converge for one use. Prism leaves out the skipped types of write.
func Converge(ctx context.Context, v *memo.Views, skipped ...string) (unconverged map[model.Key]bool, err error) {
	s := New(v)
	s.skipped = skipped
	defer s.stop()
	return s.Converge(ctx)
}

// Unsettled is the gap of the objects that Converge returns.
var Unsettled = prism.Gap{
	Reason: prism.GapUnsettled, Message: "The simulated writes for these keep undoing each other.",
	Remedy: "Look for a selector or a script that reads what Karmada writes, and report it if there is none.",
}

// Fork returns the simulation of a copy of v, which e evaluates. It leaves v as it is.
func Fork(v *memo.Views, e engine.Engine) *Simulation { return New(v.Fork(&e)) }

// Views returns those that the simulation changes.
func (s *Simulation) Views() *memo.Views { return s.views }

// Simulation plays every controller on one store. The engine plans the writes;
// the simulation adds the events that make Karmada carry them out.
type Simulation struct {
	// InGrace is set while grace periods have not passed, so that Prism makes no guarded write.
	InGrace bool

	views *memo.Views
	// skipped are the types of write that Prism leaves out.
	skipped []string
	// store and reader are set only during an update.
	store  *store.Store
	reader *store.Reader

	// due holds the results that have writes, and evaluated those that were
	// evaluated since the change.
	due       map[model.Key]*engine.Result
	evaluated map[model.Key]*engine.Result
	// rendering holds the templates for which the binding controller got an event.
	rendering map[model.Key]bool
	// overrides are those that changed. The controller gets an event for all that they select.
	overrides []*model.Policy
	// guarded holds the objects for which Prism made a write that counts towards its brake.
	guarded map[model.Key]bool
	// edited holds the propagation policies for which the detector got an event.
	edited map[model.Key]bool
	// unscheduled is the scheduler's queue, and terminating what awaits finalizers.
	unscheduled, terminating map[model.Key]bool
	// preserved holds the Works that were deleted without their member's object.
	preserved map[model.Key]bool
	// tolerated says, of each eviction, how long its object tolerated the taint: by the kind of binding,
	// as each has a queue of its own.
	tolerated map[string][]time.Duration
	// rounds counts, for each object, the rounds of this Converge that wrote for it.
	rounds map[model.Key]int
	// wrote is true if the last update changed the store.
	wrote bool
}

// New returns a simulation that changes v's own store. v must not be running.
func New(v *memo.Views) *Simulation {
	s := &Simulation{
		views: v, due: map[model.Key]*engine.Result{},
		unscheduled: map[model.Key]bool{}, terminating: map[model.Key]bool{},
	}
	s.forgetEvents()
	for _, result := range v.Due() {
		s.due[result.Key] = result
	}
	v.Subscribe(s.observe)
	s.update(func() {
		for _, object := range s.reader.Terminating() {
			if !isTemplate(object) {
				s.terminating[object.Metadata().Key] = true
			}
		}
		for _, b := range s.reader.Unscheduled() {
			s.enqueue(b)
		}
	})
	return s
}

func (s *Simulation) forgetEvents() {
	s.evaluated, s.guarded, s.overrides = map[model.Key]*engine.Result{}, map[model.Key]bool{}, nil
	s.rendering, s.edited, s.preserved = map[model.Key]bool{}, map[model.Key]bool{}, map[model.Key]bool{}
	s.tolerated = map[string][]time.Duration{}
}

// stop frees what the subscription would keep for as long as the views live.
func (s *Simulation) stop() { *s = Simulation{} }

func (s *Simulation) observe(change memo.Change) {
	if s.views == nil || change.Old == nil && change.New == nil {
		return
	}
	s.evaluated[change.Key] = change.New
	if change.New != nil && len(change.New.Writes) > 0 {
		s.due[change.Key] = change.New
	} else {
		delete(s.due, change.Key)
	}
}

// update changes the store, evaluates what that touched, and reports whether
// anything was written.
func (s *Simulation) update(change func()) bool {
	s.wrote = false
	s.views.Update(func(st *store.Store) {
		s.store, s.reader = st, st.Reader()
		change()
		s.store, s.reader = nil, nil
	})
	s.views.Evaluate()
	return s.wrote
}

// Converge runs Karmada, and Prism as far as its mode allows, until the store no
// longer changes. An object whose writes never end is left as it happens to be, so
// that it spoils no other result. Those objects are returned.
func (s *Simulation) Converge(ctx context.Context) (unconverged map[model.Key]bool, err error) {
	s.rounds = map[model.Key]int{}
	for wrote := true; wrote; {
		wrote = s.update(func() { err = s.round(ctx) })
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		// Finalizers go last, so that controllers get to act on what is terminating.
		if !wrote {
			wrote = s.update(s.finalize)
		}
	}
	unconverged = map[model.Key]bool{}
	for key, rounds := range s.rounds {
		if rounds >= maxRounds {
			unconverged[key] = true
		}
	}
	return unconverged, nil
}

// Evaluated returns the results that were made anew since the last Apply. That
// of an object which is gone is nil.
func (s *Simulation) Evaluated() map[model.Key]*engine.Result { return s.evaluated }

// Preserved says, of each Work deleted since the last Apply, whether its member kept the object.
func (s *Simulation) Preserved() map[model.Key]bool { return s.preserved }

// Guarded counts the objects since the last Apply whose writes count towards the brake.
func (s *Simulation) Guarded() int { return len(s.guarded) }

func (s *Simulation) mode() plan.Mode            { return s.views.Engine().Mode }
func (s *Simulation) settings() karmada.Settings { return s.views.Engine().Settings }

func (s *Simulation) round(ctx context.Context) error {
	writers := map[model.Key]model.Key{}
	for _, subject := range sorted(s.due) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if s.rounds[subject] >= maxRounds {
			continue
		}
		wrote, err := s.carryOut(s.due[subject], writers)
		if err != nil {
			return err
		}
		if wrote {
			s.rounds[subject]++
		}
	}
	// The binding controller hears of a change along with the scheduler, and has less to do. So a
	// Work gets a new setting before its object moves.
	if !s.wrote {
		s.schedule(ctx)
	}
	return nil
}

// carryOut makes a result's writes. writers says for whom each object was
// already written in this round.
func (s *Simulation) carryOut(result *engine.Result, writers map[model.Key]model.Key) (wrote bool, err error) {
	var skipped []model.Key
	for i := range result.Writes {
		w := &result.Writes[i]
		target := w.Target().Key
		if w.Interim && w.Cluster == "" && writers[target] == result.Key {
			continue // It would undo the binding's change.
		}
		if !s.makes(w, result.Key) {
			skipped = append(skipped, target)
			continue
		}
		if writer, taken := writers[target]; taken && writer != result.Key {
			return wrote, nil // A conflict: the write is planned again from what the other left.
		}
		if w.Old != nil && w.New != nil && slices.Contains(skipped, target) {
			w, err = s.rebased(*w)
			if err != nil {
				return wrote, err
			}
		}
		writers[target], wrote = result.Key, true
		if w.Brake == plan.Removal && s.mode().Allows(w, result.Key) {
			s.guarded[result.Key] = true
		}
		s.write(w)
	}
	return wrote, nil
}

// makes reports whether Karmada or Prism makes a write.
func (s *Simulation) makes(w *plan.Write, subject model.Key) bool {
	if s.mode().Allows(w, subject) && !slices.Contains(s.skipped, w.Type) && (!s.InGrace || w.Brake != plan.Removal) {
		return true
	}
	switch w.Type {
	case plan.CreateWork, plan.UpdateWork, plan.DeleteWork:
		return !s.mode().Full() && w.Job != prism.JobOrphans && (s.rendering[subject] || s.overridden(subject))
	case plan.ReleaseClaim:
		if claim := w.Target().Claim(); claim != nil && s.edited[model.PolicyKey(claim.Policy)] {
			return true
		}
	}
	return w.Stock()
}

func sorted[V any](set map[model.Key]V) []model.Key {
	return slices.SortedFunc(maps.Keys(set), model.Key.Compare)
}
