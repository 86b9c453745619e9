package state

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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

// EvidenceOn weighs the records of a Work that Latest returned.
func (r *Reader) EvidenceOn(work *Work) Evidence {
	x, h := &work.Exchange, &work.Exchange.History
	switch {
	case work.Applied != metav1.ConditionTrue || x.OldTemplate():
		return NoEvidence
	case !h.Unanswered:
		return Answered
	}
	sync, recorded := r.lastSync(work)
	switch taken := h.accepted || recorded && sync.follows(h); {
	case taken && h.dueGeneration > 0 && x.Report.MemberGeneration() <= h.fromGeneration:
		return Taken
	case taken:
		return Answered
	case !h.exact && (!recorded || sync.writtenAt >= h.SentAt) && reportedSince(work, r.Cluster(work.Cluster)):
		return Answered
	}
	return NoEvidence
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
