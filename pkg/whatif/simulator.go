// Package whatif is the one way to a simulation: for previews, drills, plans and the admission webhook, on a
// server, without one and on files.
package whatif

import (
	"context"
	"errors"
	"fmt"
	"time"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/whatif/drill"
	"github.com/karmada-prism/prism/pkg/whatif/plans"
	"github.com/karmada-prism/prism/pkg/whatif/preview"
)

// Source is a control plane, or files, as a simulation needs it. Only Views must be set.
type Source struct {
	Views *memo.Views
	// Interpreter returns one that waits for its answers until ctx ends.
	Interpreter func(ctx context.Context) engine.Interpreter
	// Scripts, Fetch and OnControlPlane are those of preview.Options.
	Scripts        func([]*configv1alpha1.ResourceInterpreterCustomization) engine.Interpreter
	Fetch          preview.Fetcher
	OnControlPlane bool
	// BrakeRoom returns how many removals would go ahead before the brake.
	BrakeRoom func() int
	// Gaps returns those that bear on every answer.
	Gaps func() []prism.Gap
}

// Limits bound what simulations can cost.
type Limits struct {
	// Concurrent is how many run at once. Review and Losses each have as many again, so that nothing slow holds up a write.
	Concurrent int
	Timeout    time.Duration
	preview.Limits
}

// Caller is who asks. The zero value may get everything.
type Caller struct {
	Name string
	May  redact.Access
}

// Simulator answers questions about one source.
type Simulator struct {
	source                   Source
	limits                   Limits
	asked, reviewed, counted *slots
}

// New returns a simulator with all its slots free.
func New(source Source, limits Limits) *Simulator {
	n := limits.Concurrent
	return &Simulator{source: source, limits: limits, asked: newSlots(n), reviewed: newSlots(n), counted: newSlots(n)}
}

// Preview says what a change would do.
func (s *Simulator) Preview(
	ctx context.Context, caller Caller, spec prism.PropagationPreviewSpec,
) (prism.PropagationPreviewStatus, error) {
	return s.preview(ctx, s.asked, caller, spec, preview.Options{May: caller.May})
}

// Review is Preview for the webhook, with risks and findings but no manifests.
func (s *Simulator) Review(
	ctx context.Context, caller Caller, spec prism.PropagationPreviewSpec,
) (prism.PropagationPreviewStatus, error) {
	return s.preview(ctx, s.reviewed, caller, spec, preview.Options{May: caller.May, WithoutManifests: true})
}

// Losses is Review for what leaves a cluster or loses data, of all objects whoever may get them. It is far quicker.
func (s *Simulator) Losses(
	ctx context.Context, caller Caller, spec prism.PropagationPreviewSpec,
) (prism.PropagationPreviewStatus, error) {
	return s.preview(ctx, s.counted, caller, spec, preview.Options{LossesOnly: true, WithoutManifests: true})
}

// reviewedObjects bounds those that warnings are chosen from. Counts are exact all the same.
const reviewedObjects = 50

func (s *Simulator) preview(
	ctx context.Context, among *slots, caller Caller, spec prism.PropagationPreviewSpec, o preview.Options,
) (status prism.PropagationPreviewStatus, err error) {
	o.Scripts, o.Fetch, o.OnControlPlane = s.source.Scripts, s.source.Fetch, s.source.OnControlPlane
	o.Limits = s.limits.Limits
	if o.WithoutManifests {
		o.Limits.AnswerObjects = reviewedObjects
	}
	err = s.inSlot(ctx, among, caller, func(ctx context.Context) error {
		o.Interpreter = s.interpreter(ctx)
		if s.source.BrakeRoom != nil {
			o.BrakeLimit = new(s.source.BrakeRoom())
		}
		status, err = preview.Run(ctx, s.source.Views, spec, o)
		verdict.OnPreview(&status, spec.FailOn, s.gaps()...)
		return err
	})
	return status, err
}

// Drill says what the loss of clusters would do.
func (s *Simulator) Drill(ctx context.Context, caller Caller, spec prism.DrillSpec) (status prism.DrillStatus, err error) {
	err = s.inSlot(ctx, s.asked, caller, func(ctx context.Context) error {
		status, err = drill.Run(ctx, s.source.Views, spec, s.interpreter(ctx))
		return preview.AsAPIError(err)
	})
	verdict.OnDrill(&status, false, s.gaps()...)
	return status, err
}

// Plan says how to drain a cluster or to rebalance objects, and what that would move.
func (s *Simulator) Plan(ctx context.Context, caller Caller, spec prism.PlacementPlanSpec) (status prism.PlacementPlanStatus, err error) {
	if err := plans.Allowed(spec, caller.May); err != nil {
		return status, err
	}
	err = s.inSlot(ctx, s.asked, caller, func(ctx context.Context) error {
		status, err = plans.Run(ctx, s.source.Views, spec, s.interpreter(ctx), s.gaps())
		return preview.AsAPIError(err)
	})
	return status, err
}

func (s *Simulator) interpreter(ctx context.Context) engine.Interpreter {
	if s.source.Interpreter == nil {
		return nil
	}
	return s.source.Interpreter(ctx)
}

func (s *Simulator) gaps() []prism.Gap {
	if s.source.Gaps == nil {
		return nil
	}
	return s.source.Gaps()
}

// inSlot runs a simulation once it is the caller's turn. Each takes a copy of the state, so only a few run at once.
func (s *Simulator) inSlot(ctx context.Context, among *slots, caller Caller, simulate func(context.Context) error) error {
	timeout := s.limits.Timeout
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	waiting, stop := context.WithTimeout(ctx, timeout/3) // Any later, too little time would be left.
	defer stop()
	release, err := among.take(waiting, caller.Name)
	if err != nil {
		return apierrors.NewTooManyRequests("too many previews are running: try again shortly", 1)
	}
	defer release()
	err = simulate(ctx)
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return apierrors.NewTimeoutError(fmt.Sprintf("the answer took longer than %s: try a smaller change", timeout), 0)
	}
	return err
}
