package health_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/health"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/store/storetest"
)

const onlyM2 = `{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {namespace: ns, name: only},
  spec: {priority: 1, resourceSelectors: [{apiVersion: v1, kind: ConfigMap}], placement: {clusterAffinity: {clusterNames: [m2]}}}}`

func TestADeadClusterSaysWhatIsAtStake(t *testing.T) {
	scenario(t, []string{onlyM2, deployment("web", "v1", ""), configMap("a")}, func(p *plane) {
		p.setStatus(web, pods(1, 3, 3, 3), "m1", "m2")
		p.setStatus(settings, applied("Healthy", ""), "m2")
		p.Expect(p.live.Clusters()).To(HaveEach(HaveField("Status", And(be(prism.HealthHealthy), beQuiet()))))

		p.apply(cluster("m2", "False", ""))
		p.Expect(p.status(web)).To(And(be(prism.HealthUnknown), haveCondition("Applied", "Unknown"), haveCondition("Healthy", "Unknown"),
			in("m2", HaveField("Work", prism.WorkUnknown), HaveField("ReadyReplicas", BeNil())),
			haveOnly("ClusterNotReady", "Cluster m2", "never evict")))
		p.Expect(p.status(web).Findings[0].Message).NotTo(ContainSubstring("settings"), "another object's name")
		clusters := p.live.Clusters()
		p.Expect(clusters[0].Status).To(And(beQuiet(), HaveField("OnlyHere", BeEquivalentTo(1))))
		p.Expect(clusters[1].Status).To(And(be(prism.HealthUnknown), haveOnly("ClusterNotReady", "1 of its 2 objects: ConfigMap ns/settings.")))

		p.pass(time.Minute)
		p.apply(configMap("b"))
		p.pass(time.Minute)
		p.apply(cluster("m2", "True", ""))
		p.Expect(p.status(web)).To(be(prism.HealthHealthy))
		p.Expect(p.status(settings)).To(be(prism.HealthProgressing), "Karmada's next attempt may be a minute away")
		p.pass(time.Hour)
		p.Expect(p.status(settings)).To(be(prism.HealthUnknown))
		p.sync(settings, "m2")
		p.Expect(p.status(settings)).To(be(prism.HealthHealthy))
	})
}

func TestAnOutageNamesTheSwitchThatIsOff(t *testing.T) {
	const tainted = "taints: [{key: down, effect: NoExecute}]"
	for _, test := range []struct {
		gate, flag bool
		spec, want string
	}{
		{false, false, tainted, "never evict from it: the feature gate Failover and --enable-no-execute-taint-eviction are off"},
		{false, true, tainted, "never evict from it: the feature gate Failover is off"},
		{true, false, tainted, "never evict from it: --enable-no-execute-taint-eviction is off"},
		{true, true, "", "until it has a NoExecute taint"},
		{true, true, tainted, "do not tolerate its taint down:NoExecute"},
		{true, true, "syncMode: Pull", "karmada-agent"},
	} {
		setUp := karmada.Settings{Gates: karmada.Gates{karmada.Failover: test.gate}, Eviction: karmada.Eviction{OnNoExecuteTaint: test.flag}}
		down := storetest.Object[*model.Cluster](t, "%s", cluster("m1", "False", test.spec))
		NewWithT(t).Expect(health.Outage(setUp, down, "")).To(ContainSubstring(test.want))
	}
	untold := karmada.Settings{Assumed: sets.New(string(karmada.Failover), karmada.EvictionFlag)}
	down := storetest.Object[*model.Cluster](t, "%s", cluster("m1", "False", tainted))
	NewWithT(t).Expect(health.Outage(untold, down, "")).To(And(
		ContainSubstring("not known whether Karmada evicts"), ContainSubstring("--feature-gates=Failover="), Not(ContainSubstring("never"))))
}

