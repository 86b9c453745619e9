package state

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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

// In seconds.
const (
	// clockSlack is how far the clock of a controller manager or agent may trail the API server's.
	clockSlack = 5
	// longestRetry is the most that Karmada pauses between two attempts to apply a Work.
	longestRetry = 1000
)

// How long after a sync a new generation would have been reported. Karmada sees the object's own at once, and an
// observed one when the member's controller has acted.
const (
	generationLag  = 20 * time.Second
	observationLag = 90 * time.Second
)

// Before reports whether a wait that began at a time in Unix seconds is still going on.
type Before func(from int64, wait time.Duration) bool

// EvidenceOn weighs the records of a Work that Latest returned.
func (r *Reader) EvidenceOn(work *Work, before Before) Evidence {
	x, h := &work.Exchange, &work.Exchange.History
	switch {
	case work.Applied != metav1.ConditionTrue || x.OldTemplate():
		return NoEvidence
	case !h.Unanswered:
		return Answered
	}
	sync, recorded := r.lastSync(work)
	cluster, readyAt := r.Cluster(work.Cluster), int64(0)
	if cluster != nil && cluster.Ready() != nil {
		readyAt = cluster.Ready().LastTransitionTime.Unix()
	}
	switch {
	case h.accepted, recorded && sync.follows(h):
	case !h.exact && (!recorded || sync.writtenAt >= h.SentAt) && reportedSince(work, cluster):
		return Answered
	case !r.overtaken(work, readyAt, before):
		return NoEvidence
	}
	if h.dueGeneration == 0 || x.Report.MemberGeneration() > h.fromGeneration {
		return Answered
	}
	lag := generationLag
	if x.Report.Generation == 0 {
		lag = observationLag
	}
	if h.mayRest && !before(max(h.SentAt, x.AppliedAt, sync.writtenAt, readyAt), lag) {
		return Answered
	}
	return Taken
}

// follows reports whether a sync was of the manifest whose history this is.
func (s lastSync) follows(h *History) bool {
	switch {
	case s.named >= h.sentVersion:
		return true
	case h.exact && !s.repeat, s.endedAt < h.SentAt-clockSlack:
		return false
	case h.SentAt > 0 && s.writtenAt != h.SentAt:
		return s.writtenAt > h.SentAt
	}
	return s.version > h.sentVersion || s.repeat && !h.exact
}

// reportedSince is for a manifest that was written before the store first saw the Work. It reports whether the
// member has since told of a generation of its object.
func reportedSince(work *Work, cluster *Cluster) bool {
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
