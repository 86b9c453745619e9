package health_test

import (
	"fmt"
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

func TestALabelEditIsConfirmedWithoutItsHistory(t *testing.T) {
	running(t, "chart: a", func(p *plane) {
		for _, label := range []string{"chart: b", "chart: c"} {
			p.apply(deployment("web", "v1", label))
			p.restart()
			p.pass(10 * time.Minute)
			p.Expect(p.status(web)).To(beUnconfirmed(prism.HealthUnknown))
			p.sync(web, "m1", "m2")
			p.Expect(p.status(web)).To(And(be(prism.HealthUnknown), haveCondition("Applied", "True")),
				"had it been an override, the report would be on its way")
			p.pass(20 * time.Second)
			p.Expect(p.status(web)).To(beConfirmed())
		}
		p.apply(deployment("web", "v1", "chart: d"))
		p.sync(web, "m1", "m2")
		p.pass(20 * time.Second)
		p.Expect(p.status(web)).To(beConfirmed())
	})
}

func TestAnOverrideIsNotTakenForALabelEdit(t *testing.T) {
	t.Run("nothing sends it", func(t *testing.T) {
		running(t, "", func(p *plane) {
			p.apply(override(image, "v2"))
			p.expire()
			p.restart()
			p.Expect(p.status(web)).To(beUnconfirmed(prism.HealthUnknown))
		})
	})
	t.Run("the report is late", func(t *testing.T) {
		running(t, "", func(p *plane) {
			p.apply(override(image, "v2"))
			p.restart()
			p.sync(web, "m1")
			p.pass(10 * time.Minute)
			p.Expect(p.status(web)).To(in("m1", Not(be(prism.HealthHealthy))))
		})
	})
	t.Run("the report has other replicas", func(t *testing.T) {
		running(t, "", func(p *plane) {
			p.apply(override("/spec/replicas", "2"))
			p.restart()
			p.sync(web, "m1")
			p.pass(10 * time.Minute)
			p.Expect(p.status(web)).To(in("m1", Not(be(prism.HealthHealthy))))
		})
	})
}

// deploy has members take a new version of web.
func (p *plane) deploy(generation int, clusters ...string) {
	p.apply(deployment("web", fmt.Sprint("v", generation), ""))
	p.setStatus(web, pods(generation, 3, 3, 3), clusters...)
}

// forgotten is a scenario in which a ConfigMap was edited long ago, and no Event is left of it.
func forgotten(t *testing.T, test func(*plane)) {
	delivered(t, func(p *plane) {
		p.deploy(1, "m1", "m2")
		p.apply(configMap("b"))
		p.expire()
		p.restart()
		p.Expect(p.status(settings)).To(beUnconfirmed(prism.HealthUnknown))
		test(p)
	})
}

func TestALaterWorkConfirmsAnOldEdit(t *testing.T) {
	t.Run("in its own cluster, once it is taken", func(t *testing.T) {
		forgotten(t, func(p *plane) {
			p.deploy(2, "m2")
			p.Expect(p.status(settings)).To(And(beUnconfirmed(prism.HealthUnknown), in("m2", be(prism.HealthHealthy))))
			p.deploy(2, "m1")
			p.Expect(p.status(settings)).To(beConfirmed())
			p.expire()
			p.restart()
			p.Expect(p.status(settings)).To(beConfirmed())

			p.apply(deployment("web", "v3", ""))
			confirmed := p.live.Result(settings)
			p.pass(time.Minute)
			p.setStatus(web, pods(3, 3, 3, 3), "m1", "m2")
			p.Expect(p.live.Result(settings)).To(BeIdenticalTo(confirmed), "later Works cost it nothing")
		})
	})
	t.Run("of the same release", func(t *testing.T) {
		forgotten(t, func(p *plane) {
			p.apply(configMap("c"), deployment("web", "v2", ""))
			p.pass(5 * time.Second)
			p.deploy(2, "m1", "m2")
			p.Expect(p.status(settings)).To(beUnconfirmed(prism.HealthProgressing), "it may still be in the queue")
			p.expire()
			p.restart()
			p.Expect(p.status(settings)).To(beConfirmed())
		})
	})
	t.Run("after an outage, only when Karmada has tried again", func(t *testing.T) {
		forgotten(t, func(p *plane) {
			p.apply(cluster("m1", "False", ""), configMap("c"))
			p.expire()
			p.apply(cluster("m1", "True", ""))
			p.pass(2 * time.Minute)
			p.deploy(2, "m1", "m2")
			p.Expect(p.status(settings)).To(beUnconfirmed(prism.HealthUnknown))
			p.pass(15 * time.Minute)
			p.Expect(p.status(settings)).To(beConfirmed())
		})
	})
}
