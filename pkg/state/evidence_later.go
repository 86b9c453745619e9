package state

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Karmada's execution controller queues every Work when it starts and at every new manifest, and turns Applied false
// if it fails. So a Work that it has taken vouches for the older Works of the same cluster, whose Events have expired.

func reachedTopic(cluster string) Topic { return topic("reached", cluster, "", "") }

// noteReached moves a cluster's mark up to a Work, if that Work's own records show that Karmada has acted on it.
func (s *Store) noteReached(work *Work) {
	x, h := &work.Exchange, &work.Exchange.History
	if work.Applied != metav1.ConditionTrue || work.Suspended || x.OldTemplate() {
		return
	}
	var actedAt int64
	if !h.Unanswered || h.accepted || !h.exact && x.Report.MemberGeneration() > 0 {
		actedAt = x.ReportedAt
	}
	if sync, recorded := s.syncs.Get(syncID(work.Key)); recorded && sync.follows(h) {
		actedAt = max(actedAt, min(sync.endedAt, sync.writtenAt))
	}
	// The controller may have stopped within the second in which it last acted.
	mark := min(h.SentAt, actedAt-1)
	if known, _ := s.reached.Get(work.Cluster); actedAt >= h.SentAt && mark > known {
		s.reached.Set(work.Cluster, mark)
		s.Invalidate(reachedTopic(work.Cluster))
	}
}

// overtaken reports whether Karmada has got past a Work. It runs several at once, serves new ones first after a start,
// and pauses after an outage, so the Work must also have had the time for a last retry.
func (r *Reader) overtaken(work *Work, readyAt int64, before Before) bool {
	since := max(work.Exchange.History.SentAt, readyAt)
	if work.Exchange.History.SentAt == 0 || work.Suspended || before(since, longestRetry*time.Second) {
		return false
	}
	// The mark only rises, so a Work that it has passed does not depend on it.
	if mark, _ := r.store.reached.Get(work.Cluster); mark >= since {
		return true
	}
	r.Note(reachedTopic(work.Cluster))
	r.Need(RangeOf(work.GroupKind(), work.Namespace))
	return false
}
