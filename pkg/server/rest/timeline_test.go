package rest

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/history/archive"
)

type guardedHistory struct {
	fakeBackend
	all bool
}

func (*guardedHistory) Coverage(archive.Scope) (time.Time, []prism.Gap) { return time.Now(), nil }
func (g *guardedHistory) ShowsAllHistory(context.Context) (bool, error) { return g.all, nil }

func TestATimelineHasOnlyTheNamespacesThatItsCallerMayRead(t *testing.T) {
	g, backend := NewWithT(t), &guardedHistory{}
	r := New(backend, history)
	for _, namespace := range []string{"", "shop", "bank"} {
		r.SetChange(namespace, "in-"+namespace, &prism.PropagationChange{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "in-" + namespace},
			Status:     prism.PropagationChangeStatus{Effects: []prism.Effect{{Time: metav1.NowMicro()}}},
		})
	}
	storage, options := &timelines{r.changes, r.clusterChanges}, &prism.TimelineOptions{}
	only := func(name string) OmegaMatcher {
		return And(HaveField("Total", int32(1)), HaveField("Entries", ConsistOf(HaveField("Name", name))))
	}
	g.Expect(storage.Get(inShop, "all", options)).To(And(only("in-shop"), HaveField("Gaps", BeEmpty())))
	g.Expect(storage.Get(inAll, "all", options)).To(And(only("in-"), HaveField("Gaps", ConsistOf(HaveField("Reason", prism.GapNotVisible)))))
	backend.all = true
	g.Expect(storage.Get(inAll, "all", options)).To(And(HaveField("Entries", HaveLen(3)), HaveField("Gaps", BeEmpty())))
	g.Expect(storage.Get(inShop, "all", options)).To(only("in-shop"))
}
