package place

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// Input is what the stage takes.
type Input struct {
	Settings karmada.Settings
	Subject  store.Subject
	// Current is the real binding and Desired the one to place. Either may be nil.
	Current, Desired *model.Binding
	// Claimed is set if a policy holds the object.
	Claimed bool
	// Everywhere is set if the object reaches every cluster, whatever its placement.
	Everywhere bool
}

// Schedule is where an object goes, apart from its parents' clusters.
type Schedule struct {
	Clusters model.Shares
	// Strategy says in a line how the scheduler goes about it.
	Strategy string
	// Effects say how an object that has no binding reaches clusters all the same.
	Effects []string
	// Predicted is set if the binding does not have these clusters yet.
	Predicted bool
	Rejected  []prism.RejectedClusters
	// Failed is set if no clusters satisfy the placement, and Waiting if the
	// scheduler does not act. Suspended says that it was told not to.
	Failed, Waiting, Suspended bool
	Writes                     []plan.Write
	Findings                   finding.List
}

// Place returns the real schedule where that stands, and otherwise a prediction.
func Place(r *store.Reader, in Input) Schedule {
	if in.Desired == nil {
		return Schedule{Effects: withoutBinding(in)}
	}
	s := Schedule{Clusters: in.Desired.Spec.Clusters}
	if in.Desired.Spec.Placement == nil {
		return s
	}
	s.Strategy = strategyOf(&in.Desired.Spec)
	placement := Plan(r, in.Settings, in.Current, in.Desired)
	if !in.Everywhere {
		s.Rejected = placement.Rejected
	}
	s.Writes = retry(r, in, placement.Rejected)
	switch {
	// The scheduler takes no interest in a binding that nobody manages.
	case !in.Claimed && !in.Current.ManagedByOther() && placement.Predicted:
		return s
	case placement.Failure != "":
		s.Failed, s.Findings = true, finding.List{unschedulable(r, in, placement)}
		return s
	case placement.Waiting != "":
		s.Waiting, s.Suspended = true, in.Desired.Spec.SchedulingSuspended()
		s.Findings = finding.List{finding.SchedulingWaits.On(in.Subject.Meta()).Says(
			"{object} waits to be scheduled: %s.", strings.TrimSuffix(placement.Waiting, "."))}
		if len(s.Clusters) > 0 {
			return s
		}
	case !placement.Predicted:
		s.Findings = append(fallbackFindings(r, in), notReturned(r, in, placement.Rejected)...)
	}
	s.Clusters, s.Predicted = placement.Clusters, placement.Predicted
	if !s.Waiting {
		s.Findings = append(s.Findings, unmetSpread(r, in, s.Clusters)...)
	}
	return s
}

func withoutBinding(in Input) []string {
	const synced = "Karmada's namespace controller creates it in every member"
	switch {
	case !in.Everywhere:
		return nil
	case len(in.Subject.Works) == 0 &&
		in.Settings.Assumed.HasAny(karmada.ControllersFlag, karmada.SkippedNamespacesFlag):
		return []string{synced + ", unless a flag that Prism was not given keeps it from that."}
	}
	return []string{synced + "."}
}

func unschedulable(r *store.Reader, in Input, placement Placement) prism.Finding {
	if placement.Quota != nil {
		return overQuota(in.Subject.Meta(), placement)
	}
	facts, cause := finding.Unschedulable.On(in.Subject.Meta()), strings.TrimSuffix(placement.Failure, ".")
	if placement.Refused {
		return facts.Says("The scheduler refuses {object}: %s. Remove that cause, or ask for less; "+
			"an edit of the object has it scheduled again.", cause)
	}
	if fitting := gains(r, in.Settings, in.Desired); len(fitting) > 0 {
		return facts.Says("{object} could not be scheduled: %s. It fits %s now, but the scheduler does not look again "+
			"by itself. A WorkloadRebalancer makes it do so.", cause, words.Some(fitting))
	}
	return facts.Says("{object} cannot be scheduled: %s. %s", cause, remedy(r, in.Settings, in.Desired))
}

// MayLeave returns the clusters that a binding may lose if it becomes next. Where
// free capacity or another scheduler decides, that is all of them.
func MayLeave(r *store.Reader, settings karmada.Settings, current, next *model.Binding) []string {
	if equality.Semantic.DeepEqual(current.Spec.Placement, next.Spec.Placement) {
		return nil
	}
	a := schedule(r, settings, next)
	certain := !a.needsCapacity() && ignored(&next.Spec) == ""
	var leaving []string
	for _, target := range current.Spec.Clusters {
		if !certain || !a.targets.Has(target.Name) {
			leaving = append(leaving, target.Name)
		}
	}
	slices.Sort(leaving)
	return leaving
}
