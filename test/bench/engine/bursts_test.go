package engine_test

import (
	"bytes"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// running is a workload on 40 clusters, under the background loop.
type running struct {
	*memo.Views
	works []*model.Work
	// published are the workload's results, as a watcher or the reconcile loop gets them.
	published chan *engine.Result
}

func whileRunning(t *testing.T, test func(*testing.T, Gomega, running)) {
	objects := load{"wide", 1, 40, 1}.converged(t)
	synctest.Test(t, func(t *testing.T) {
		r := running{Views: restart(t, objects), published: make(chan *engine.Result, 1000)}
		r.Read(func(reader *store.Reader) { r.works = reader.WorksOf(workloadKey(0)) })
		r.Subscribe(func(c memo.Change) {
			if c.New != nil {
				r.published <- c.New
			}
		})
		go r.Run(t.Context())
		synctest.Wait()
		test(t, NewWithT(t), r)
	})
}

func (r running) stored(find func(*store.Reader, model.Key) model.Object) (object model.Object) {
	r.Read(func(reader *store.Reader) { object = find(reader, workloadKey(0)) })
	return object
}

func (r running) edit(t *testing.T, object model.Object, from, to string) {
	text, err := model.Encode(object)
	if err != nil || !bytes.Contains(text, []byte(from)) {
		t.Fatalf("no %s in %s: %v", from, text, err)
	}
	edited := decode(t, bytes.Replace(text, []byte(from), []byte(to), 1))
	r.Update(func(s *store.Store) { s.Put(edited) })
	synctest.Wait()
}

func TestABurstOfWorksIsEvaluatedOnce(t *testing.T) {
	whileRunning(t, func(t *testing.T, g Gomega, r running) {
		for _, work := range r.works {
			r.edit(t, work, "web:1", "web:0")
			time.Sleep(10 * time.Millisecond)
		}
		g.Expect(r.Stale()).NotTo(BeZero())
		time.Sleep(time.Minute)
		g.Expect(r.published).To(Receive(HaveField("Writes", HaveLen(len(r.works)))))
		g.Expect(r.published).NotTo(Receive())
		g.Expect(r.Stale()).To(BeZero())
	})
}

func TestAnEndlessBurstIsStillEvaluatedEverySecond(t *testing.T) {
	whileRunning(t, func(t *testing.T, g Gomega, r running) {
		for i := range 10 {
			r.edit(t, r.works[0], "web:1", fmt.Sprint("web:1.", i))
			time.Sleep(300 * time.Millisecond)
		}
		g.Expect(r.published).To(HaveLen(3))
	})
}

func TestNeitherAReadNorAnEditWaitsForABurst(t *testing.T) {
	whileRunning(t, func(t *testing.T, g Gomega, r running) {
		r.edit(t, r.works[0], "web:1", "web:0")
		g.Expect(r.Result(workloadKey(0)).View.Status.State).To(Equal(prism.StateDrifted))
		r.edit(t, r.works[1], "web:1", "web:0")
		g.Expect(r.Results()).To(ConsistOf(HaveField("Writes", HaveLen(2))))
		g.Expect(r.published).To(HaveLen(2))

		r.edit(t, r.works[2], "web:1", "web:0")
		g.Expect(r.published).To(HaveLen(2))
		r.edit(t, r.stored(template), "web:1", "web:2")
		g.Expect(r.published).To(HaveLen(3))
	})
}

func TestFreeCapacityIsReadOnceARoundAndOnlyWhereItCounts(t *testing.T) {
	const divided = `"placement":{"clusterAffinity":{"labelSelector":{"matchLabels":{"region":"r0"}}},"replicaScheduling":{
		"replicaSchedulingType":"Divided","replicaDivisionPreference":"Weighted","weightPreference":{"dynamicWeight":"AvailableReplicas"}}}`
	whileRunning(t, func(t *testing.T, g Gomega, r running) {
		report := func(cluster, allocatedPods int) {
			summary := fmt.Appendf(nil, `"status":{"resourceSummary":{"allocatable":{"cpu":"8","pods":"100"},"allocated":{"pods":"%d"}},`, allocatedPods)
			reported := decode(t, bytes.Replace(fmt.Appendf(nil, clusterJSON, cluster, cluster%10), []byte(`"status":{`), summary, 1))
			r.Update(func(s *store.Store) { s.Put(reported) })
			synctest.Wait()
		}
		for i := range r.works {
			report(i, 100)
		}
		r.edit(t, r.stored(policy), `"placement":{}`, divided)
		r.edit(t, r.stored(template), `"replicas":2`, `"replicas":150`)
		time.Sleep(time.Minute)
		g.Expect(r.Result(workloadKey(0)).View.Status.State).To(Equal(prism.StateFailed), "no cluster has room")
		for len(r.published) > 0 {
			<-r.published
		}

		report(1, 50)
		time.Sleep(time.Minute)
		g.Expect(r.published).To(BeEmpty(), "the placement leaves that cluster out")

		for _, inRegion := range []int{0, 10, 20, 30} {
			report(inRegion, 50)
			time.Sleep(time.Second / 2)
		}
		time.Sleep(time.Minute)
		g.Expect(r.published).To(Receive(HaveField("View.Status.State", prism.StatePending)))
		g.Expect(r.published).To(BeEmpty())

		report(0, 60)
		r.edit(t, r.works[0], "web:1", "web:0")
		time.Sleep(time.Second + time.Millisecond)
		g.Expect(r.published).To(HaveLen(1), "a Work does not wait for the round")
	})
}
