package model

import (
	"cmp"
	"slices"
	"time"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	workv1alpha1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha1"
	"github.com/karmada-io/karmada/pkg/util"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-prism/prism/pkg/karmada"
)

// ClimbGap is the longest pause within one climb of a member's generation.
const ClimbGap = 2 * time.Minute

// History is what only the order of a Work's versions can tell. A Work's status
// does not say which version of its spec it is about.
type History struct {
	// SentAt is when the manifest was written, and ProgressAt when the member last got further with it.
	SentAt, ProgressAt int64
	// Climb is the member's generation rising while the manifest stays the same.
	Climb Climb
	// SentVersion is the first resource version at which the Work was seen with this manifest.
	SentVersion uint64
	// By taking the manifest, the member's object should go from FromGeneration to DueGeneration, which is else 0.
	// It stops short if Karmada sends several changes as one.
	FromGeneration, DueGeneration int64
	// furthest is the most pods that were updated and ready, added up.
	furthest int32
	// Exact is set if SentVersion is that of the very write, and not of a later status.
	Exact bool
	// moves is set if this very change raises the member's generation.
	moves bool
	// MayRest is set if the change was not seen, but neither the template's spec, the replicas nor an override made it.
	// It then raises no generation, as with a label.
	MayRest bool
	// Accepted is set if the condition Applied turned true after the manifest was written.
	Accepted bool
	// Unanswered is set while the Work alone does not show that its report is about this manifest.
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

// historyOf Follows a Work from the version before, which may be nil.
func historyOf(before, after *Work) History {
	x := &after.Exchange
	var h History
	var news bool
	switch {
	case before == nil || before.UID != after.UID:
		h, news = firstSeen(after), x.ReportedAt >= x.SentAt
	case before.Manifest != after.Manifest || before.Suspended && !after.Suspended:
		h = sent(before, after)
	default:
		h = before.Exchange.History
		h.Accepted = h.Accepted || before.Applied != metav1.ConditionTrue && after.Applied == metav1.ConditionTrue
		if news = before.Exchange.Report != x.Report; news {
			h = h.reported(&before.Exchange.Report, x)
		}
	}
	// The condition's own time is by another clock, so the API server's must agree.
	h.Accepted = h.Accepted || min(x.AppliedAt, x.ReportedAt) > h.SentAt
	mayAnswer := news && (h.DueGeneration == 0 || x.Report.MemberGeneration() > h.FromGeneration)
	if (!h.Unanswered || mayAnswer) && !x.OldTemplate() {
		h.WasHealthy = h.WasHealthy || x.Report.Verdict == workv1alpha1.ResourceHealthy && x.Report.Settled()
		h.furthest = max(h.furthest, x.Report.Updated+x.Report.Ready)
	}
	return h
}

// firstSeen starts the history of a Work from its own times. At its first generation, it has had no other manifest.
func firstSeen(work *Work) History {
	x := &work.Exchange
	h := History{
		SentAt: x.SentAt, ProgressAt: max(x.SentAt, x.ReportedAt), SentVersion: Version(work.ResourceVersion),
		Exact: x.ReportedAt < x.SentAt, Unanswered: work.Generation > 1,
	}
	if generation := x.Report.MemberGeneration(); h.Unanswered && h.Exact && generation > 0 {
		h.moves, h.FromGeneration, h.DueGeneration = true, generation, generation+1
		h.MayRest = reportFits(work) && !slices.ContainsFunc(karmada.OverrideAnnotations, work.Annotations.Has)
	}
	return h
}

// reportFits reports whether a Work's report has the template generation and the replicas of its manifest.
func reportFits(work *Work) bool {
	x := &work.Exchange
	return cmp.Or(x.Report.TemplateGeneration, x.Report.MemberGeneration()) == x.TemplateGeneration &&
		(x.Replicas == x.Report.Replicas || x.Replicas == NoCount || x.Report.Replicas == NoCount || work.RetainsReplicas())
}

// Settled reports whether no pod of an earlier version is left.
func (r *Report) Settled() bool { return r.Updated == NoCount || r.Replicas <= r.Updated }

// sent starts the history of a new manifest.
func sent(before, after *Work) History {
	x := &after.Exchange
	// A new generation of the template shows in the report by itself.
	tracked := x.Report.TemplateGeneration > 0 && x.TemplateGeneration > 0 && before.Exchange.TemplateGeneration != x.TemplateGeneration
	earlier := &before.Exchange.History
	h := History{
		SentAt: x.SentAt, ProgressAt: x.SentAt, SentVersion: Version(after.ResourceVersion), Exact: true, Unanswered: !tracked,
		FromGeneration: earlier.FromGeneration, DueGeneration: earlier.DueGeneration, MayRest: earlier.MayRest,
	}
	if generation := before.Exchange.Report.MemberGeneration(); generation > 0 && (tracked || !sameBody(before, after)) {
		h.moves, h.FromGeneration, h.DueGeneration = true, generation, max(h.DueGeneration, generation)+1
		h.MayRest = false
	}
	return h
}

// sameBody reports whether two manifests differ at most in what moves no generation: their metadata, and replicas
// that Karmada leaves to the member.
func sameBody(a, b *Work) bool {
	first, second := split(a.Manifest.Text()).without("metadata"), split(b.Manifest.Text()).without("metadata")
	if b.RetainsReplicas() && slices.Equal(split(first.get("spec")).without("replicas"), split(second.get("spec")).without("replicas")) {
		first, second = first.without("spec"), second.without("spec")
	}
	return slices.Equal(first, second)
}

// RetainsReplicas reports whether the manifest asks Karmada to leave its replicas to the member.
func (w *Work) RetainsReplicas() bool {
	return w.ManifestMeta().Labels.Get(util.RetainReplicasLabel) == util.RetainReplicasValue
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
	if from != to || before.Verdict == "" || before.ObservedGeneration != now.ObservedGeneration || before.HadPods != now.HadPods ||
		now.Updated+now.Ready > h.furthest {
		h.ProgressAt = x.ReportedAt
	}
	if h.moves && to >= h.DueGeneration {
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
