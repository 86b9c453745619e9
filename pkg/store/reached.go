package store

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-prism/prism/pkg/model"
)

// Karmada's execution controller queues every Work when it starts and at every new manifest, and turns Applied false
// if it fails. So a Work that it has taken vouches for the older Works of the same cluster, whose Events have expired.

func reachedTopic(cluster string) Topic { return topic("reached", cluster, "", "") }

// noteReached moves a cluster's mark up to a Work, if that Work's own records show that Karmada has acted on it.
func (s *Store) noteReached(work *model.Work) {
	x, h := &work.Exchange, &work.Exchange.History
	if work.Applied != metav1.ConditionTrue || work.Suspended || x.OldTemplate() {
		return
	}
	var actedAt int64
	if !h.Unanswered || h.Accepted || !h.Exact && x.Report.MemberGeneration() > 0 {
		actedAt = x.ReportedAt
	}
	if sync, recorded := s.syncs.Get(syncID(work.Key)); recorded && sync.Follows(h) {
		actedAt = max(actedAt, min(sync.EndedAt, sync.WrittenAt))
	}
	// The controller may have stopped within the second in which it last acted.
	mark := min(h.SentAt, actedAt-1)
	if known, _ := s.reached.Get(work.Cluster); actedAt >= h.SentAt && mark > known {
		s.reached.Set(work.Cluster, mark)
		s.Invalidate(reachedTopic(work.Cluster))
	}
}

// Reached reports whether Karmada has dealt with the manifests that were written for a Work's cluster up to a second.
func (r *Reader) Reached(work *model.Work, second int64) bool {
	// The mark only rises, so a Work that it has passed does not depend on it.
	if mark, _ := r.store.reached.Get(work.Cluster); mark >= second {
		return true
	}
	r.Note(reachedTopic(work.Cluster))
	r.Need(RangeOf(work.GroupKind(), work.Namespace))
	return false
}
