// Package preview answers "what would this change do?". It simulates a copy of
// the control plane until that converges, makes the change, lets it converge
// again, and compares the two.
package preview

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/simulate"
	"github.com/karmada-prism/prism/pkg/state"
	"github.com/karmada-prism/prism/pkg/views"
)

// Options say for whom, and on what server, a preview is made.
type Options struct {
	// Interpreter replaces that of the views' engine, if set.
	Interpreter engine.Interpreter
	May         redact.Access
	// Fetch returns whole the templates whose bodies the store lacks. It is needed only if there are any.
	Fetch Fetcher
	// Unknown, if set, returns the objects whose results in v cannot be trusted.
	// Each is left out, with the warning that it maps to.
	Unknown func(v *views.Views) map[state.Key]string
	// Live is set if v is all of a control plane, and not only what some files describe.
	Live bool
	// BrakeLimit is how many removals would go ahead before the brake. It is nil where no brake is played.
	BrakeLimit *int
	// Limits left at zero are those of DefaultLimits.
	Limits Limits
}

// Limits bound the size of one preview. Its context bounds the time.
type Limits struct {
	// RequestObjects and RequestBytes bound the change.
	RequestObjects, RequestBytes int
	// AnswerObjects and AnswerBytes bound the list of affected objects.
	AnswerObjects, AnswerBytes int
}

// DefaultLimits are the server's.
var DefaultLimits = Limits{RequestObjects: 5000, RequestBytes: 3 << 20, AnswerObjects: 500, AnswerBytes: 16 << 20}

func (l Limits) orDefaults() Limits {
	d := DefaultLimits
	return Limits{
		cmp.Or(l.RequestObjects, d.RequestObjects), cmp.Or(l.RequestBytes, d.RequestBytes),
		cmp.Or(l.AnswerObjects, d.AnswerObjects), cmp.Or(l.AnswerBytes, d.AnswerBytes),
	}
}

func (l Limits) check(spec prism.PropagationPreviewSpec) error {
	if count := len(spec.Apply) + len(spec.Replace) + len(spec.Delete); count > l.RequestObjects {
		return apierrors.NewRequestEntityTooLargeError(fmt.Sprintf("the change has %d objects, and a preview takes at most %d", count, l.RequestObjects))
	}
	size := 0
	for _, raw := range slices.Concat(spec.Apply, spec.Replace) {
		size += len(raw.Raw)
	}
	if size > l.RequestBytes {
		return apierrors.NewRequestEntityTooLargeError(fmt.Sprintf("the change has %d bytes, and a preview takes at most %d", size, l.RequestBytes))
	}
	return nil
}

// Run returns the final effect of a change on v, which it leaves as it is.
// Errors are API errors.
func Run(ctx context.Context, v *views.Views, spec prism.PropagationPreviewSpec, o Options) (prism.PropagationPreviewStatus, error) {
	o.Limits = o.Limits.orDefaults()
	spec, text, err := WithoutSource(spec)
	if err == nil {
		err = o.Limits.check(spec)
	}
	if err != nil {
		return prism.PropagationPreviewStatus{}, err
	}
	status, err := run(ctx, v, spec, o)
	return status, AsAPIError(text.locate(err))
}

// AsAPIError words the error of a simulation for a caller of the API.
func AsAPIError(err error) error {
	switch {
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return apierrors.NewTimeoutError("the preview was cancelled or took too long; try a smaller change", 0)
	case err != nil && !errors.As(err, new(*apierrors.StatusError)):
		return apierrors.NewInternalError(err)
	}
	return err
}

func run(ctx context.Context, v *views.Views, spec prism.PropagationPreviewSpec, o Options) (status prism.PropagationPreviewStatus, err error) {
	e := *v.Engine()
	if o.Interpreter != nil {
		e.Interpreter = o.Interpreter
	}
	after := v.Fork(&e)
	s := simulate.New(after)
	if _, err := s.Converge(ctx); err != nil {
		return status, err
	}
	q, err := newRequest(ctx, after, spec, o)
	if err != nil {
		return status, err
	}
	before := after.Fork(&e)
	change := simulate.Change{Kinds: slices.Collect(maps.Values(q.kinds)), Apply: q.apply, Delete: q.delete}
	q.noteEvictions(s.Apply(change))
	after.Configure(e.Settings, q.mode)
	unconverged, err := o.Fetch.converge(ctx, after, s, q.visible)
	if err != nil {
		return status, err
	}
	evaluated := s.Evaluated()
	q.hideOverridden(before, after, evaluated)
	unknown := o.unknownIn(before, after, unconverged)
	for _, key := range sorted(unknown) {
		_, affected := evaluated[key]
		if affected && q.visible(key) {
			q.leaveOut(key, unknown[key])
		}
		delete(evaluated, key)
	}
	q.noteStalled(evaluated)
	c := comparison{
		before:    viewedState{before, redact.Viewer{May: o.May}},
		after:     viewedState{after, redact.Viewer{May: o.May, Supplied: q.supplied}},
		preserved: s.Preserved(), loads: map[string][]simulate.Load{},
	}
	effects, err := c.effects(ctx, evaluated)
	if err != nil {
		return status, err
	}
	effects = q.visibleOf(effects)
	q.noteLimits(effects)
	q.noteBrake(s.Guarded(), o.BrakeLimit)
	status, err = c.answer(ctx, effects, o.Limits)
	if err != nil {
		return status, err
	}
	status.Summary.Mode = cmp.Or(q.mode.Name, prism.ModeObserve)
	status.Warnings = append(q.warningLines(), status.Warnings...)
	status.Inputs, status.Incomplete, status.Assumptions = q.inputs, q.incomplete, q.assumptions(effects)
	return status, nil
}

// unknownIn returns the objects to leave out of the answer, each with its warning.
func (o Options) unknownIn(before, after *views.Views, unconverged map[state.Key]bool) map[state.Key]string {
	unknown := map[state.Key]string{}
	if o.Unknown != nil {
		maps.Copy(unknown, o.Unknown(before))
		maps.Copy(unknown, o.Unknown(after))
	}
	for key := range unconverged {
		unknown[key] = simulate.UnconvergedCause
	}
	return unknown
}

func sorted[V any](set map[state.Key]V) []state.Key {
	return slices.SortedFunc(maps.Keys(set), state.Key.Compare)
}