func deployments(n int) (keys []model.Key, documents []string) {
	for i := range n {
		key := web
		key.Name = fmt.Sprint("web", i)
		keys, documents = append(keys, key), append(documents, deployment(key.Name, "v1", ""))
	}
	return keys, documents
}

func TestKeptClustersEqualThoseCountedAnew(t *testing.T) {
	keys, documents := deployments(30)
	scenario(t, documents, func(p *plane) {
		random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // A seeded test.
		for range 100 {
			key, name := keys[random.IntN(len(keys))], fmt.Sprint("m", 1+random.IntN(2))
			switch random.IntN(12) {
			case 0:
				p.apply(cluster(name, []string{"True", "True", "False"}[random.IntN(3)], ""))
			case 1:
				p.live.Update(func(s *store.Store) { s.Delete(key) })
			case 2:
				p.pass(20 * time.Second)
			default:
				p.setStatus(key, pods(1, 3, 3, random.IntN(4)), name)
			}
			kept := p.live.Clusters()
			var copied *store.Store
			p.live.Update(func(s *store.Store) { copied = s.Clone() })
			p.live.Flush()
			p.Expect(kept).To(Equal(memo.NewWithHealth(p.live.Engine(), copied).Clusters()))
		}
	})
}

func TestAStatusRunsNoStage(t *testing.T) {
	running(t, "", func(p *plane) {
		var changes []memo.Change
		p.live.Subscribe(func(c memo.Change) { changes = append(changes, c) })
		p.live.Clusters()
		p.evaluations = 0
		before := p.live.Result(web)

		p.setStatus(web, pods(1, 3, 3, 0), "m1")
		p.setStatus(web, `{conditions: [{type: Applied, status: "False"}]}`, "m2")
		for _, object := range []model.Object{before.Template, before.Binding} {
			raw, err := model.Encode(object)
			p.Expect(err).NotTo(HaveOccurred())
			p.put(p.patched(raw, `{"metadata":{"resourceVersion":"999"},"status":{"replicas":6,"aggregatedStatus":[{"clusterName":"m1"}]}}`))
		}
		var heartbeat []byte
		p.live.Read(func(r *store.Reader) { heartbeat, _ = model.Encode(r.Cluster("m1")) })
		p.put(p.patched(heartbeat, `{"status":{"resourceSummary":{"allocatable":{"cpu":"8"},"allocated":{"cpu":"1"},"allocating":{"cpu":"2"}}}}`))

		p.Expect(p.live.Clusters()[0].Status.Resources).To(ConsistOf(prism.ClusterResource{Name: "cpu", Requested: "3", Allocatable: "8"}))
		p.Expect(p.status(web)).To(And(HaveField("State", prism.StateFailed), HaveField("Observed.ResourceVersion", "999")))
		p.Expect(changes).To(ContainElement(HaveField("StatusOnly", true)))
		p.Expect(p.evaluations).To(BeZero())

		p.apply(deployment("web", "v2", ""))
		p.Expect(p.evaluations).NotTo(BeZero())
	})
}

func TestOnlyAChangeInWhatNodesOfferHasAFitJudgedAgain(t *testing.T) {
	running(t, "", func(p *plane) {
		report := func(summary string) prism.EffectiveBindingStatus {
			var heartbeat []byte
			p.live.Read(func(r *store.Reader) { heartbeat, _ = model.Encode(r.Cluster("m1")) })
			p.evaluations = 0
			p.put(p.patched(heartbeat, `{"status":{"resourceSummary":`+summary+`}}`))
			return p.status(web)
		}
		p.setStatus(web, pods(1, 3, 3, 2), "m1")
		misfit := showsMisfit("in m1.*pods")
		p.Expect(report(`{"allocatable":{"pods":"2"}}`)).To(misfit)
		p.Expect(report(`{"allocated":{"pods":"2"}}`)).To(misfit)
		p.Expect(p.evaluations).To(BeZero())
		p.Expect(report(`{"allocatable":{"pods":"3"}}`)).NotTo(misfit)

		p.Expect(report(`{"allocatable":{"pods":"550"}}`)).NotTo(misfit)
		p.Expect(report(`{"allocatable":{"pods":"660"}}`)).NotTo(misfit)
		p.Expect(p.evaluations).To(BeZero(), "a node more or less is nothing to a small workload")
		p.Expect(report(`{"allocatable":{"pods":"2"}}`)).To(misfit)
	})
}

