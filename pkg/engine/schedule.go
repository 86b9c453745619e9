package engine

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/place"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
	"github.com/karmada-prism/prism/pkg/engine/works"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/store"
)

// Sight is which sources of a schedule's figures a caller may get.
type Sight struct{ placement, room bool }

// SightOf returns that of a caller.
func SightOf(result *Result, may redact.Access) Sight {
	return Sight{
		placement: result.Desired != nil && may.Allows(result.Desired.Key) || result.Policy != nil && may.Allows(result.Policy.Key),
		room:      may.Allows(result.Key) && may.Allows(model.ClusterKey("")),
	}
}

// Schedule returns the scheduler's working for a result that has a view. It reads the clusters' free
// room, so no result holds it.
func (e *Engine) Schedule(r *store.Reader, result *Result, sees Sight) *prism.Schedule {
	status := &result.View.Status
	s := &prism.Schedule{
		ObjectMeta: metav1.ObjectMeta{Namespace: result.Key.Namespace, Name: result.Key.ViewName()},
		Resource:   result.View.Spec.Resource, Strategy: status.Strategy, Gaps: verdict.OnOutcome(status),
	}
	working := e.working(r, result, s, sees)
	for _, c := range r.Clusters() {
		row := e.standingIn(r, result, c.Name)
		if working != nil {
			row = withWorking(row, working.In(c, sees.room), working.Failure != "")
		}
		s.Clusters = append(s.Clusters, row)
	}
	if working == nil {
		return s
	}
	s.Terms, s.Failure, s.History = working.Terms, working.Failure, history(result, working)
	if slices.ContainsFunc(s.Clusters, func(row prism.ClusterSchedule) bool { return row.Room != nil }) {
		s.Assumptions = append(s.Assumptions, "Room is by each Cluster's own report. Where scheduler estimators run, "+
			"they also check each node, and the scheduler takes the lower answer.")
	}
	unmeasured := func(row prism.ClusterSchedule) bool { return row.Score != nil && row.Room == nil }
	if working.ByCapacity && slices.ContainsFunc(s.Clusters, unmeasured) {
		s.Assumptions = append(s.Assumptions, "A Cluster that states no capacity is taken to have room for anything.")
	}
	return s
}

// working returns nil if there is none, or the caller may not see it. It notes in s what is withheld.
func (e *Engine) working(r *store.Reader, result *Result, s *prism.Schedule, sees Sight) *place.Working {
	b := result.Desired
	if s.Strategy == "" || len(s.Gaps) > 0 {
		return nil
	}
	withhold := func(what, source string) {
		s.Gaps = append(s.Gaps, prism.Gap{
			Reason: prism.GapNotVisible, Message: what + " left out, as you may not get " + source + ".", Remedy: "Ask for that right.",
		})
	}
	if !sees.placement {
		withhold("The figures are", "the object's policy or its binding")
		return nil
	}
	working := place.Afresh(r, e.Settings, b)
	switch {
	case sees.room:
	case working.ByCapacity:
		withhold("The figures, which rest on free room, are", "both the object and the Clusters")
		return nil
	case b.Spec.IsWorkload():
		withhold("Room is", "both the object and the Clusters")
	}
	return working
}

// standingIn says whether a cluster gets an object now, by its view.
func (e *Engine) standingIn(r *store.Reader, result *Result, cluster string) prism.ClusterSchedule {
	status, row := &result.View.Status, prism.ClusterSchedule{Name: cluster}
	says := func(verdict, message string) prism.ClusterSchedule {
		row.Verdict, row.Message = verdict, message
		return row
	}
	if b := result.Desired; b != nil {
		if row.Now = place.Assignment(&b.Spec, result.reuse.clusters, cluster); row.Now != nil {
			return says(prism.ScheduledHere, "The scheduler put it there.")
		}
		for _, entry := range b.Spec.RequiredBy {
			if parent := r.Binding(model.ParentKey(entry)); parent != nil && model.Shares(entry.Clusters).Has(cluster) {
				row.Now = &prism.Assignment{}
				return says(prism.DependencyHere, parent.Subject().String()+" goes there, and takes it along.")
			}
		}
	}
	if works.Synced(e.Settings, result.Template) {
		row.Now = &prism.Assignment{}
		return says(prism.NamespaceHere, "Karmada's namespace controller creates it in every member.")
	}
	for _, rejected := range status.RejectedClusters {
		if slices.Contains(rejected.Clusters, cluster) {
			return says(rejected.Reason, rejected.Message)
		}
	}
	switch {
	case status.State == prism.StateUnknown:
		return says(prism.UnknownHere, "Prism cannot tell.")
	case len(status.RequiredBy) > 0:
		return says(prism.Unplaced, "No object that takes it along goes there.")
	}
	return says(prism.Unplaced, "The scheduler does not place it, as it is "+string(status.State)+".")
}

// withWorking adds to how a cluster stands what a fresh schedule makes of it.
func withWorking(now, fresh prism.ClusterSchedule, failed bool) prism.ClusterSchedule {
	fresh.Now = now.Now
	switch {
	case now.Verdict == prism.DependencyHere, now.Verdict == prism.NamespaceHere:
		fresh.Verdict, fresh.Message = now.Verdict, now.Message
	case reflect.DeepEqual(now.Now, fresh.Fresh):
	case failed:
		fresh.Verdict, fresh.Message = now.Verdict, "It keeps what it was given. "+fresh.Message
	case now.Now == nil:
		fresh.Verdict, fresh.Message = place.ReasonNotRescheduled, "It got nothing when the object was last scheduled. Afresh: "+fresh.Message
	default:
		fresh.Verdict, fresh.Message = now.Verdict, "What it has is from an earlier schedule. Afresh: "+fresh.Message
	}
	return fresh
}

// history says why an object is not where a fresh schedule would put it.
func history(result *Result, working *place.Working) string {
	now := result.reuse.clusters
	if working.Failure != "" || now.Equal(working.Clusters) {
		return ""
	}
	why := "The scheduler does not move an object by itself when clusters come back or their room changes."
	if last := result.Desired.Status.LastScheduledTime; last != nil && last.Unix() > 0 {
		why = "The scheduler last placed it at " + last.UTC().Format(time.RFC3339) + ", and does not move it by itself " +
			"when clusters come back or their room changes."
	}
	if working.ByCapacity {
		why += " Scaling divides only the difference."
	}
	return fmt.Sprintf("%s It is in %s, and a fresh schedule would give %s.", why, now, working.Clusters)
}
