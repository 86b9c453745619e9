package preview

import (
	"context"
	"errors"
	"maps"
	"slices"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/state"
	"github.com/karmada-prism/prism/pkg/views"
)

// maxRounds is far above the longest chain of writes, from a claim to the Work
// of a dependency's dependency.
const maxRounds = 100

// errRestless is returned when writes keep undoing each other.
var errRestless = errors.New("the control plane does not settle")

// Settle runs Karmada, and Prism as far as its mode allows, until v's own store
// no longer changes. v must not be running. Prism leaves out the skipped types of write.
func Settle(ctx context.Context, v *views.Views, skipped ...string) error {
	s := newSimulation(v)
	s.skipped = skipped
	defer s.stop()
	return s.settle(ctx)
}

// simulation plays every controller on one store. The engine plans the writes;
// the simulation adds the events that make Karmada carry them out.
type simulation struct {
	views   *views.Views
	mode    plan.Mode
	gates   karmada.Gates
	skipped []string
	// store and reader are set only during an update.
	store  *state.Store
	reader *state.Reader
	// version is the last resource version given out.
	version uint64

	// due holds the results that have writes, and evaluated those that were
	// evaluated since the change.
	due       map[state.Key]*engine.Result
	evaluated map[state.Key]*engine.Result
	// rendering holds the templates for which the binding controller got an event.
	rendering map[state.Key]bool
	// edited holds the propagation policies for which the detector got an event.
	edited map[state.Key]bool
	// unscheduled is the scheduler's queue, and terminating what awaits finalizers.
	unscheduled, terminating map[state.Key]bool
	// preserved holds the Works that were deleted without their member's object.
	preserved map[state.Key]bool
	// wrote is true if the last update changed the store.
	wrote bool
}

func newSimulation(v *views.Views) *simulation {
	s := &simulation{views: v, mode: v.Engine().Mode, gates: v.Engine().Settings.Gates, due: map[state.Key]*engine.Result{},
		unscheduled: map[state.Key]bool{}, terminating: map[state.Key]bool{}}
	s.forgetEvents()
	for _, result := range v.Results() {
		if len(result.Writes) > 0 {
			s.due[result.Key] = result
		}
	}
	v.Subscribe(s.observe)
	s.update(func() {
		for object := range s.store.All() {
			m := object.Metadata()
			s.version = max(s.version, state.Version(m.ResourceVersion))
			if _, isTemplate := object.(*state.Template); m.Terminating && !isTemplate {
				s.terminating[m.Key] = true
			}
			if b, ok := object.(*state.Binding); ok && b.Generation != b.Status.SchedulerObservedGeneration {
				s.enqueue(b)
			}
		}
	})
	return s
}

func (s *simulation) forgetEvents() {
	s.evaluated = map[state.Key]*engine.Result{}
	s.rendering, s.edited, s.preserved = map[state.Key]bool{}, map[state.Key]bool{}, map[state.Key]bool{}
}

// stop frees what the subscription would keep for as long as the views live.
func (s *simulation) stop() { *s = simulation{} }

func (s *simulation) observe(change views.Change) {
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
func (s *simulation) update(change func()) bool {
	s.wrote = false
	s.views.Update(func(store *state.Store) {
		s.store, s.reader = store, store.Reader()
		change()
		s.store, s.reader = nil, nil
	})
	s.views.Flush()
	return s.wrote
}

func (s *simulation) settle(ctx context.Context) (err error) {
	for range maxRounds {
		if err := ctx.Err(); err != nil {
			return err
		}
		wrote := s.update(func() { err = s.round(ctx) })
		if err != nil {
			return err
		}
		// Finalizers go last, so that controllers get to act on what is terminating.
		if !wrote && !s.update(s.finalize) {
			return ctx.Err()
		}
	}
	return errRestless
}

func (s *simulation) round(ctx context.Context) error {
	writers := map[state.Key]state.Key{}
	for _, subject := range sorted(s.due) {
		if err := s.carryOut(s.due[subject], writers); err != nil {
			return err
		}
	}
	s.schedule(ctx)
	return nil
}

// carryOut makes a result's writes. writers says for whom each object was
// already written in this round.
func (s *simulation) carryOut(result *engine.Result, writers map[state.Key]state.Key) (err error) {
	var skipped []state.Key
	for i := range result.Writes {
		w := &result.Writes[i]
		target := w.Target().Key
		if !s.makes(w, result.Key) {
			skipped = append(skipped, target)
			continue
		}
		if writer, taken := writers[target]; taken && writer != result.Key {
			return nil // A conflict: the write is planned again from what the other left.
		}
		if w.Old != nil && w.New != nil && slices.Contains(skipped, target) {
			if w, err = s.rebased(*w); err != nil {
				return err
			}
		}
		writers[target] = result.Key
		if err := s.write(w); err != nil {
			return err
		}
	}
	return nil
}

// makes reports whether Karmada or Prism makes a write.
func (s *simulation) makes(w *plan.Write, subject state.Key) bool {
	if s.mode.Allows(w, subject) && !slices.Contains(s.skipped, w.Type) {
		return true
	}
	switch w.Type {
	case plan.CreateWork, plan.UpdateWork, plan.DeleteWork:
		return !s.mode.Full() && s.rendering[subject] && w.Job != prism.JobOrphans
	case plan.ReleaseClaim:
		if claim := w.Target().Claim(); claim != nil && s.edited[state.PolicyKey(claim.Policy)] {
			return true
		}
	}
	return w.Stock()
}

func sorted[V any](set map[state.Key]V) []state.Key {
	return slices.SortedFunc(maps.Keys(set), state.Key.Compare)
}
