package timeline_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/history/timeline"
)

var noon = time.Date(2025, 3, 1, 12, 0, 0, 0, time.UTC)

// sent is an entry in which so many ConfigMaps went to a cluster.
func sent(namespace, name string, at time.Duration, cluster string, objects int) *prism.PropagationChange {
	entry := &prism.PropagationChange{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	stamp := metav1.NewMicroTime(noon.Add(at))
	for i := range objects {
		entry.Status.Effects = append(entry.Status.Effects, prism.Effect{
			Object: prism.ObjectReference{APIVersion: "v1", Kind: "ConfigMap", Namespace: namespace, Name: fmt.Sprint("c", i)},
			Time:   stamp, LastTime: stamp,
			After: &prism.Standing{State: prism.StatePropagated, Clusters: []prism.ClusterStanding{{Name: cluster}}},
		})
	}
	return entry
}

func ask(tb testing.TB, name string, options prism.TimelineOptions, history ...*prism.PropagationChange) *prism.Timeline {
	tb.Helper()
	question, err := timeline.Parse(name, options)
	NewWithT(tb).Expect(err).NotTo(HaveOccurred())
	return question.Answer(slices.Values(history), noon, noon.Add(24*time.Hour), nil)
}

func TestPagesHaveEachEntryOnceThoughTimesAreEqual(t *testing.T) {
	history := []*prism.PropagationChange{
		sent("a", "x", 0, "oslo", 1), sent("a", "y", 0, "oslo", 1), sent("a", "z", 0, "oslo", 1),
		sent("a", "late", time.Hour, "oslo", 1), sent("b", "x", 2*time.Hour, "oslo", 1),
	}
	var names []string
	for options := (prism.TimelineOptions{Limit: 1}); len(names) < 10; {
		page := ask(t, "all", options, history...)
		names = append(names, page.Entries[0].Name)
		if options.From = page.Next; page.Next == "" {
			break
		}
	}
	g := NewWithT(t)
	g.Expect(names).To(Equal([]string{"late", "z", "y", "x"}))
	earlier := ask(t, "all", prism.TimelineOptions{From: "2025-03-01T12:30:00Z"}, history...)
	g.Expect(earlier.Entries).To(HaveLen(3))
	g.Expect(earlier.Entries[2].Effects).To(ConsistOf(HaveField("Objects", HaveLen(2))), "it joins the namespaces")
	g.Expect(earlier.Periods[:2]).To(HaveExactElements(HaveField("Entries", int32(3)), HaveField("Entries", int32(1))))
}

func TestASubjectNarrowsEntriesAndTheirEffects(t *testing.T) {
	g, all := NewWithT(t), prism.TimelineOptions{}
	history := []*prism.PropagationChange{sent("a", "x", 0, "oslo", 3), sent("a", "y", time.Minute, "rome", 1)}
	g.Expect(ask(t, "configmap:c2", all, history...).Entries).To(ConsistOf(
		HaveField("Effects", ConsistOf(HaveField("Objects", ConsistOf(HaveField("Name", "c2")))))))
	g.Expect(history[0].Status.Effects).To(HaveLen(3))
	g.Expect(ask(t, "cluster.cluster.karmada.io:rome", all, history...).Entries).To(ConsistOf(HaveField("Name", "y")))
	g.Expect(ask(t, "configmap:other", all, history...).Coverage).To(HavePrefix("No change is recorded since 2025-03-01T12:00:00Z."))
}

func TestMistakesAreRefused(t *testing.T) {
	g := NewWithT(t)
	for _, name := range []string{"web", "ConfigMap:web", "configmap:"} {
		g.Expect(timeline.Parse(name, prism.TimelineOptions{})).Error().To(HaveOccurred(), name)
	}
	for _, options := range []prism.TimelineOptions{{From: "yesterday"}, {Limit: -1}, {Limit: 101}} {
		g.Expect(timeline.Parse("all", options)).Error().To(HaveOccurred(), "%v", options)
	}
}

func vast() (history []*prism.PropagationChange) {
	for i := range 20000 {
		history = append(history, sent("a", fmt.Sprint(i), time.Duration(i)*time.Second, "oslo", 1))
	}
	return append(history, sent("a", "wide", 10*time.Hour, "rome", 5000))
}

func TestAVastHistoryHasASmallAnswer(t *testing.T) {
	g, answer := NewWithT(t), ask(t, "all", prism.TimelineOptions{}, vast()...)
	g.Expect(answer.Total).To(BeEquivalentTo(20001))
	g.Expect(answer.Entries[0].Effects).To(ConsistOf(HaveField("FurtherObjects", int32(4995))))
	data, err := json.Marshal(answer)
	g.Expect(len(data), err).To(BeNumerically("<", 20_000))
}

func BenchmarkAVastHistory(b *testing.B) {
	history := vast()
	for b.Loop() {
		ask(b, "all", prism.TimelineOptions{}, history...)
	}
}
