package interpreters

import (
	"encoding/json"
	"regexp"
	"testing"

	"github.com/karmada-io/karmada/pkg/util"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// The descheduler and failover read these reports, and so does Karmada's own aggregation once the scripts are gone.
func TestAReportHasAllThatKarmadasOwnHas(t *testing.T) {
	g := NewWithT(t)
	fields := func(item report) (all map[string]any) {
		g.Expect(json.Unmarshal(item.Status.Raw, &all)).To(Succeed())
		delete(all, "conditions")
		return all
	}
	for _, kind := range []string{deployment, statefulSet, daemonSet, job} {
		w := newWorkload(g, kind, 5, rolling)
		var member *unstructured.Unstructured
		switch kind {
		case job:
			member = w.copyWith(`active: 1, succeeded: 2, failed: 3, startTime: "2026-01-01T00:00:00Z",
				completionTime: "2026-01-02T00:00:00Z", conditions: [{type: Complete, status: "True"}]`)
		case daemonSet:
			member = w.copyWith(`observedGeneration: 7, desiredNumberScheduled: 8, currentNumberScheduled: 6,
				updatedNumberScheduled: 5, numberReady: 4, numberAvailable: 3,
				numberUnavailable: 2, numberMisscheduled: 1`)
		default:
			member = w.copyOf(pods{5, 4, 3, 2}, `{type: Available, status: "False"}`)
		}
		ours, theirs := w.reflect(member), w.reflectAsStock(member)
		for name, value := range fields(theirs) {
			g.Expect(fields(ours)).To(HaveKeyWithValue(name, value), kind)
		}
		g.Expect(stock.AggregateStatus(w.Unstructured, []report{ours})).Error().NotTo(HaveOccurred())
	}
}

func TestAReportLeavesOutTimesThatChangeWithoutNews(t *testing.T) {
	w := newWorkload(NewWithT(t), deployment, 1, "")
	at := func(time string) report {
		return w.reflect(w.copyOf(running(1), `{type: Progressing, status: "True", lastUpdateTime: "`+time+`"}`))
	}
	w.Expect(at("2026-01-01T00:00:00Z")).To(Equal(at("2026-01-02T00:00:00Z")))
}

func TestReportsFromBeforeTheScriptsAreJudgedByTheirHealth(t *testing.T) {
	for _, kind := range []string{deployment, statefulSet, daemonSet} {
		w := newWorkload(NewWithT(t), kind, 2, rolling)
		w.aggregate(w.reflect(w.copyOf(running(2))), w.reflectAsStock(w.copyOf(pods{2, 1, 1, 1})))
		w.expectDone(false)
		w.aggregate(w.reflect(w.copyOf(running(2))), w.reflectAsStock(w.copyOf(running(2))))
		w.expectDone(true)
	}
}

// Karmada's deploymentReplicasSyncer acts only while status.replicas is the sum, and copies it into the spec.
func TestRetainedReplicasAreSummed(t *testing.T) {
	w := newWorkload(NewWithT(t), deployment, 2, "")
	w.SetLabels(map[string]string{util.RetainReplicasLabel: util.RetainReplicasValue})
	w.run(running(2), running(2))
	w.Expect(w.count("replicas")).To(BeEquivalentTo(4))
	w.scale(4)
	w.run(running(2), running(2))
	w.expectDone(true)
}

func TestDividedCountsAreKarmadasOwn(t *testing.T) {
	w := newWorkload(NewWithT(t), deployment, 5, "")
	reports := []report{w.reflect(w.copyOf(pods{3, 4, 2, 3})), w.reflect(w.copyOf(pods{2, 2, 2, 1}))}
	summed, err := stock.AggregateStatus(w.Unstructured, reports)
	w.Expect(err).NotTo(HaveOccurred())
	w.aggregate(reports...)
	unstructured.RemoveNestedField(w.Object, "status", "conditions")
	w.Expect(w.Object["status"]).To(Equal(summed.Object["status"]))
}

func TestFunctionsThatScriptsShareAreTheSame(t *testing.T) {
	g, first := NewWithT(t), map[string]string{}
	function := regexp.MustCompile(`(?ms)^local function (\w+)\(.*?^end$`)
	for _, kind := range []string{deployment, statefulSet, daemonSet, job} {
		for _, match := range function.FindAllStringSubmatch(scripts(g, kind).StatusAggregation.LuaScript, -1) {
			// These two go by the kind's fields.
			if name := match[1]; first[name] == "" {
				first[name] = match[0]
			} else if name != "lack" && name != "condition" {
				g.Expect(match[0]).To(Equal(first[name]), kind)
			}
		}
	}
	g.Expect(first).To(HaveKey("placement"))
}
