package health_test

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/health"
)

const image = "/spec/template/spec/containers/0/image"

// running is a scenario in which web has been healthy for a while.
func running(t *testing.T, labels string, test func(*plane)) {
	scenario(t, []string{deployment("web", "v1", labels)}, func(p *plane) {
		p.setStatus(web, pods(1, 3, 3, 3), "m1", "m2")
		p.pass(time.Hour)
		p.Expect(p.status(web)).To(And(be(prism.HealthHealthy), haveCondition("Healthy", "True"), beQuiet()))
		test(p)
	})
}

func TestPodsThatNeverGetReadyAreUnhealthyAfterTheirStart(t *testing.T) {
	scenario(t, []string{deployment("web", "v1", "")}, func(p *plane) {
		p.Expect(p.status(web)).To(And(be(prism.HealthProgressing), haveCondition("Applied", "False")))
		p.setStatus(web, pods(1, 3, 3, 3), "m1")
		p.setStatus(web, pods(1, 3, 3, 0), "m2")
		p.Expect(p.status(web)).To(And(be(prism.HealthProgressing), haveCondition("Applied", "True"), beQuiet()))

		p.pass(30 * time.Second)
		crashed := And(be(prism.HealthUnhealthy), haveCondition("Healthy", "False"), HaveField("State", prism.StatePropagated),
			in("m1", be(prism.HealthHealthy)), in("m2", count("ReadyReplicas", 0), count("ReportedReplicas", 3)),
			haveOnly("ReplicasNotReady", "in m2", "0 of 3", "kubectl prism explain", "rolloutStatus.enabled"))
		p.Expect(p.status(web)).To(crashed)
		p.Expect(p.match("all")).To(And(haveCondition("Healthy", "False"), HaveField("Unhealthy", BeEquivalentTo(1))))
		p.restart()
		p.Expect(p.status(web)).To(crashed)

		p.setStatus(web, pods(1, 3, 3, 3), "m2")
		p.Expect(p.match("all")).To(And(haveCondition("Healthy", "True"), HaveField("Healthy", BeEquivalentTo(1))))
	})
}

func TestACrashOfWhatWasHealthyShowsAtOnce(t *testing.T) {
	running(t, "", func(p *plane) {
		p.setStatus(web, pods(1, 3, 3, 1), "m1")
		p.Expect(p.status(web)).To(And(be(prism.HealthUnhealthy), haveOnly("ReplicasNotReady", "1 of 3")))
	})
}

func TestARolloutIsProgressingUntilItStalls(t *testing.T) {
	running(t, "", func(p *plane) {
		p.apply(deployment("web", "v2", ""))
		p.Expect(p.status(web)).To(And(be(prism.HealthProgressing), haveCondition("Applied", "False"), beQuiet()))
		p.pass(time.Hour)
		p.restart()
		p.Expect(p.status(web)).To(And(be(prism.HealthUnknown), haveCondition("Applied", "False"), haveOnly("MemberSilent", "has not taken")),
			"the report is on the generation before")

		for updated := 1; updated <= 3; updated++ {
			p.setStatus(web, pods(2, 4, updated, 3), "m1", "m2")
			p.pass(9 * time.Minute)
			p.Expect(p.status(web)).To(And(be(prism.HealthProgressing), beQuiet()), "%d updated", updated)
		}
		// Karmada calls this healthy, though the newest pod may never have been ready.
		p.pass(time.Minute)
		p.Expect(p.status(web)).To(And(be(prism.HealthUnhealthy), haveOnly("RolloutStuck", "m1, m2", "1 of an earlier version", "10m")))
		p.setStatus(web, pods(2, 3, 3, 3), "m1", "m2")
		p.Expect(p.status(web)).To(And(be(prism.HealthHealthy), beQuiet()))
	})
}

func TestOldHealthDoesNotPassForAnOverridesChange(t *testing.T) {
	running(t, "", func(p *plane) {
		waiting := And(in("m1", be(prism.HealthProgressing)), in("m2", be(prism.HealthHealthy)))
		p.apply(override(image, "v2"))
		p.pass(time.Minute)
		p.Expect(p.status(web)).To(waiting)
		p.restart()
		p.Expect(p.status(web)).To(waiting)

		p.apply(override(image, "v3"))
		p.setStatus(web, pods(2, 3, 3, 3), "m1")
		p.Expect(p.status(web)).To(waiting, "that report is on the first of two changes")
		p.setStatus(web, pods(3, 3, 3, 3), "m1")
		p.Expect(p.status(web)).To(in("m1", be(prism.HealthHealthy), HaveField("HealthMessage", "")))

		p.apply(override(image, "v4"))
		p.pass(time.Hour)
		unconfirmed := in("m1", be(prism.HealthUnknown), HaveField("UnconfirmedHealth", prism.HealthHealthy),
			HaveField("UnconfirmedGeneration", BeEquivalentTo(3)))
		p.Expect(p.status(web)).To(And(unconfirmed, haveCondition("Applied", "Unknown")))
		p.sync(web, "m1")
		p.Expect(p.status(web)).To(And(unconfirmed, haveCondition("Applied", "True")), "its new pods may yet fail")
	})
}

