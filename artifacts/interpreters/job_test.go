package interpreters

import (
	"testing"

	. "github.com/onsi/gomega"
)

const (
	started      = `startTime: "2026-01-01T00:00:00Z", `
	jobRunning   = started + `active: 1`
	jobSuspended = `conditions: [{type: Suspended, status: "True"}]`
	jobComplete  = started + `succeeded: 1, completionTime: "2026-01-01T00:01:00Z",
		conditions: [{type: Complete, status: "True"}]`
	jobFailed = started + `failed: 1,
		conditions: [{type: Failed, status: "True", reason: BackoffLimitExceeded, message: too often}]`
)

func (w *workload) runJob(states ...string) {
	var reports []report
	for _, state := range states {
		reports = append(reports, w.reflect(w.copyWith(state)))
	}
	w.aggregate(reports...)
}

func TestAJobIsCompleteOnceItIsEverywhere(t *testing.T) {
	w := newWorkload(NewWithT(t), job, 0, "")
	for _, other := range []report{{Applied: true}, {AppliedMessage: "denied"}, w.reflect(w.copyWith(jobRunning))} {
		w.aggregate(w.reflect(w.copyWith(jobComplete)), other)
		w.Expect(w.condition("Complete")).To(BeEmpty())
	}
	w.runJob()
	w.Expect(w.condition("Complete")).To(BeEmpty())
	w.runJob(jobComplete, jobComplete)
	w.Expect(w.condition("Complete")).To(HavePrefix("True"))
	w.Expect(w.count("succeeded")).To(BeEquivalentTo(2))
}

// Failed starts ttlSecondsAfterFinished, which deletes the Job everywhere.
func TestAJobFailsOnlyOnceItHasEndedEverywhere(t *testing.T) {
	const cause = "True BackoffLimitExceeded member2: too often"
	w := newWorkload(NewWithT(t), job, 0, "")
	w.runJob(jobRunning, jobFailed)
	w.Expect(w.condition("FailureTarget")).To(Equal(cause))
	w.Expect(w.condition("Failed")).To(BeEmpty())
	w.runJob(jobComplete, jobFailed)
	w.Expect(w.condition("Failed")).To(Equal(cause))
}

// A refused update hides the report of a copy that still runs.
func TestARefusalEndsNoJobThatWouldBeDeleted(t *testing.T) {
	for ttl, want := range map[any]OmegaMatcher{nil: HavePrefix("True"), int64(0): BeEmpty()} {
		w := newWorkload(NewWithT(t), job, 0, "")
		w.Object["spec"] = map[string]any{"ttlSecondsAfterFinished": ttl}
		w.runJob(jobRunning, jobRunning)
		w.aggregate(report{AppliedMessage: "field is immutable"}, w.reflect(w.copyWith(jobFailed)))
		w.Expect(w.condition("FailureTarget")).To(HavePrefix("True"))
		w.Expect(w.condition("Failed")).To(want)
	}
}

// Argo CD takes a Job with Suspended=False for a healthy one.
func TestAResumedJobHasNoSuspendedCondition(t *testing.T) {
	w := newWorkload(NewWithT(t), job, 0, "")
	w.runJob(jobSuspended, jobComplete)
	w.Expect(w.condition("Suspended")).To(HavePrefix("True"))
	w.runJob(jobRunning+`, conditions: [{type: Suspended, status: "False"}]`, jobComplete)
	w.Expect(w.condition("Suspended")).To(BeEmpty())
}
