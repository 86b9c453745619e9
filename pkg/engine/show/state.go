package show

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/works"
	"github.com/karmada-prism/prism/pkg/model"
)

// States lists the states, the one that takes precedence first.
var States = []prism.State{
	prism.StateUnknown, prism.StateControlPlane, prism.StateOrphaned, prism.StateSkipped, prism.StateStale, prism.StateUnmatched,
	prism.StateBlocked, prism.StateFailed, prism.StateSuspended, prism.StateDrifted, prism.StatePending, prism.StatePropagated,
}

var outcomeStates = map[bind.Outcome]prism.State{
	bind.Waits: prism.StatePending, bind.Blocked: prism.StateBlocked, bind.Unmatched: prism.StateUnmatched,
	bind.LeftOver: prism.StateStale, bind.Skipped: prism.StateSkipped, bind.Unknown: prism.StateUnknown,
}

// standing sums up the stages' facts.
type standing struct {
	state prism.State
	// rendered is true if the Works are for sure as they should be.
	rendered bool
}

// atLeast moves to a state, unless one that takes precedence applies.
func (s standing) atLeast(next prism.State) standing {
	if slices.Index(States, next) < slices.Index(States, s.state) {
		s.state = next
	}
	return s
}

// unrendered is atLeast for a fact that keeps the Works from being as they should.
func (s standing) unrendered(next prism.State) standing {
	s.rendered = false
	return s.atLeast(next)
}

func standingOf(in Input) standing {
	s := standing{state: prism.StatePropagated, rendered: true}
	if next, found := outcomeStates[in.Decision.Outcome]; found {
		s = s.unrendered(next)
	}
	if in.Unknown || in.Listing.Unknown {
		s = s.unrendered(prism.StateUnknown)
	}
	if in.Cleanup.Orphaned {
		s = s.unrendered(prism.StateOrphaned)
	}
	if in.Schedule.Failed || in.Refused {
		s = s.unrendered(prism.StateFailed)
	}
	if in.Schedule.Suspended {
		s = s.atLeast(prism.StateSuspended)
	}
	if in.Decision.Changing || in.Schedule.Waiting || in.Schedule.Predicted {
		s = s.unrendered(prism.StatePending)
	}
	if b := in.Decision.ToRender(); b != nil {
		for _, c := range in.Copies {
			s = s.with(c, b)
		}
	}
	return s
}

func (s standing) with(c works.Copy, b *model.Binding) standing {
	if c.Variant == nil {
		// A Work that is evicted, or is another binding's, may go without holding anything up.
		leaving := c.State == prism.WorkRemoving && c.Work.BindingID() == b.ID() && !works.Evicting(b, c.Cluster)
		if leaving {
			return s.unrendered(prism.StatePending)
		}
		return s
	}
	if b.Suspends(c.Cluster) {
		s = s.atLeast(prism.StateSuspended)
	}
	switch c.State {
	case prism.WorkUnknown:
		return s.unrendered(prism.StateUnknown)
	case prism.WorkRenderFailed:
		return s.unrendered(prism.StateFailed)
	case prism.WorkDrifted:
		return s.unrendered(prism.StateDrifted)
	case prism.WorkMissing, prism.WorkOutdated, prism.WorkRemoving:
		return s.unrendered(prism.StatePending)
	case prism.WorkHeld:
		return s.unrendered(prism.StatePropagated)
	}
	return s
}

func (s standing) conditions(source *model.Meta, copies []works.Copy, clusters []prism.TargetCluster) []metav1.Condition {
	both := func(status metav1.ConditionStatus) []metav1.Condition {
		return []metav1.Condition{
			condition(source, prism.ConditionRendered, status, string(s.state)),
			condition(source, prism.ConditionApplied, status, string(s.state)),
		}
	}
	switch {
	case s.state == prism.StateUnknown:
		return both(metav1.ConditionUnknown)
	case !s.rendered:
		return both(metav1.ConditionFalse)
	}
	applied := condition(source, prism.ConditionApplied, metav1.ConditionTrue, "MembersApplied")
	for i, c := range clusters {
		switch {
		case copies[i].Variant == nil && !copies[i].Unbound():
		case c.Work == prism.WorkApplied || applied.Status == metav1.ConditionFalse:
		case c.UnconfirmedHealth != "" && c.Health != prism.HealthProgressing:
			applied.Status, applied.Reason = metav1.ConditionUnknown, string(prism.GapNoEvidence)
			applied.Message = "no record shows that " + c.Name + " took this manifest"
		case c.Work != prism.WorkUnknown:
			applied.Status, applied.Reason, applied.Message = metav1.ConditionFalse, "Work"+string(c.Work), "not applied in "+c.Name
		case applied.Status == metav1.ConditionTrue:
			applied.Status, applied.Reason, applied.Message = metav1.ConditionUnknown, "ClusterNotReady", c.Name+" is not ready"
		}
	}
	return []metav1.Condition{condition(source, prism.ConditionRendered, metav1.ConditionTrue, "WorksMatch"), applied}
}

// condition dates from its source's creation, as the engine has no clock.
func condition(source *model.Meta, conditionType string, status metav1.ConditionStatus, reason string) metav1.Condition {
	return metav1.Condition{
		Type: conditionType, Status: status, Reason: reason,
		ObservedGeneration: source.Generation, LastTransitionTime: source.Created,
	}
}
