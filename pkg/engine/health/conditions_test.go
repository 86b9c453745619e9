package health_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
)

// withConditions is pods, from a Karmada that collects a Deployment's conditions.
func withConditions(status string, conditions ...string) string {
	return strings.Replace(status, "readyReplicas:", "conditions: ["+strings.Join(conditions, ", ")+"], readyReplicas:", 1)
}

const (
	underway    = `{type: Progressing, status: "True", reason: ReplicaSetUpdated}`
	rolledOut   = `{type: Progressing, status: "True", reason: NewReplicaSetAvailable}`
	timedOut    = `{type: Progressing, status: "False", reason: ProgressDeadlineExceeded, message: web-1 has timed out progressing.}`
	unavailable = `{type: Available, status: "False", reason: MinimumReplicasUnavailable}`
	refused     = `{type: ReplicaFailure, status: "True", reason: FailedCreate, message: "exceeded quota: small"}`
)

func TestTheMemberAloneSaysWhenARolloutHasFailed(t *testing.T) {
	scenario(t, []string{deployment("web", "v1", "")}, func(p *plane) {
		p.setStatus(web, withConditions(pods(1, 3, 3, 0), underway, unavailable), "m1", "m2")
		p.pass(time.Hour)
		p.Expect(p.status(web)).To(And(be(prism.HealthProgressing), beQuiet()))
		p.setStatus(web, withConditions(pods(1, 3, 3, 0), timedOut, unavailable), "m2")
		stuck := And(in("m1", be(prism.HealthProgressing)),
			haveOnly("RolloutStuck", "in m2", "0 of 3 replicas are ready (ProgressDeadlineExceeded: web-1 has timed out progressing)"))
		p.Expect(p.status(web)).To(stuck)
		p.restart()
		p.Expect(p.status(web)).To(stuck)
	})
}

func TestPodsAddedAfterARolloutHaveNoDeadlineOfTheMembers(t *testing.T) {
	running(t, "", func(p *plane) {
		p.setStatus(web, withConditions(pods(2, 3, 3, 1), rolledOut, unavailable), "m1")
		p.Expect(p.status(web)).To(And(be(prism.HealthProgressing), beQuiet()))
		p.pass(30 * time.Second)
		p.Expect(p.status(web)).To(haveOnly("ReplicasNotReady", "1 of 3 replicas are ready. "))
	})
}

func TestRefusedPodsAreAFaultUnlessARolloutGetsPastThem(t *testing.T) {
	scenario(t, []string{deployment("web", "v1", "")}, func(p *plane) {
		p.setStatus(web, withConditions(pods(1, 0, 0, 0), underway, unavailable, refused), "m1")
		p.setStatus(web, withConditions(pods(1, 4, 1, 3), underway, refused), "m2")
		p.Expect(p.status(web)).To(And(be(prism.HealthProgressing), beQuiet()), "its ServiceAccount may be a moment behind")
		p.pass(10 * time.Second)
		p.Expect(p.status(web)).To(And(haveOnly("PodsRefused", "in m1:", "FailedCreate: exceeded quota: small"),
			in("m2", be(prism.HealthProgressing), HaveField("HealthMessage", ContainSubstring("exceeded quota")))))
	})
}

func TestTheRefusalOfAnEarlierRevisionIsNoFaultWhileItsCureStarts(t *testing.T) {
	scenario(t, []string{deployment("web", "v1", "")}, func(p *plane) {
		p.setStatus(web, withConditions(pods(1, 1, 1, 0), underway, unavailable, refused), "m1", "m2")
		p.pass(time.Minute)
		p.Expect(p.status(web)).To(And(be(prism.HealthProgressing), beQuiet()))
		p.setStatus(web, withConditions(pods(1, 1, 1, 1), underway, unavailable, refused), "m1")
		p.pass(10 * time.Second)
		p.Expect(p.status(web)).To(haveOnly("PodsRefused", "in m1:"), "no further pod has been made")
	})
}

func TestAPodThatCannotBeDeletedIsNotARefusedOne(t *testing.T) {
	scenario(t, []string{deployment("web", "v1", "")}, func(p *plane) {
		undeleted := `{type: ReplicaFailure, status: "True", reason: FailedDelete}`
		p.setStatus(web, withConditions(pods(1, 4, 3, 4), timedOut, undeleted), "m1", "m2")
		p.pass(time.Minute)
		p.Expect(p.status(web)).To(haveOnly("RolloutStuck", "FailedDelete"))
	})
}

func TestACustomKindsOwnMessageIsShownMasked(t *testing.T) {
	for status, want := range map[string]string{
		`{conditions: [{type: Ready, status: "False", reason: Down, message: "no route to db"}]}`: "(Down: no route to db)",
		`{phase: Failed, message: 'spec.key: Invalid value: "hush": too short'}`:                  "(Failed: spec.key: Invalid value: ***: too short)",
	} {
		scenario(t, []string{`{apiVersion: example.com/v1, kind: Widget, metadata: {namespace: ns, name: widget}}`}, func(p *plane) {
			p.setStatus(widget, applied("Unhealthy", "status: "+status), "m1", "m2")
			p.pass(10 * time.Minute)
			p.Expect(p.status(widget)).To(And(haveOnly("Unhealthy", want), in("m1", HaveField("HealthMessage", HaveSuffix(want)))))
		})
	}
}

// warn puts an Event that has recurred for so long.
func (p *plane) warn(about *model.Meta, reason string, lasted time.Duration, count int) {
	_, event := p.decode(fmt.Sprintf(`{apiVersion: v1, kind: Event, metadata: {namespace: %s, name: e, resourceVersion: "%d"},
  involvedObject: {apiVersion: %s, kind: %s, namespace: %[1]s, name: %[5]s, uid: %[6]q}, reason: %s, message: it broke,
  firstTimestamp: %q, lastTimestamp: %q, count: %d}`, about.Namespace, p.nextVersion()+1000, about.APIVersion, about.Kind, about.Name, about.UID,
		reason, time.Now().Add(-lasted).Format(time.RFC3339), time.Now().Format(time.RFC3339), count))
	p.put(model.WarningOf(event.(*model.Template)))
	p.live.Flush()
}

func TestAStatusThatCannotBeWrittenIsAFindingWhileKarmadaRetries(t *testing.T) {
	running(t, "", func(p *plane) {
		template := &p.live.Result(web).Template.Meta
		p.warn(template, "AggregateStatusFailed", time.Second, 8)
		p.Expect(p.status(web)).To(beQuiet(), "one failure is soon retried")
		p.warn(template, "AggregateStatusFailed", time.Minute, 2)
		p.Expect(p.status(web)).To(beQuiet(), "those were two brief ones")
		p.warn(template, "AggregateStatusFailed", time.Minute, 14)
		p.Expect(p.status(web)).To(And(be(prism.HealthHealthy), haveOnly("StatusNotWritten", "it broke")))
		p.pass(8 * time.Minute)
		p.Expect(p.status(web)).To(beQuiet(), "a retry was due long ago")
	})
}

func TestAnOldReportIsNotHealthyWhileTheStatusCannotBeRead(t *testing.T) {
	running(t, "", func(p *plane) {
		p.warn(&p.work(web, "m1").work.Meta, "ReflectStatusFailed", time.Minute, 14)
		p.Expect(p.status(web)).To(And(in("m1", be(prism.HealthUnknown)), in("m2", be(prism.HealthHealthy)),
			haveOnly("StatusNotCollected", "in m1", "read its status: it broke")))
	})
}
