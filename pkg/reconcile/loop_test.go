package reconcile

import (
	"bytes"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/reconcile/safety"
	"github.com/karmada-prism/prism/pkg/reconcile/writer"
	"github.com/karmada-prism/prism/pkg/text/entries"
)

func TestWaitsRestartAndBlockNothing(t *testing.T) {
	withRig(t, nil, func(r *rig) {
		r.due("a", cleanup("a"), rewrite("a", "m1", 1, `{"a":1}`))
		r.Expect(r.written()).To(Equal([]string{"m1/a"}))
		r.store.Put(rewrite("a", "m1", 101, `{}`).Old)
		r.due("a", cleanup("a"))

		r.pass(20 * time.Second)
		r.due("a")
		r.due("a", cleanup("a"))
		plans := r.plans
		r.pass(29 * time.Second)
		r.Expect(r.written()).NotTo(ContainElement("ns/a-configmap"), "a new match restarts the grace period")
		r.Expect(r.plans-plans).To(BeNumerically("<", 3), "a waiting write is not polled")
		r.pass(2 * time.Second)
		r.Expect(r.written()).To(ContainElement("ns/a-configmap"))
	})
}

func TestSettleTimeRestartsOnNewContentOnly(t *testing.T) {
	withRig(t, nil, func(r *rig) {
		for version, manifest := range []string{`{"a":1}`, `{"a":2}`, `{"a":2}`} {
			w := rewrite("a", "m1", version+1, manifest)
			w.Wait = plan.Settle
			r.Expect(r.written()).To(BeEmpty())
			r.due("a", w)
			r.pass(3 * time.Second)
		}
		r.Expect(r.written()).To(HaveLen(1))
	})
}

func TestNoWriteUntilTheStoreHasSeenTheLast(t *testing.T) {
	withRig(t, nil, func(r *rig) {
		r.due("a", rewrite("a", "m1", 1, `{"a":1}`))
		r.due("a", rewrite("a", "m1", 50, `{"a":2}`))
		r.pass(safety.StoreLagLimit / 2)
		r.Expect(r.written()).To(HaveLen(1))
		r.due("a", rewrite("a", "m1", 101, `{"a":2}`))
		r.Expect(r.written()).To(HaveLen(2))
	})
}

func TestCreateIsAwaitedForAsLongAsTheObjectExists(t *testing.T) {
	withRig(t, nil, func(r *rig) {
		r.actual["resourcebindings/a-configmap"] = &metav1.ObjectMeta{}
		r.due("a", plan.ByAssist(plan.CreateBinding, prism.JobWildcards, "because").Changing(nil, binding("a")))
		r.pass(10 * safety.StoreLagLimit)
		r.Expect(r.written()).To(HaveLen(1))
		clear(r.actual)
		r.pass(safety.StoreLagLimit + recheck)
		r.Expect(r.written()).To(HaveLen(2))
	})
}

func TestFailureEndsTheRoundButForOtherClusters(t *testing.T) {
	withRig(t, nil, func(r *rig) {
		r.refuse = func(req *writer.Request) error { return map[string]error{"m1": errors.New("denied")}[req.Namespace] }
		last := cleanup("a")
		last.Wait = plan.Now
		r.due("a", rewrite("a", "m1", 1, `{"a":1}`), rewrite("a", "m2", 1, `{"a":1}`), last)
		r.due("b", rewrite("b", "m2", 1, `{"a":1}`))
		r.Expect(r.written()).To(Equal([]string{"m2/a", "m2/b"}))
		r.Expect(r.events).To(ContainElement(And(HaveField("Reason", reasonActionFailed), HaveField("Message", ContainSubstring("denied")))))
	})
}

func TestInterimWorksAreWrittenUnlessTheBindingChanges(t *testing.T) {
	for name, c := range map[string]struct {
		answer  error
		wait    plan.Wait
		written []string
	}{
		"changed":  {written: []string{"ns/a-configmap"}},
		"outdated": {answer: apierrors.NewConflict(schema.GroupResource{}, "a", errors.New("changed"))},
		"refused":  {answer: errors.New("over the quota"), written: []string{"m1/a"}},
		"held":     {wait: plan.Grace, written: []string{"m1/a"}},
	} {
		withRig(t, []string{"--reconcile=full"}, func(r *rig) {
			r.refuse = func(req *writer.Request) error { return map[string]error{"ns": c.answer}[req.Namespace] }
			larger := binding("a")
			larger.Spec.Replicas = 9
			update, interim := plan.ByKarmada(plan.UpdateBinding, "because").Changing(binding("a"), larger), rewrite("a", "m1", 1, `{"a":1}`)
			update.Wait, interim.Interim = c.wait, true
			r.due("a", update, interim)
			r.Expect(r.written()).To(Equal(c.written), name)
		})
	}
}

func TestARefusedBindingStillGetsItsInterimWrite(t *testing.T) {
	withRig(t, []string{"--reconcile=full"}, func(r *rig) {
		r.refuse = func(req *writer.Request) error {
			return map[bool]error{true: errors.New("over the quota")}[bytes.Contains(req.Body, []byte("replicas"))]
		}
		larger, listing := binding("a"), binding("a")
		larger.Spec.Replicas, listing.Annotations = 9, listing.Annotations.With("dependencies", "[]")
		interim := plan.ByKarmada(plan.UpdateBinding, "list").Changing(binding("a"), listing)
		interim.Interim = true
		r.due("a", plan.ByKarmada(plan.UpdateBinding, "follow").Changing(binding("a"), larger), interim)
		r.Expect(r.written()).To(Equal([]string{"ns/a-configmap"}))
	})
}

