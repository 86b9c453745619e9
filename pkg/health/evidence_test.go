package health_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

func beConfirmed() OmegaMatcher {
	return And(be(prism.HealthHealthy), haveCondition("Applied", "True"), beQuiet())
}

func beUnconfirmed(health prism.Health) OmegaMatcher {
	return And(be(health), Not(haveCondition("Applied", "True")), beQuiet(), in("m1", HaveField("Work", prism.WorkRendered),
		HaveField("UnconfirmedHealth", prism.HealthHealthy), HaveField("HealthMessage", HavePrefix("no record shows"))))
}

// delivered is a scenario in which both members have just taken a new ConfigMap.
func delivered(t *testing.T, test func(*plane)) {
	scenario(t, []string{configMap("a")}, func(p *plane) {
		p.setStatus(settings, applied("Healthy", ""), "m1", "m2")
		p.sync(settings, "m1", "m2")
		test(p)
	})
}

func TestTimeDoesNotMakeAnEditHealthy(t *testing.T) {
	for name, pause := range map[string]time.Duration{"in the second of the last sync": 0, "later": time.Minute} {
		t.Run(name, func(t *testing.T) {
			delivered(t, func(p *plane) {
				p.pass(pause)
				p.apply(configMap("b"))
				p.Expect(p.status(settings)).To(beUnconfirmed(prism.HealthProgressing))
				p.pass(10 * time.Minute)
				p.Expect(p.status(settings)).To(beUnconfirmed(prism.HealthUnknown))
				p.restart()
				p.Expect(p.status(settings)).To(beUnconfirmed(prism.HealthUnknown))
				p.expire()
				p.restart()
				p.Expect(p.status(settings)).To(beUnconfirmed(prism.HealthUnknown))
				p.sync(settings, "m1", "m2")
				p.Expect(p.status(settings)).To(beConfirmed())
			})
		})
	}
}

func TestASyncConfirmsEachEditAndOutlastsItsEvent(t *testing.T) {
	delivered(t, func(p *plane) {
		for _, value := range []string{"b", "c"} {
			p.apply(configMap(value))
			p.Expect(p.status(settings)).To(beUnconfirmed(prism.HealthProgressing))
			p.sync(settings, "m1", "m2")
			p.Expect(p.status(settings)).To(beConfirmed())
		}
		p.restart()
		p.Expect(p.status(settings)).To(beConfirmed())
		p.expire()
		p.setStatus(settings, applied("Healthy", ""), "m1")
		p.Expect(p.status(settings)).To(beConfirmed())
	})
}

func TestALateEventOfAnEarlierSyncConfirmsNothing(t *testing.T) {
	t.Run("a repeat", func(t *testing.T) {
		delivered(t, func(p *plane) {
			ended := time.Now()
			p.pass(time.Minute)
			p.apply(configMap("b"))
			p.record(p.work(settings, "m1"), ended)
			p.Expect(p.status(settings)).To(beUnconfirmed(prism.HealthProgressing))
		})
	})
	t.Run("one that names an earlier version", func(t *testing.T) {
		scenario(t, []string{configMap("a")}, func(p *plane) {
			p.setStatus(settings, applied("Healthy", ""), "m1", "m2")
			work := p.work(settings, "m1")
			synced := *work
			p.apply(configMap("b"))
			p.record(&synced, time.Now())
			p.Expect(p.status(settings)).To(beUnconfirmed(prism.HealthProgressing))
		})
	})
}

func TestWhatTheWorkItselfShowsNeedsNoEvent(t *testing.T) {
	t.Run("it has had one manifest", func(t *testing.T) {
		delivered(t, func(p *plane) {
			p.expire()
			p.restart()
			p.Expect(p.status(settings)).To(beConfirmed())
		})
	})
	t.Run("it was refused, and then applied", func(t *testing.T) {
		delivered(t, func(p *plane) {
			p.apply(configMap("b"))
			p.setStatus(settings, `{conditions: [{type: Applied, status: "False"}]}`, "m1", "m2")
			p.expire()
			p.setStatus(settings, `{conditions: [{type: Applied, status: "True", lastTransitionTime: "`+time.Now().Format(time.RFC3339)+
				`"}], manifestStatuses: [{health: Healthy}]}`, "m1", "m2")
			p.Expect(p.status(settings)).To(beConfirmed())
			p.restart()
			p.Expect(p.status(settings)).To(beConfirmed())
		})
	})
	t.Run("a workload has reported since", func(t *testing.T) {
		running(t, "", func(p *plane) {
			p.apply(deployment("web", "v2", ""))
			p.setStatus(web, pods(2, 3, 3, 3), "m1", "m2")
			p.expire()
			p.restart()
			p.Expect(p.status(web)).To(beConfirmed())
		})
	})
}

func TestAReportAfterAnOutageIsNotOnWhatWasSentDuringIt(t *testing.T) {
	running(t, "", func(p *plane) {
		p.apply(cluster("m1", "False", ""), override(image, "v2"))
		p.pass(time.Hour)
		p.apply(cluster("m1", "True", ""))
		p.setStatus(web, pods(1, 3, 3, 3), "m1")
		p.Expect(p.status(web)).To(beUnconfirmed(prism.HealthProgressing))
		p.restart()
		p.Expect(p.status(web)).To(beUnconfirmed(prism.HealthProgressing))
	})
}

func TestTwoChangesThatAreSentAsOneAreConfirmed(t *testing.T) {
	running(t, "", func(p *plane) {
		p.apply(override(image, "v2"))
		p.apply(override(image, "v3"))
		p.sync(web, "m1")
		p.Expect(p.status(web)).To(be(prism.HealthProgressing))
		p.setStatus(web, pods(2, 3, 3, 3), "m1")
		p.Expect(p.status(web)).To(beConfirmed())
	})
}

func TestAMemberThatNeverReportsIsAFinding(t *testing.T) {
	scenario(t, []string{configMap("a")}, func(p *plane) {
		p.setStatus(settings, applied("Healthy", ""), "m1")
		p.setStatus(settings, `{conditions: [{type: Applied, status: "True"}]}`, "m2")
		p.pass(89 * time.Second)
		p.Expect(p.status(settings)).To(And(be(prism.HealthProgressing), beQuiet()))
		p.pass(time.Second)
		p.Expect(p.status(settings)).To(And(be(prism.HealthUnknown), haveOnly("MemberSilent", "sent to m2", "has not reported")))
		p.setStatus(settings, applied("Healthy", ""), "m2")
		p.Expect(p.status(settings)).To(beConfirmed())
	})
}
