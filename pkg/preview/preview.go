// Package preview answers "what would this change do?". It plays Karmada and
// Prism on a copy of the control plane until that settles, makes the change,
// lets it settle again, and compares the two.
package preview

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/reveal"
	"github.com/karmada-prism/prism/pkg/views"
)

// Options say for whom, and on what server, a preview is made.
type Options struct {
	// Interpreter replaces that of the views' engine, if set.
	Interpreter engine.Interpreter
	May         reveal.Access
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

// Run returns the settled effect of a change on v, which it leaves as it is.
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
	s := newSimulation(after)
	if err := s.settle(ctx); err != nil {
		return status, err
	}
	q, err := newRequest(after, spec, o.May)
	if err != nil {
		return status, err
	}
	before := after.Fork(&e)
	s.forgetEvents()
	s.update(func() { s.apply(q) })
	if err := s.settle(ctx); err != nil {
		return status, err
	}
	c := comparison{
		before:    reveal.Viewer{Views: before, May: o.May},
		after:     reveal.Viewer{Views: after, May: o.May, Supplied: q.supplied},
		preserved: s.preserved,
	}
	if status, err = c.answer(ctx, s.evaluated, q.visible, o.Limits); err != nil {
		return status, err
	}
	status.Summary.Mode = cmp.Or(e.Mode.Name, prism.ModeObserve)
	status.Warnings = append(q.warningLines(), status.Warnings...)
	return status, nil
}