func TestAKindWithoutStatusIsTakenOrRefused(t *testing.T) {
	scenario(t, []string{configMap("a")}, func(p *plane) {
		p.setStatus(settings, applied("Healthy", ""), "m1", "m2")
		p.Expect(p.status(settings)).To(be(prism.HealthHealthy))
		before := p.status(settings).Observed

		p.apply(configMap("b"))
		edited := &metav1.ObjectMeta{UID: before.UID, ResourceVersion: p.karmada.Result(settings).Template.ResourceVersion}
		p.Expect(before.Covers(edited)).To(BeFalse())
		p.Expect(p.status(settings).Observed.Covers(edited)).To(BeTrue())
		p.Expect(p.status(settings).Observed.Covers(&metav1.ObjectMeta{UID: "another", ResourceVersion: "1"})).To(BeFalse())
		p.Expect(p.status(settings)).To(be(prism.HealthProgressing))

		p.setStatus(settings, `{conditions: [{type: Applied, status: "False", message: "data: field is immutable"}]}`, "m2")
		p.sync(settings, "m1")
		p.Expect(p.status(settings)).To(And(HaveField("State", prism.StateFailed), haveOnly("ApplyFailed", "m2", "immutable"),
			in("m1", be(prism.HealthHealthy)), in("m2", be(prism.HealthUnhealthy), HaveField("Work", prism.WorkApplyFailed))))
	})
}

