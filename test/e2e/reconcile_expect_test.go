package e2e

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/karmada-io/karmada/pkg/util"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/test/controlplane"
)

// arrivals are objects in a member, with the UIDs that they had on arrival.
type arrivals struct {
	member *controlplane.APIServer
	uids   map[thing]types.UID
}

func expectIn(member *controlplane.APIServer, things ...thing) arrivals {
	GinkgoHelper()
	a := arrivals{member, map[thing]types.UID{}}
	for _, t := range things {
		Eventually(func() error {
			object, err := t.in(member)()
			if err == nil {
				a.uids[t] = object.GetUID()
			}
			return err
		}).Should(Succeed(), "%s in %s", t, member.Name)
	}
	return a
}

// expectKept waits until neither Prism nor Karmada has anything left to do for the objects, and then asserts that
// they were neither deleted nor recreated.
func expectKept(all ...arrivals) {
	GinkgoHelper()
	expectNothingDue(all)
	expectStockIdle()
	// What Karmada did last may have given Prism more to do.
	for waited := expectNothingDue(all); waited; waited = expectNothingDue(all) {
		expectStockIdle()
	}
	expectSameObjects(Default, all)
}

// expectHeldBack is expectKept for objects with a write that stays due, and that Prism must not make. Only time can
// show that, so it outlasts Prism's waits.
func expectHeldBack(all ...arrivals) {
	GinkgoHelper()
	Consistently(func(g Gomega) { expectSameObjects(g, all) }, 2*shortWait).Should(Succeed())
	expectStockIdle()
	expectSameObjects(Default, all)
}

// expectNothingDue waits until the objects' views, if they have any, list no write. It reports whether one did.
func expectNothingDue(all []arrivals) (waited bool) {
	GinkgoHelper()
	for _, a := range all {
		for t := range a.uids {
			Eventually(func() ([]prismv1alpha1.Action, error) {
				status, err := t.view()
				waited = waited || len(status.Actions) > 0
				return status.Actions, client.IgnoreNotFound(err)
			}).Should(BeEmpty(), "what is due for %s", t)
		}
	}
	return waited
}

func expectSameObjects(g Gomega, all []arrivals) {
	GinkgoHelper()
	for _, a := range all {
		for t, uid := range a.uids {
			object, err := t.in(a.member)()
			g.Expect(err).NotTo(HaveOccurred(), "%s in %s", t, a.member.Name)
			g.Expect(object.GetUID()).To(Equal(uid), "%s in %s was recreated", t, a.member.Name)
			g.Expect(object.GetDeletionTimestamp()).To(BeNil(), "%s in %s is being deleted", t, a.member.Name)
		}
	}
}

func expectGone(server *controlplane.APIServer, things ...thing) {
	GinkgoHelper()
	for _, t := range things {
		Eventually(errorOf(t.in(server))).Should(beNotFound(), "%s in %s", t, server.Name)
	}
}

// expectUnbound waits until the objects have no binding, and no Work for member1.
func expectUnbound(things ...thing) {
	GinkgoHelper()
	for _, t := range things {
		expectGone(plane.Karmada, t.binding())
	}
	expectNoWork(things...)
}

// expectNoWork waits until the objects have no Work for member1.
func expectNoWork(things ...thing) {
	GinkgoHelper()
	for _, t := range things {
		expectGone(plane.Karmada, t.work(member1))
	}
}

// unstickPreservingWorks waits until the objects have no Work for member1, and may remove finalizers to that end.
// Any conflict can leave Karmada stuck on a preserving Work. If one long outlasts the release of the member's copy,
// this follows Prism's advice as an operator would, and counts it.
func unstickPreservingWorks(things ...thing) (stuck int) {
	GinkgoHelper()
	const patience = 10 * time.Second
	for _, t := range things {
		lastManaged := time.Now()
		Eventually(func() error {
			err := errorOf(t.work(member1).in(plane.Karmada))()
			if managed, unread := t.field(member1, "metadata", "labels", util.ManagedByKarmadaLabel)(); unread != nil || managed != nil {
				lastManaged = time.Now()
			} else if err == nil && time.Since(lastManaged) > patience && t.followAdvice(finding.PreservingWorkLingers) == nil {
				AddReportEntry("Karmada was stuck", t.work(member1).String())
				stuck++
			}
			return err
		}).Should(beNotFound(), "%s", t.work(member1))
	}
	return stuck
}

// followAdvice runs the kubectl command with which a finding on the object ends.
func (t thing) followAdvice(reason finding.Reason) error {
	status, err := t.view()
	i := slices.IndexFunc(status.Findings, func(f prismv1alpha1.Finding) bool { return f.Reason == reason.Code })
	if i < 0 {
		return errors.Join(fmt.Errorf("%s has no finding %s", t, reason.Code), err)
	}
	_, command, _ := strings.Cut(status.Findings[i].Message, "kubectl ")
	_, err = tryKubectl(strings.Fields(strings.ReplaceAll(command, "'", ""))...)
	return err
}

// expectSettled waits until the objects have a state, and nothing is left to do for them.
func expectSettled(state prismv1alpha1.State, things ...thing) {
	GinkgoHelper()
	for _, t := range things {
		Eventually(t.view).Should(And(HaveField("State", state), HaveField("Actions", BeEmpty())), "%s", t)
	}
}

func expectPropagated(things ...thing) {
	GinkgoHelper()
	expectSettled(prismv1alpha1.StatePropagated, things...)
}

func expectHeldBy(policy thing, things ...thing) {
	GinkgoHelper()
	for _, t := range things {
		Eventually(t.view).Should(And(
			HaveField("Policy", And(Not(BeNil()), HaveField("Name", policy.name))),
			HaveField("State", prismv1alpha1.StatePropagated), HaveField("Actions", BeEmpty())), "%s", t)
	}
}

// expectRecorded waits until the bindings hold the choice for cleanup, without which there is none.
func expectRecorded(choice string, things ...thing) {
	GinkgoHelper()
	for _, t := range things {
		Eventually(t.binding().field(plane.Karmada, "metadata", "annotations", prismv1alpha1.OnUnmatchAnnotation)).Should(Equal(choice), "%s", t)
	}
}

func showFinding(reason string) OmegaMatcher {
	return HaveField("Findings", ContainElement(HaveField("Reason", reason)))
}

func showAction(job prismv1alpha1.Job) OmegaMatcher {
	return HaveField("Actions", ContainElement(HaveField("Job", job)))
}

// reconcileMetric returns a getter of the sum of one of the loop's metrics.
func reconcileMetric(replica *controlplane.Prism, name string, labels ...string) func() (float64, error) {
	return func() (float64, error) {
		metrics, err := replica.Metrics(ctx)
		if err != nil {
			return 0, err
		}
		sum, _ := metrics.Sum("karmada_prism_reconcile_"+name, labels...)
		return sum, nil
	}
}
