package health

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-prism/prism/pkg/model"
)

// Evidence is how much Karmada's records show of a Work's present manifest. The condition Applied alone shows
// nothing: it names no version, and stays true while a new manifest waits.
type Evidence int

// Values of Evidence. Each includes those before it.
const (
	NoEvidence Evidence = iota
	// Taken means that the member took the manifest.
	Taken
	// Answered means that the member's report, if there is one, is about it.
	Answered
)

// longestRetry is the most seconds that Karmada pauses between two attempts to apply a Work.
const longestRetry = 1000

// How long after a sync a new generation would have been reported. Karmada sees the object's own at once, and an
// observed one when the member's controller has acted.
const (
	generationLag  = 20 * time.Second
	observationLag = 90 * time.Second
)

// evidenceOn weighs the records of a Work that Latest returned.
func (x *reading) evidenceOn(work *model.Work) Evidence {
	exchange, h := &work.Exchange, &work.Exchange.History
	switch {
	case !x.hasHealth() && work.Applied == metav1.ConditionTrue:
		return Taken // No health is claimed where no member reports, so the Work's own word will do.
	case work.Applied != metav1.ConditionTrue || exchange.OldTemplate():
		return NoEvidence
	case !h.Unanswered:
		return Answered
	}
	sync, recorded := x.reader.LastSync(work)
	cluster, readyAt := x.reader.Cluster(work.Cluster), int64(0)
	if cluster != nil && cluster.Ready() != nil {
		readyAt = cluster.Ready().LastTransitionTime.Unix()
	}
	switch {
	case h.Accepted, recorded && sync.Follows(h):
	case !h.Exact && (!recorded || sync.WrittenAt >= h.SentAt) && reportedSince(work, cluster):
		return Answered
	case !x.overtaken(work, readyAt):
		return NoEvidence
	}
	if h.DueGeneration == 0 || exchange.Report.MemberGeneration() > h.FromGeneration {
		return Answered
	}
	lag := generationLag
	if exchange.Report.Generation == 0 {
		lag = observationLag
	}
	if h.MayRest && !x.before(max(h.SentAt, exchange.AppliedAt, sync.WrittenAt, readyAt), lag) {
		return Answered
	}
	return Taken
}

// reportedSince is for a manifest that was written before the store first saw the Work. It reports whether the
// member has since told of a generation of its object.
func reportedSince(work *model.Work, cluster *model.Cluster) bool {
	x, sentAt := &work.Exchange, work.Exchange.History.SentAt
	switch generation := x.Report.MemberGeneration(); {
	case generation == 0 || cluster == nil || cluster.Ready() == nil:
		return false
	case generation >= work.Generation:
		// The object has had as many versions as the Work.
		return x.ReportedAt >= sentAt
	}
	// When a cluster comes back, its reports resume before Karmada tries again what it could not send.
	back := cluster.Ready().LastTransitionTime.Unix()
	return x.ReportedAt > sentAt && (back <= sentAt || x.ReportedAt < back || x.ReportedAt > back+longestRetry)
}

// overtaken reports whether Karmada has got past a Work. It runs several at once, serves new ones first after a start,
// and pauses after an outage, so the Work must also have had the time for a last retry.
func (x *reading) overtaken(work *model.Work, readyAt int64) bool {
	since := max(work.Exchange.History.SentAt, readyAt)
	return work.Exchange.History.SentAt != 0 && !work.Suspended &&
		!x.before(since, longestRetry*time.Second) && x.reader.Reached(work, since)
}