func TestAStatusThatNobodyJudgesIsUnchecked(t *testing.T) {
	scenario(t, []string{`{apiVersion: example.com/v1, kind: Widget, metadata: {namespace: ns, name: widget}}`}, func(p *plane) {
		p.setStatus(widget, applied("Healthy", ""), "m1", "m2")
		p.Expect(p.status(widget)).To(be(prism.HealthHealthy))

		_, definition := p.decode(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
  metadata: {name: widgets.example.com}, spec: {versions: [{name: v1, subresources: {status: {}}}]}}`)
		p.put(definition)
		p.Expect(p.status(widget)).To(be(prism.HealthUnchecked), "no controller has written its status")
		p.Expect(p.match("all")).To(And(haveCondition("Healthy", "Unknown"), haveCondition("Applied", "True")))

		p.setStatus(widget, applied("Healthy", `status: {conditions: [{type: Ready, status: "False", reason: Issuing}]}`), "m1")
		p.Expect(p.status(widget)).To(And(be(prism.HealthProgressing), beQuiet()))
		p.pass(10 * time.Minute)
		p.Expect(p.status(widget)).To(And(be(prism.HealthUnhealthy), haveOnly("Unhealthy", "not ready (Issuing)")))

		p.setStatus(widget, applied("Unhealthy", `status: {conditions: [{type: Ready, status: "False", reason: "password is hush"}]}`), "m1")
		p.pass(time.Minute)
		p.Expect(p.status(widget)).To(haveOnly("Unhealthy", "judges it unhealthy. "))
	})
}

func TestAJobIsHealthyOnceItIsComplete(t *testing.T) {
	scenario(t, []string{fmt.Sprintf(`{apiVersion: batch/v1, kind: Job, metadata: {namespace: ns, name: job}, spec: {`+pod+`}}`, "v1")}, func(p *plane) {
		p.setStatus(job, applied("Healthy", "status: {}"), "m1", "m2")
		p.Expect(p.status(job)).To(And(be(prism.HealthProgressing), beQuiet()))
		p.setStatus(job, applied("Healthy", "status: {active: 1}"), "m1")
		p.pass(time.Hour)
		p.Expect(p.status(job)).To(And(in("m1", be(prism.HealthProgressing)), haveOnly("RolloutStuck", "in m2", "no pod")))
		p.Expect(p.status(job).Clusters).NotTo(ContainElement(Satisfy(health.FailedForGood)))

		p.setStatus(job, applied("Healthy", `status: {succeeded: 1, conditions: [{type: Complete, status: "True"}]}`), "m1", "m2")
		p.Expect(p.status(job)).To(And(be(prism.HealthHealthy), beQuiet()))
		p.setStatus(job, applied("Healthy", `status: {conditions: [{type: Failed, status: "True", reason: BackoffLimitExceeded}]}`), "m1")
		p.Expect(p.status(job)).To(And(in("m1", Satisfy(health.FailedForGood)), haveOnly("Unhealthy", "BackoffLimitExceeded")))
	})
}

func TestEachCountOfReplicasHasItsName(t *testing.T) {
	running(t, "resourcetemplate.karmada.io/retain-replicas: 'true'", func(p *plane) {
		p.apply(override("/spec/replicas", "5"))
		p.sync(web, "m1")
		p.Expect(p.status(web)).To(be(prism.HealthHealthy), "retained replicas change nothing in the member")
		p.setStatus(web, pods(2, 9, 9, 9), "m1")
		p.Expect(p.status(web)).To(And(be(prism.HealthHealthy),
			in("m1", count("Replicas", 3), count("ManifestReplicas", 5), count("ReportedReplicas", 9)),
			in("m2", HaveField("ManifestReplicas", BeNil()))))
		p.Expect(p.karmada.Result(web).View.Status).To(in("m1", count("ManifestReplicas", 5)))
	})
}

func TestAClimbingGenerationIsAFight(t *testing.T) {
	running(t, "", func(p *plane) {
		for generation := 2; generation <= 9; generation++ {
			p.apply(deployment("web", fmt.Sprint("v", generation), ""))
		}
		p.setStatus(web, pods(9, 3, 3, 3), "m1", "m2")
		p.Expect(p.status(web)).To(beQuiet(), "edits are no fight")

		for generation := 11; generation <= 15; generation += 2 {
			p.Expect(p.status(web)).To(beQuiet())
			p.pass(15 * time.Second)
			p.setStatus(web, pods(generation, 3, 3, 3), "m2")
		}
		p.Expect(p.status(web)).To(haveOnly("MemberFight", "in m2", "retain-replicas"))
		p.pass(2 * time.Minute)
		p.Expect(p.status(web)).To(beQuiet())
	})
}

func TestAnAutoscalerOfRetainedReplicasIsNoFight(t *testing.T) {
	running(t, "resourcetemplate.karmada.io/retain-replicas: 'true'", func(p *plane) {
		for generation := 2; generation < 50; generation++ {
			p.pass(15 * time.Second)
			p.setStatus(web, pods(generation, 3+generation, 3+generation, 2+generation), "m1")
			p.Expect(p.status(web)).To(And(be(prism.HealthProgressing), beQuiet()))
		}
	})
}

func TestNoHealthIsClaimedWhereNoMemberReports(t *testing.T) {
	running(t, "", func(p *plane) {
		p.setStatus(web, pods(1, 3, 3, 0), "m1")
		offline := p.karmada.Result(web).View
		p.Expect(offline.Status).To(And(be(""), beQuiet(), HaveField("Conditions", HaveLen(2))))
		p.Expect(p.live.Fork(p.live.Engine()).Result(web).View).To(Equal(offline))
		p.Expect(p.status(web)).To(be(prism.HealthUnhealthy))
	})
}

func TestASkippedObjectKeepsItsPolicyFromPassingUnlessIgnored(t *testing.T) {
	policy := func(annotations string) string {
		return `{apiVersion: policy.karmada.io/v1alpha1, kind: ClusterPropagationPolicy, metadata: {name: release, annotations: {` +
			annotations + `}}, spec: {resourceSelectors: [{apiVersion: v1, kind: ConfigMap}], placement: {}}}`
	}
	skipped := func(annotations string) string {
		return `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: kube-system, name: c, annotations: {` + annotations + `}}}`
	}
	const ignore = "karmada-prism.io/ignore: Skipped"
	scenario(t, []string{policy(""), skipped(""), `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: other, name: c}}`}, func(p *plane) {
		key := settings
		key.Namespace, key.Name = "other", "c"
		p.setStatus(key, applied("Healthy", ""), "m1", "m2")
		p.Expect(p.match("release")).To(And(haveCondition("Applied", "False"), haveCondition("Healthy", "False")))
		passes := And(haveCondition("Applied", "True"), haveCondition("Healthy", "True"), HaveField("Skipped", BeEquivalentTo(1)))
		p.apply(skipped(ignore))
		p.Expect(p.match("release")).To(passes)
		p.apply(skipped(""), policy(ignore))
		p.Expect(p.match("release")).To(passes)
	})
}
