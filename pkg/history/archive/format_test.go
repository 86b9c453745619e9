package archive

import (
	"os"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// everyField returns a batch that sets each field of the first format.
func everyField(at time.Time) Batch {
	p := newPart("shop", "move", at, 2)
	p.FurtherCauses, p.Unwatched = 3, &prism.Unwatched{Since: new(metav1.NewTime(at.Add(-time.Hour).Truncate(time.Second).Local()))}
	p.Causes[0].Object = prism.ObjectReference{APIVersion: "policy.karmada.io/v1alpha1", Kind: "PropagationPolicy", Namespace: "shop", Name: "web"}
	p.Causes[0].FurtherPaths, p.Causes[0].User = 2, "alice"
	after := standingIn("east", "west")
	after.Health, after.Policy = "Healthy", &prism.PolicyReference{Kind: "PropagationPolicy", Namespace: "shop", Name: "web"}
	after.Clusters[1].Overrides = []prism.PolicyReference{{Kind: "OverridePolicy", Namespace: "shop", Name: "mirror"}}
	e := &p.Effects[0]
	e.After, e.LastTime, e.Count, e.Rewritten, e.Writes = after, micro(at.Add(1500*time.Millisecond)), 4, []string{"east"}, []string{"CreateWork", "UpdateWork"}
	p.Effects[1].After = nil

	clusterWide := Part{Name: "move"}
	clusterWide.Effects = []prism.Effect{{
		Object: prism.ObjectReference{APIVersion: "v1", Kind: "PersistentVolume", Name: "disk"}, Time: micro(at), LastTime: micro(at), After: after,
	}}
	b := newBaseline("web", at, after)
	b.Transitions = []Transition{{Type: "Ready", Status: metav1.ConditionTrue, At: at.Unix()}}
	return Batch{
		Parts: []Part{p, clusterWide}, Baselines: []*Baseline{b, newBaseline("gone", at, nil)},
		Authors: []Author{{Edit: "digest", User: "alice", At: at}},
	}
}

func expectEveryField(g Gomega, r *replica, batch Batch) {
	g.Expect(r.told).To(HaveLen(len(batch.Parts)))
	for _, p := range batch.Parts {
		g.Expect(r.told[entryKey{p.Namespace, p.Name}].Status).To(Equal(p.PropagationChangeStatus))
	}
	g.Expect(r.standings).To(ConsistOf(batch.Baselines[0]))
	g.Expect(r.Author("digest")).To(Equal("alice"))
	g.Expect(r.gaps("shop")).To(BeEmpty())
}

func TestEveryFieldIsReadAsItWasWritten(t *testing.T) {
	s := newServer()
	batch := everyField(time.Now())
	s.open(t, small).add(batch)
	expectEveryField(NewWithT(t), s.open(t, Limits{}), batch)
}

// The fixture is never written again: it stands for what installed Prisms have stored.
// Beside everyField, it has an entry of the namespace busy that a horizon in its second ConfigMap hides.
func TestTheFirstFormatStillOpensWholeAndTakesMore(t *testing.T) {
	g, s := NewWithT(t), newServer()
	text, err := os.ReadFile("testdata/format-1.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	var list corev1.ConfigMapList
	g.Expect(yaml.UnmarshalStrict(text, &list)).To(Succeed())
	for i := range list.Items {
		s.store(&list.Items[i])
	}
	start := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)
	at := start.Add(time.Minute + 123456*time.Microsecond)
	batch := everyField(at)
	r := s.open(t, small)
	expectEveryField(g, r, batch)
	g.Expect(r.since(Scope{Namespace: "shop"})).To(BeTemporally("==", start))
	g.Expect(r.since(Scope{Namespace: "busy"})).To(BeTemporally("==", at))
	g.Expect(r.LastWrite()).To(BeTemporally("==", at))

	later := newPart("shop", "later", time.Now(), 1)
	r.add(Batch{Parts: []Part{later}})
	batch.Parts = append(batch.Parts, later)
	expectEveryField(g, s.open(t, Limits{}), batch)
}
