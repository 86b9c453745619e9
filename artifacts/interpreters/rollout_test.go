package interpreters

import (
	"math/rand/v2"
	"testing"

	kstatus "github.com/fluxcd/cli-utils/pkg/kstatus/status"
	. "github.com/onsi/gomega"
)

var overridden = map[string]string{"karmada-prism.io/replicas-overridden": "true"}

// randomReport returns the report of a member with such a share, and whether this generation runs there.
func randomReport(w *workload, random *rand.Rand, share int) (report, bool) {
	member := w.copyOf(running(share))
	switch random.IntN(12) {
	case 0:
		return report{AppliedMessage: "denied"}, false
	case 1:
		return report{Applied: true}, false
	case 2:
		member.SetGeneration(member.GetGeneration() + 1)
		return w.reflect(member), false
	case 3:
		w.SetGeneration(w.GetGeneration() - 1)
		defer w.edit()
		return w.reflect(w.copyOf(running(share))), false
	case 4, 5, 6:
		state := pods{desired: share, existing: random.IntN(share + 2)}
		if w.GetKind() == daemonSet {
			state.existing = min(state.existing, share)
		}
		state.updated, state.available = random.IntN(state.existing+1), random.IntN(state.existing+1)
		return w.reflect(w.copyOf(state)), state == running(share)
	}
	return w.reflect(member), true
}

func TestToolsPassExactlyWhenThisGenerationRunsEverywhere(t *testing.T) {
	g, random := NewWithT(t), rand.New(rand.NewPCG(1, 2))
	outcomes := map[bool]int{}
	for range 120 {
		kind := []string{deployment, statefulSet, daemonSet}[random.IntN(3)]
		shares, total := make([]int, 1+random.IntN(3)), 0
		duplicated := random.IntN(2) == 0
		for i := range shares {
			if shares[i] = random.IntN(4); duplicated {
				shares[i] = shares[0]
			}
			total += shares[i]
		}
		// Divided, duplicated, or overridden.
		replicas := []int{total, shares[0], random.IntN(5)}[random.IntN(3)]
		w := newWorkload(g, kind, replicas, []string{rolling, "{type: RollingUpdate}"}[random.IntN(2)])
		if total < replicas {
			w.SetAnnotations(overridden)
		}
		for range 5 {
			reports, everywhere := make([]report, len(shares)), true
			for i, share := range shares {
				var runs bool
				reports[i], runs = randomReport(w, random, share)
				everywhere = everywhere && runs
			}
			w.aggregate(reports...)
			w.expectDone(everywhere, reports)
			outcomes[everywhere]++

			// The API server's rules.
			g.Expect(w.count("availableReplicas")).To(BeNumerically("<=", w.count("readyReplicas")))
			for _, field := range []string{"readyReplicas", "updatedReplicas", "currentReplicas"} {
				g.Expect(w.count(field)).To(BeNumerically("<=", w.count("replicas")), "%s in %v", field, w.Object)
			}
			if random.IntN(2) == 0 {
				w.edit()
			}
		}
	}
	g.Expect(outcomes).To(And(HaveLen(2), HaveEach(BeNumerically(">", 100))))
}

func TestNewReplicasAreAwaitedUntilKarmadaHasScheduledThem(t *testing.T) {
	for name, c := range map[string]struct {
		from, to      int
		before, after []pods
	}{
		"divided, up":                    {4, 6, []pods{running(2), running(2)}, []pods{running(3), running(3)}},
		"divided, down to one's share":   {4, 2, []pods{running(2), running(2)}, []pods{running(1), running(1)}},
		"duplicated, up to the sum":      {2, 4, []pods{running(2), running(2)}, []pods{running(4), running(4)}},
		"divided, into a second cluster": {1, 2, []pods{running(1)}, []pods{running(1), running(1)}},
		"to none":                        {2, 0, []pods{running(1), running(1)}, nil},
		"from none":                      {0, 2, nil, []pods{running(1), running(1)}},
		"duplicated, from none":          {0, 1, []pods{running(0), running(0)}, []pods{running(1), running(1)}},
	} {
		for _, kind := range []string{deployment, statefulSet} {
			t.Run(kind+", "+name, func(t *testing.T) {
				w := newWorkload(NewWithT(t), kind, c.from, rolling)
				w.run(c.before...)
				w.expectDone(true)
				w.scale(int64(c.to))
				w.aggregate(report{Applied: true})
				w.run(c.before...)
				w.expectDone(false)
				w.edit()
				w.run(c.before...)
				w.expectDone(false, "after a further edit")
				w.run(c.after...)
				w.expectDone(true)
			})
		}
	}
}

