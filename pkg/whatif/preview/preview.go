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

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
)

// Options say for whom, and on what server, a preview is made.
type Options struct {
	// Interpreter replaces that of the views' engine, if set.
	Interpreter engine.Interpreter
	// Scripts, if set, lets a change have customizations, and returns the interpreter that runs them.
	Scripts func([]*configv1alpha1.ResourceInterpreterCustomization) engine.Interpreter
	May     redact.Access
	// Fetch returns whole the templates whose bodies the store lacks. It is needed only if there are any.
	Fetch Fetcher
	// OnControlPlane is set if v is all of a control plane, and not only what some files describe.
	OnControlPlane bool
	// BrakeLimit is how many removals would go ahead before the brake. It is nil where no brake is played.
	BrakeLimit *int
	// LossesOnly narrows the answer to what leaves a cluster, loses data or breaks a rule. It renders next to nothing.
	LossesOnly bool
	// WithoutManifests leaves those out of the answer.
	WithoutManifests bool
	// Limits left at zero are those of DefaultLimits.
	Limits Limits
}

// Limits bound the size of one preview. Its context bounds the time.
type Limits struct {
	// RequestObjects and RequestBytes bound the change.
	RequestObjects, RequestBytes int
	// AnswerObjects and AnswerBytes bound the list of affected objects.
	AnswerObjects, AnswerBytes int
	// WorkBytes bounds the content that is fetched and rendered on the way.
	WorkBytes int
}

// DefaultLimits are the server's.
var DefaultLimits = Limits{RequestObjects: 5000, RequestBytes: 3 << 20, AnswerObjects: 500, AnswerBytes: 16 << 20, WorkBytes: 64 << 20}

func (l Limits) orDefaults() Limits {
	d := DefaultLimits
	return Limits{
		cmp.Or(l.RequestObjects, d.RequestObjects), cmp.Or(l.RequestBytes, d.RequestBytes),
		cmp.Or(l.AnswerObjects, d.AnswerObjects), cmp.Or(l.AnswerBytes, d.AnswerBytes), cmp.Or(l.WorkBytes, d.WorkBytes),
	}
}

func (l Limits) check(spec prism.PropagationPreviewSpec) error {
	for _, risk := range spec.FailOn {
		if !slices.Contains(prism.RiskTypes(), risk) {
			return apierrors.NewBadRequest(fmt.Sprintf("spec.failOn: there is no risk %q", risk))
		}
	}
	if count := len(spec.Apply) + len(spec.Replace) + len(spec.Delete); count > l.RequestObjects {
		return apierrors.NewRequestEntityTooLargeError(fmt.Sprintf("the change has %d objects, and a preview takes at most %d", count, l.RequestObjects))
	}
	size := 0
	for _, raw := range slices.Concat(spec.Apply, spec.Replace) {
		size += len(raw.Raw)
	}
	if size > l.RequestBytes {
		return apierrors.NewRequestEntityTooLargeError(fmt.Sprintf(
			"a preview takes at most %.3g MiB, and the change has more; split it", float64(l.RequestBytes)/(1<<20)))
	}
	return nil
}

// Run returns the final effect of a change on v, which it leaves as it is.
// Errors are API errors.
func Run(ctx context.Context, v *memo.Views, spec prism.PropagationPreviewSpec, o Options) (prism.PropagationPreviewStatus, error) {
	o.Limits = o.Limits.orDefaults()
	spec, text, err := WithoutSource(spec)
	if err == nil {
		err = o.Limits.check(spec)
	}
	if err != nil {
		return prism.PropagationPreviewStatus{}, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	status, err := run(ctx, newRequest(ctx, o, &budget{limit: o.Limits.WorkBytes, stop: stop}), v, spec)
	if err != nil {
		err = cmp.Or(context.Cause(ctx), err)
	}
	return status, AsAPIError(text.locate(err))
}

// AsAPIError words the error of a simulation for a caller of the API.
func AsAPIError(err error) error {
	switch {
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return apierrors.NewTimeoutError("the preview was cancelled or took too long; try a smaller change", 0)
	case err != nil && !errors.As(err, new(*apierrors.StatusError)) && !errors.As(err, new(*UnreadError)):
		return apierrors.NewInternalError(err)
	}
	return err
}

func run(ctx context.Context, q *request, v *memo.Views, spec prism.PropagationPreviewSpec) (status prism.PropagationPreviewStatus, err error) {
	e := *v.Engine()
	e.Interpreter, e.Renders, e.Substitute = cmp.Or(q.Interpreter, e.Interpreter), q.renders, q.substitute
	before := controllers.Fork(v, e)
	q.budget.watch(before.Views())
	q.withholdQuotas(before.Views())
	wasUnsettled, err := before.Converge(ctx)
	if err != nil {
		return status, err
	}
	if err := q.read(before.Views(), spec); err != nil {
		return status, err
	}

	e.Interpreter = cmp.Or(q.newInterpreter, e.Interpreter)
	after := controllers.Fork(before.Views(), e)
	q.budget.watch(after.Views())
	q.noteEvictions(after.Apply(controllers.Change{Kinds: slices.Collect(maps.Values(q.kinds)), Apply: q.apply, Delete: q.delete}))
	after.Views().Configure(e.Settings, q.mode)
	after.Prompt(q.reinterpreted)
	unsettled, err := q.converge(after)
	if err == nil {
		err = cmp.Or(unreadIn(v, after.Evaluated()), q.forgetWithheld(before, after))
	}
	if err != nil {
		return status, err
	}

	c := q.compare(before.Views(), after.Views())
	c.evaluated, c.preserved = maps.Clone(after.Evaluated()), after.Preserved()
	effects, err := c.effects(ctx, wasUnsettled, unsettled)
	if err != nil {
		return status, err
	}
	q.noteLimits(effects)
	c.noteQuotas(v, effects)
	q.noteControlPlane()
	q.noteUnseen(before.Views(), after.Views())
	q.noteBrake(after.Guarded())
	if status, err = c.answer(ctx, effects); err != nil {
		return status, err
	}
	status.Summary.Mode = cmp.Or(q.mode.Name, prism.ModeObserve)
	status.Warnings = append(q.warningLines(), status.Warnings...)
	status.Inputs, status.Assumptions = q.inputs, q.assumptions(effects)
	verdict.OnPreview(&status, spec.FailOn, q.gaps...)
	return status, nil
}

func sorted[V any](set map[model.Key]V) []model.Key {
	return slices.SortedFunc(maps.Keys(set), model.Key.Compare)
}
