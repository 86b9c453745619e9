package state

import (
	"slices"
	"time"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	workv1alpha1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ClimbGap is the longest pause within one climb of a member's generation.
const ClimbGap = 2 * time.Minute

// History is what only the order of a Work's versions can tell. A Work's status
// does not say which version of its spec it is about.
type History struct {
	// DueGeneration is the one that the member's object should reach by taking the manifest, or 0.
	DueGeneration int64
	// ProgressAt is when the member last got further with this manifest.
	ProgressAt int64
	// Climb is the member's generation rising while the manifest stays the same.
	Climb Climb
	// furthest is the most pods that were updated and ready, added up.
	furthest int32
	// Unanswered is set while the report may be about an earlier manifest.
	Unanswered bool
	// WasHealthy is set if this generation of the member's object has been healthy.
	WasHealthy bool
}

// Climb is a run of changes to the member's object that no manifest asked for.
type Climb struct{ Steps, Since, Last int64 }

// OldTemplate reports whether the member says that its object is from another generation of the template.
func (x *Exchange) OldTemplate() bool {
	return x.Report.TemplateGeneration > 0 && x.TemplateGeneration > 0 && x.Report.TemplateGeneration != x.TemplateGeneration
}

// historyOf follows a Work from the version before, which may be nil.
func historyOf(before, after *Work) History {
	x := &after.Exchange
	var h History
	switch {
	case before == nil || before.UID != after.UID:
		h = History{Unanswered: x.ReportedAt < x.SentAt, ProgressAt: max(x.SentAt, x.ReportedAt)}
		if h.Unanswered && x.Report.MemberGeneration() > 0 {
			h.DueGeneration = x.Report.MemberGeneration() + 1
		}
	case before.Manifest != after.Manifest || before.Suspended && !after.Suspended:
		h = sent(before, after)
	default:
		h = before.Exchange.History
		if before.Exchange.Report != x.Report || before.Exchange.ReportedAt != x.ReportedAt {
			h = h.reported(&before.Exchange.Report, x)
		}
	}
	if !h.Unanswered && !x.OldTemplate() {
		h.WasHealthy = h.WasHealthy || x.Report.Verdict == workv1alpha1.ResourceHealthy && x.Report.settled()
		h.furthest = max(h.furthest, x.Report.Updated+x.Report.Ready)
	}
	return h
}

// settled reports whether no pod of an earlier version is left.
func (r *Report) settled() bool { return r.Updated == NoCount || r.Replicas <= r.Updated }

// sent starts the history of a new manifest.
func sent(before, after *Work) History {
	x := &after.Exchange
	// A new generation of the template shows in the report by itself.
	tracked := x.Report.TemplateGeneration > 0 && before.Exchange.TemplateGeneration != x.TemplateGeneration
	h := History{Unanswered: !tracked, ProgressAt: x.SentAt, DueGeneration: before.Exchange.History.DueGeneration}
	if generation := before.Exchange.Report.MemberGeneration(); generation > 0 && (tracked || !sameBody(before, after)) {
		h.DueGeneration = max(h.DueGeneration, generation) + 1
	}
	return h
}

// sameBody reports whether two manifests differ at most in their metadata, which moves no generation.
func sameBody(a, b *Work) bool {
	return slices.Equal(split(a.Manifest.Text()).without("metadata"), split(b.Manifest.Text()).without("metadata"))
}

// reported takes in a new report on the same manifest.
func (h History) reported(before *Report, x *Exchange) History {
	now := &x.Report
	from, to := before.MemberGeneration(), now.MemberGeneration()
	if steps := to - max(from, h.DueGeneration); from > 0 && steps > 0 {
		if x.ReportedAt-h.Climb.Last > int64(ClimbGap.Seconds()) {
			h.Climb = Climb{Since: x.ReportedAt}
		}
		h.Climb.Steps, h.Climb.Last = h.Climb.Steps+steps, x.ReportedAt
	}
	if from != to {
		h.WasHealthy, h.furthest = false, 0
	}
	if from != to || before.Verdict == "" || before.ObservedGeneration != now.ObservedGeneration || now.Updated+now.Ready > h.furthest {
		h.ProgressAt = x.ReportedAt
	}
	if to == 0 || to >= h.DueGeneration {
		h.Unanswered = false
	}
	if !h.Unanswered && !x.OldTemplate() {
		h.DueGeneration = 0
	}
	return h
}

// Ready returns the Cluster's Ready condition, nil if it has none.
func (c *Cluster) Ready() *metav1.Condition {
	return meta.FindStatusCondition(c.Object.Status.Conditions, clusterv1alpha1.ClusterConditionReady)
}

// downAt returns when a Cluster's last outage began, going by the version before, which may be nil.
func downAt(before, after *Cluster) int64 {
	if ready := after.Ready(); ready != nil && ready.Status != metav1.ConditionTrue {
		if before == nil || before.Ready() == nil || before.Ready().Status == metav1.ConditionTrue {
			return ready.LastTransitionTime.Unix()
		}
	}
	if before == nil {
		return 0
	}
	return before.DownAt
}

// lastSent returns the version of a suspended Work that its member still has, nil if that is unknown.
func lastSent(before, after *Work) *Work {
	switch {
	case !after.Suspended || before == nil || before.UID != after.UID:
		return nil
	case before.Suspended:
		return before.LastSent
	}
	return before
}