func TestOnlyAnotherWriteCutsABackOffShort(t *testing.T) {
	withRig(t, nil, func(r *rig) {
		var attempts atomic.Int32
		r.refuse = func(*writer.Request) error { attempts.Add(1); return errors.New("denied") }
		for range 5 {
			r.due("a", rewrite("a", "m1", 1, `{"a":1}`))
		}
		r.Expect(attempts.Load()).To(BeEquivalentTo(1))
		r.due("a", rewrite("a", "m1", 1, `{"a":2}`))
		r.Expect(attempts.Load()).To(BeEquivalentTo(2))
		r.pass(time.Second)
		r.Expect(attempts.Load()).To(BeNumerically(">", 2))
	})
}

func TestBindingGetsTheTemplatesNewVersion(t *testing.T) {
	withRig(t, nil, func(r *rig) {
		claimed := template("a")
		claimed.Labels = entries.Of(map[string]string{"claim": "id"})
		r.due("a",
			plan.ByAssist(plan.ReleaseClaim, prism.JobClaims, "because").Changing(template("a"), claimed),
			plan.ByAssist(plan.CreateBinding, prism.JobWildcards, "because").Changing(nil, binding("a")))
		r.Expect(r.sent).To(HaveLen(2))
		r.Expect(string(r.sent[1].Body)).To(ContainSubstring(`"name":"a","resourceVersion":"101"`))
	})
}

func TestDeleteWaitsForTheLiveAPIToAgree(t *testing.T) {
	agreeing := metav1.ObjectMeta{UID: "uid", ResourceVersion: "1"}
	for name, test := range map[string]struct {
		actual   *metav1.ObjectMeta
		policies []metav1.PartialObjectMetadata
		deletes  int
	}{
		"agrees":    {actual: &agreeing, deletes: 1},
		"gone":      {},
		"recreated": {actual: &metav1.ObjectMeta{UID: "other", ResourceVersion: "1"}},
		"edited":    {actual: &metav1.ObjectMeta{UID: "uid", ResourceVersion: "7"}},
		"unseen policy": {
			actual: &agreeing, policies: []metav1.PartialObjectMetadata{{ObjectMeta: metav1.ObjectMeta{Name: "new"}}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, nil, func(r *rig) {
				r.store.Put(template("a"))
				r.actual["configmaps/a"], r.listed = test.actual, test.policies
				w := cleanup("a")
				w.Evidence = append(w.Evidence, template("a").Key)
				r.due("a", w)
				r.pass(35 * time.Second)
				r.Expect(r.written()).To(HaveLen(test.deletes))
				r.Expect(r.events).NotTo(ContainElement(HaveField("Reason", reasonActionFailed)))
				if r.pass(5 * time.Minute); test.deletes == 0 {
					r.Expect(r.events).To(ContainElement(HaveField("Reason", reasonActionFailed)), "a lasting disagreement is reported")
				}
			})
		})
	}
}

func TestBacksOffOnlyWhenTheSameWriteIsUndone(t *testing.T) {
	withRig(t, nil, func(r *rig) {
		for i := range 6 {
			r.due("edited", rewrite("edited", "m1", 1000+i, fmt.Sprintf(`{"a":%d}`, i%2)))
		}
		r.Expect(r.written()).To(HaveLen(6))
		r.due("edited")

		r.actual["works/fought"] = &metav1.ObjectMeta{
			ManagedFields: []metav1.ManagedFieldsEntry{{Manager: "rival", Time: &metav1.Time{Time: time.Now()}}},
		}
		for i := range 6 {
			r.due("fought", rewrite("fought", "m1", 1000+i, `{"a":1}`))
		}
		r.Expect(r.written()).To(HaveLen(6 + 1 + safety.FreeRepeats))
		r.Expect(r.events).To(ContainElement(And(HaveField("Reason", reasonWriteUndone), HaveField("Message", ContainSubstring("rival")))))
		r.pass(safety.FirstPause)
		r.Expect(r.written()).To(HaveLen(6 + 2 + safety.FreeRepeats))
	})
}

func TestFreshChangesGoAheadOfTheBacklog(t *testing.T) {
	withRig(t, []string{"--reconcile-workers=1"}, func(r *rig) {
		r.stop()
		for i := range 50 {
			r.due(fmt.Sprint(i), rewrite(fmt.Sprint(i), "m1", 1, `{"a":1}`))
		}
		r.Expect(r.written()).To(BeEmpty(), "a standby writes nothing")
		r.refuse = func(*writer.Request) error { time.Sleep(time.Millisecond); return nil }
		r.start()
		r.due("fresh", rewrite("fresh", "m1", 1, `{"a":1}`))
		r.pass(time.Second / 2)
		r.Expect(r.written()).To(HaveLen(51))
		r.Expect(r.written()[:3]).To(ContainElement("m1/fresh"))
	})
}
