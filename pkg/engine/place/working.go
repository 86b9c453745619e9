package place

import (
	"cmp"
	"slices"
	"strings"
	"time"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Working is a fresh schedule of a binding, with the figures that the scheduler's core went by.
type Working struct {
	// Clusters are where it would go. On a Failure, there are none.
	Clusters model.Shares
	Failure  string
	// Terms are the clusterAffinities terms that were tried.
	Terms []prism.ScheduleTerm
	// ByCapacity is set if the outcome rests on the clusters' free room.
	ByCapacity bool

	outcome   *attempt
	divisions map[string]*division
}

// Afresh schedules a binding, which must have a placement, as a WorkloadRebalancer would have it scheduled.
func Afresh(r *store.Reader, settings karmada.Settings, b *model.Binding) *Working {
	a := schedule(r, settings, Triggered(b, LatestTime(b).Add(time.Second)))
	w := &Working{outcome: a}
	tried := append(slices.Clone(a.failed), a)
	slices.SortFunc(tried, func(x, y *attempt) int { return cmp.Compare(x.term(), y.term()) })
	for _, try := range tried {
		w.ByCapacity = w.ByCapacity || try.needsCapacity()
		if name := try.status.SchedulerObservedAffinityName; len(b.Spec.Placement.ClusterAffinities) > 0 {
			w.Terms = append(w.Terms, prism.ScheduleTerm{Name: name, Failure: try.failure()})
		}
	}
	if w.Failure = a.failure(); w.Failure == "" {
		w.Clusters, w.divisions = a.targets, a.divisions()
	}
	return w
}

// Triggered returns a copy of a binding that is asked at some time to be scheduled afresh.
func Triggered(b *model.Binding, at time.Time) *model.Binding {
	asked := *b
	asked.Spec.RescheduleTriggeredAt = new(metav1.NewTime(at))
	// A simulated schedule has no time, and the scheduler would take that for none.
	asked.Status.LastScheduledTime = cmp.Or(b.Status.LastScheduledTime, new(metav1.Unix(0, 0)))
	return &asked
}

// LatestTime returns when a binding was last scheduled or asked to be.
func LatestTime(b *model.Binding) time.Time {
	latest := time.Unix(0, 0)
	for _, t := range []*metav1.Time{b.Spec.RescheduleTriggeredAt, b.Status.LastScheduledTime} {
		if t != nil && t.After(latest) {
			latest = t.Time
		}
	}
	return latest
}

func (a *attempt) failure() string {
	if a.err == nil {
		return ""
	}
	return strings.TrimSuffix(a.err.Error(), ".")
}

// Assignment returns what a schedule for a spec gives a cluster, or nil.
func Assignment(spec *workv1alpha2.ResourceBindingSpec, shares model.Shares, cluster string) *prism.Assignment {
	switch {
	case !shares.Has(cluster):
		return nil
	case assignsReplicas(spec):
		return &prism.Assignment{Replicas: new(shares.Replicas(cluster))}
	}
	return &prism.Assignment{}
}

// In returns the working for one cluster. Its verdict and message are those of the fresh schedule.
func (w *Working) In(c *model.Cluster, withRoom bool) prism.ClusterSchedule {
	a := w.attemptWith(c)
	row := prism.ClusterSchedule{Name: c.Name, Fresh: Assignment(a.spec, w.Clusters, c.Name)}
	v, fits := a.filter(c.Object)
	if !fits {
		row.Verdict, row.Message = v.reason, v.message
		return row
	}
	for _, scored := range a.scores {
		if scored.Cluster.Name == c.Name {
			row.Score = new(scored.Score)
		}
	}
	if withRoom && (a.spec.Replicas > 0 || len(a.spec.Components) > 0) {
		if room, limit := a.room(c.Object, a.forCore()); !model.AssumesRoom(c.Object, limit) {
			row.Room, row.LimitedBy = &room, string(limit)
		}
		if c.Object.Status.ResourceSummary == nil {
			row.LimitedBy = "unreported"
		}
		row.Components = a.componentFits(c.Object)
	}
	if d := w.divisions[c.Name]; d != nil && a == w.outcome {
		row.Weight, row.ExactShare = new(d.weights[c.Name]), d.exactShare(c.Name)
	}
	v = w.verdictOn(a, c)
	row.Verdict, row.Message = v.reason, v.message
	return row
}

// attemptWith returns the one that tells most of a cluster: the outcome, unless only a term that failed selects it.
func (w *Working) attemptWith(c *model.Cluster) *attempt {
	for _, a := range slices.Concat([]*attempt{w.outcome}, w.outcome.failed) {
		if a.affinitySelects(c.Object) {
			return a
		}
	}
	return w.outcome
}

// verdictOn is for a cluster that passes the filters.
func (w *Working) verdictOn(a *attempt, c *model.Cluster) verdict {
	d, chosen := w.divisions[c.Name], w.Clusters.Has(c.Name)
	selected := slices.ContainsFunc(a.selected, func(d detail) bool { return d.Name == c.Name })
	switch {
	case a.err != nil:
		return a.unchosen(c)
	case !selected:
		return verdict{ReasonSpreadConstraint, spreadOut.message + " It takes those with the highest score, and then the most room."}
	case d != nil && d.replicas > 0 && d.weights[c.Name] > 0:
		return a.verdictOnShare(c, d)
	case chosen && a.spreads():
		return verdict{prism.ScheduledHere, "It is picked for the spreadConstraints, by its score and then by its room."}
	case chosen:
		return verdict{prism.ScheduledHere, "It passes every filter, and each cluster that does gets the whole object."}
	case a.spec.Replicas == 0:
		return a.noShare(c)
	case d != nil && d.replicas > 0 && weighsStatically(a.spec.Placement):
		return verdict{ReasonWeight, "The cluster has no weight in staticWeightList."}
	case a.onlyOverflowsTo(c) && (d == nil || d.replicas == 0):
		return a.noShare(c)
	case d != nil:
		return verdict{ReasonResources, "The cluster has no room for a replica."}
	}
	return verdict{ReasonResources, "Clusters with more room take all the replicas, as Aggregated uses the fewest."}
}

func (a *attempt) verdictOnShare(c *model.Cluster, d *division) verdict {
	v := verdict{prism.ScheduledHere, d.rounding(c.Name, a.targets)}
	if !a.targets.Has(c.Name) {
		v.reason = ReasonWeight
	}
	if preference := a.spec.Placement.ReplicaScheduling.WeightPreference; d.equal && preference != nil &&
		len(preference.StaticWeightList) > 0 {
		v.message = "No cluster that fits is in staticWeightList, so all count alike. " + v.message
	}
	return v
}

// Term returns the clusterAffinities term that the schedule uses, if any.
func (w *Working) Term() string {
	if w.Failure != "" {
		return ""
	}
	return w.outcome.status.SchedulerObservedAffinityName
}