func TestOverriddenReplicasDoNotFollowTheTemplate(t *testing.T) {
	w := newWorkload(NewWithT(t), deployment, 1, "")
	w.run(running(3), running(5))
	w.scale(2)
	w.run(running(3), running(5))
	w.expectDone(true)
}

// A cluster whose override fails gets no Work, and so is in no report.
func TestTooFewReplicasAreAwaitedUnlessSaidToBeOverridden(t *testing.T) {
	w := newWorkload(NewWithT(t), deployment, 4, "")
	w.run(running(2))
	w.expectDone(false)
	w.Expect(w.condition("Available")).To(HaveSuffix("Karmada has not placed 4 replicas, but member1=2"))
	w.scale(2)
	w.run(running(2))
	w.expectDone(true)
	w.scale(3)
	w.run(running(2))
	w.expectDone(false)
	w.SetAnnotations(overridden)
	w.run(running(2))
	w.expectDone(true)
}

func TestAWorkloadWithoutClustersIsAwaited(t *testing.T) {
	for _, kind := range []string{deployment, statefulSet, daemonSet} {
		w := newWorkload(NewWithT(t), kind, 1, rolling)
		w.run(running(1))
		w.run()
		w.expectDone(false)
		w.Expect(w.condition("Available")).To(HaveSuffix("No cluster has it"))
	}
}

func TestAMoveIsAwaitedUntilTheNewClusterRunsIt(t *testing.T) {
	w := newWorkload(NewWithT(t), deployment, 4, "")
	w.run(running(2), running(2))
	w.run(running(2))
	w.expectDone(false)
	w.run(running(2), running(2), pods{2, 2, 2, 0})
	w.expectDone(false)
	w.Expect(w.condition("Reconciling")).To(HaveSuffix("member3 has 0 of 2 replicas available"))
	w.run(running(2), running(2))
	w.expectDone(true)
}

func TestEachClusterHoldsBackItsOwnPartition(t *testing.T) {
	w := newWorkload(NewWithT(t), statefulSet, 6, "{type: RollingUpdate, rollingUpdate: {partition: 2}}")
	w.run(pods{3, 3, 1, 3}, pods{3, 3, 0, 3})
	w.expectDone(false)
	w.run(pods{3, 3, 1, 3}, pods{3, 3, 1, 3})
	w.expectDone(true)
}

func TestOnDeleteAwaitsReadyPodsOfAnyVersion(t *testing.T) {
	w := newWorkload(NewWithT(t), statefulSet, 2, "{type: OnDelete}")
	w.run(pods{2, 2, 0, 2}, pods{2, 2, 0, 1})
	w.Expect(w.kstatus().Status).To(Equal(kstatus.InProgressStatus))
	w.run(pods{2, 2, 0, 2}, pods{2, 2, 0, 2})
	w.Expect(w.kstatus().Status).To(Equal(kstatus.CurrentStatus))
}

func TestADeadlineInOneClusterFailsTheRolloutButNotTheNext(t *testing.T) {
	w := newWorkload(NewWithT(t), deployment, 2, "")
	stuck := w.reflect(w.copyOf(pods{2, 3, 1, 2},
		`{type: Progressing, status: "False", reason: ProgressDeadlineExceeded, message: timed out}`,
		`{type: ReplicaFailure, status: "True", reason: FailedCreate, message: exceeded quota}`))
	w.aggregate(w.reflect(w.copyOf(running(2))), stuck)
	w.Expect(w.kstatus()).To(And(HaveField("Status", kstatus.FailedStatus), HaveField("Message", "member2: timed out")))
	w.Expect(w.rolloutStatus()).Error().To(MatchError(ContainSubstring("exceeded its progress deadline")))
	w.Expect(w.condition("ReplicaFailure")).To(Equal("True FailedCreate member2: exceeded quota"))

	w.edit()
	w.aggregate(w.reflect(w.copyOf(running(2))), stuck)
	w.Expect(w.kstatus().Status).To(Equal(kstatus.InProgressStatus))
	w.Expect(w.rolloutStatus()).To(BeFalse())
	w.Expect(w.condition("ReplicaFailure")).To(BeEmpty())
}

func TestAMessageNamesAFewOfManyClusters(t *testing.T) {
	w := newWorkload(NewWithT(t), daemonSet, 0, "")
	w.aggregate(make([]report, 100)...)
	w.Expect(w.condition("Available")).To(HaveSuffix("member5 has not applied it; and 95 more"))
}