func showsMisfit(pattern string) OmegaMatcher {
	return HaveField("Findings",
		ContainElement(And(HaveField("Reason", "DoesNotFit"), HaveField("Message", MatchRegexp(pattern)))))
}

func TestWhatRunsFitsWhateverTheClusterReports(t *testing.T) {
	running(t, "", func(p *plane) {
		p.apply(strings.Replace(cluster("m1", "True", ""), "status: {",
			"status: {resourceSummary: {allocatable: {pods: 2}}, ", 1))
		p.Expect(p.status(web)).To(beQuiet())
		p.Expect(p.live.Result(web).WithoutHealth().View.Status).To(haveOnly("DoesNotFit"), "as a preview sees it")
		p.setStatus(web, pods(1, 3, 3, 2), "m1")
		p.Expect(p.status(web)).To(showsMisfit("in m1"))
	})
}

func TestAJobThatIsOverNeedsNoRoom(t *testing.T) {
	gpuJob := `{apiVersion: batch/v1, kind: Job, metadata: {namespace: ns, name: job},
  spec: {template: {spec: {containers: [{name: c, image: i, resources: {limits: {example.com/gpu: 1}}}]}}}}`
	withNodes := strings.Replace(cluster("m1", "True", ""), "status: {",
		"status: {resourceSummary: {allocatable: {pods: 9}}, ", 1)
	scenario(t, []string{gpuJob}, func(p *plane) {
		p.apply(withNodes)
		p.Expect(p.status(job)).To(haveOnly("DoesNotFit", "example.com/gpu"))
		p.setStatus(job, applied("Healthy", `status: {conditions: [{type: Complete, status: "True"}]}`), "m1")
		p.Expect(p.status(job)).To(beQuiet())
	})
}

func TestAConflictNamesTheAnnotationThatWinsOverThePolicy(t *testing.T) {
	const refused = `{conditions: [{type: Applied, status: "False", message: it already exists in the cluster}]}`
	aborting := strings.Replace(configMap("a"), "metadata: {",
		"metadata: {annotations: {work.karmada.io/conflict-resolution: abort}, ", 1)
	scenario(t, []string{aborting}, func(p *plane) {
		p.setStatus(settings, refused, "m1")
		p.Expect(p.status(settings)).To(haveOnly("ApplyFailed", "change its annotation", "to overwrite"))
	})
}

// One operation is a second's worth: 1,000 updates of 1,000 objects in two clusters under one policy,
// from JSON to views, with the PolicyMatch and the EffectiveClusters redone ten times.
func BenchmarkThousandStatusUpdates(b *testing.B) {
	keys, documents := deployments(1000)
	p := newPlane(b, documents...)
	var updates [2][][]byte
	for _, key := range keys {
		p.setStatus(key, pods(1, 3, 3, 3), "m1", "m2")
		updates[0] = append(updates[0], p.withStatus(key, "m1", pods(1, 3, 3, 2)))
		updates[1] = append(updates[1], p.withStatus(key, "m1", pods(1, 3, 3, 3)))
	}
	p.live.Clusters()
	p.evaluations = 0
	round := 0
	for b.Loop() {
		for i, update := range updates[round%2] {
			work, err := model.Decode(update)
			if err != nil {
				b.Fatal(err)
			}
			p.put(work)
			p.live.Result(keys[i])
			if i%100 == 99 {
				p.live.Flush()
			}
		}
		round++
	}
	b.ReportMetric(float64(p.evaluations), "evaluations")
}
