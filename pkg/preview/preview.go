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
	// Unknown, if set, returns the objects whose results in v cannot be trusted.
	// Each is left out, with the warning that it maps to.
	Unknown func(v *views.Views) map[state.Key]string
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
	if count := len(spec.Apply) + len(spec.Delete); count > l.RequestObjects {
		return apierrors.NewRequestEntityTooLargeError(fmt.Sprintf("the change has %d objects, and a preview takes at most %d", count, l.RequestObjects))
	}
	size := 0
	for _, raw := range spec.Apply {
		size += len(raw.Raw)
	}
	if size > l.RequestBytes {
		return apierrors.NewRequestEntityTooLargeError(fmt.Sprintf("the change has %d bytes, and a preview takes at most %d", size, l.RequestBytes))
	}
	return nil
}

// Run returns the final effect of a change on v, which it leaves as it is.
// Errors are API errors.
func Run(ctx context.Context, v *views.Views, spec prism.PropagationPreviewSpec, o Options) (status prism.PropagationPreviewStatus, err error) {
	o.Limits = o.Limits.orDefaults()
	if err := o.Limits.check(spec); err != nil {
		return status, err
	}
	status, err = run(ctx, v, spec, o)
	var refusal *apierrors.StatusError
	switch {
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		err = apierrors.NewTimeoutError("the preview was cancelled or took too long; try a smaller change", 0)
	case err != nil && !errors.As(err, &refusal):
		err = apierrors.NewInternalError(err)
	}
	return status, err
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
	q, err := newRequest(after, spec, o.May)
	if err != nil {
		return status, err
	}
	before := after.Fork(&e)
	change := simulate.Change{Kinds: slices.Collect(maps.Values(q.kinds)), Apply: q.apply, Delete: q.delete}
	for _, cluster := range s.Apply(change) {
		q.warn(cluster, "Evictions are shown as finished, and assume --enable-no-execute-taint-eviction")
	}
	unconverged, err := s.Converge(ctx)
	if err != nil {
		return status, err
	}
	evaluated := s.Evaluated()
	unknown := o.unknownIn(before, after, unconverged)
	for _, key := range sorted(unknown) {
		_, affected := evaluated[key]
		if affected && q.visible(key) {
			q.warn(key, unknown[key])
		}
		delete(evaluated, key)
	}
	c := comparison{
		before:    viewedState{before, redact.Viewer{May: o.May}},
		after:     viewedState{after, redact.Viewer{May: o.May, Supplied: q.supplied}},
		preserved: s.Preserved(),
	}
	if status, err = c.answer(ctx, evaluated, q.visible, o.Limits); err != nil {
		return status, err
	}
	status.Summary.Mode = cmp.Or(e.Mode.Name, prism.ModeObserve)
	status.Warnings = append(q.warningLines(), status.Warnings...)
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
