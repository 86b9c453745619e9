package rest

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/watch"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/history/archive"
	"github.com/karmada-prism/prism/pkg/model"
)

var noon = time.Date(2025, 3, 1, 12, 0, 0, 0, time.UTC)

// historian has gaps of every sort, and records the scopes that it is asked about.
type historian struct {
	fakeBackend
	scopes []archive.Scope
}

func (*historian) Gaps(engine.Scope) []prism.Gap {
	return []prism.Gap{{Reason: prism.GapSettingUnknown}, {Reason: prism.GapCutOff}}
}

func (h *historian) Coverage(scope archive.Scope) (time.Time, []prism.Gap) {
	h.scopes = append(h.scopes, scope)
	return noon, []prism.Gap{{Reason: prism.GapNotRecorded}}
}

func record(r *Group, name string, effect prism.Effect, causes ...prism.Cause) {
	effect.Object = prism.ObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "shop", Name: name}
	r.SetChange("shop", name, &prism.PropagationChange{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name},
		Status:     prism.PropagationChangeStatus{Causes: causes, Effects: []prism.Effect{effect}},
	})
}

func TestTheHistoryHasItsOwnGapsAndSyncsNoView(t *testing.T) {
	g, backend, all := NewWithT(t), &historian{}, &internalversion.ListOptions{}
	r := New(backend, history)
	covered := And(HaveField("Since.Time", noon),
		HaveField("Gaps", ConsistOf(HaveField("Reason", prism.GapCutOff), HaveField("Reason", prism.GapNotRecorded))))
	g.Expect(r.changes.List(inShop, all)).To(covered)
	g.Expect(r.changes.List(inAll, all)).To(covered)
	g.Expect(r.clusterChanges.List(inAll, all)).To(covered)
	g.Expect(backend.scopes).To(Equal([]archive.Scope{{Namespace: "shop"}, {AllNamespaces: true}, {}}))
	g.Expect(r.changes.Get(inShop, "absent", &metav1.GetOptions{})).Error().To(MatchError(apierrors.IsNotFound, "IsNotFound"))
	g.Expect(backend.synced).To(BeEmpty())
	g.Expect(r.changes.Categories()).To(BeEmpty())

	backend.starting = true
	g.Expect(r.changes.List(inShop, all)).Error().To(MatchError(apierrors.IsServiceUnavailable, "IsServiceUnavailable"))
}

func TestSelectorsOfTheHistory(t *testing.T) {
	g, r := NewWithT(t), New(&historian{}, history)
	own := prism.PolicyReference{Kind: "PropagationPolicy", Namespace: "shop", Name: "web"}
	wide := prism.PolicyReference{Kind: "ClusterPropagationPolicy", Name: "web"}
	override := prism.PolicyReference{Kind: "OverridePolicy", Namespace: "shop", Name: "web"}
	in := func(clusters ...prism.ClusterStanding) *prism.Standing { return &prism.Standing{Clusters: clusters} }
	oslo, rome := prism.ClusterStanding{Name: "oslo"}, prism.ClusterStanding{Name: "rome"}
	record(r, "held", prism.Effect{After: &prism.Standing{Policy: &own}, LastTime: metav1.NewMicroTime(noon)})
	record(r, "edited", prism.Effect{}, prism.Cause{Object: model.PolicyKey(wide).Reference()})
	record(r, "reported", prism.Effect{}, prism.Cause{Object: model.ClusterKey("oslo").Reference()})
	record(r, "left", prism.Effect{Before: in(oslo, rome), After: in(rome)})
	record(r, "scaled", prism.Effect{Before: in(oslo, rome), After: in(oslo, prism.ClusterStanding{Name: "rome", Replicas: new(int32(2))})})
	record(r, "rewritten", prism.Effect{Before: in(oslo, rome), After: in(oslo, rome), Rewritten: []string{"oslo"}})
	record(r, "bared", prism.Effect{Before: in(prism.ClusterStanding{Name: "rome", Overrides: []prism.PolicyReference{override}}), After: in(rome)})
	for selector, want := range map[string][]string{
		"object=deployment.apps:left":              {"left"},
		"object=deployment:left":                   nil,
		"object=propagationpolicy:web":             {"held"},
		"object=clusterpropagationpolicy:web":      {"edited"},
		"object=overridepolicy:web":                {"bared"},
		"cluster=oslo":                             {"left", "reported", "rewritten"},
		"cluster=rome":                             {"bared", "scaled"},
		"cluster=oslo,object=deployment.apps:left": {"left"},
		"since=2025-03-01T13:00:00+01:00":          {"held"},
		"since=2025-03-01T12:00:00.001Z":           nil,
	} {
		list, err := r.changes.List(inShop, &internalversion.ListOptions{FieldSelector: fields.ParseSelectorOrDie(selector)})
		g.Expect(err).NotTo(HaveOccurred())
		var found []string
		for _, entry := range list.(*prism.PropagationChangeList).Items {
			found = append(found, entry.Name)
		}
		g.Expect(found).To(Equal(want), selector)
	}

	scheme, err := NewScheme()
	g.Expect(err).NotTo(HaveOccurred())
	for field, want := range map[string]string{"since": "RFC 3339", "object": "the name of a view", "cause": "use metadata.name"} {
		_, _, err := scheme.ConvertFieldLabel(prism.SchemeGroupVersion.WithKind("PropagationChange"), field, "1h")
		g.Expect(err).To(MatchError(ContainSubstring(want)))
	}
}

func TestAnEntryIsWatchedAsItGrowsAndExpires(t *testing.T) {
	g, r := NewWithT(t), New(&historian{}, history)
	stream, err := r.changes.Watch(inShop, &internalversion.ListOptions{})
	g.Expect(err).NotTo(HaveOccurred())
	defer stream.Stop()
	record(r, "web", prism.Effect{})
	record(r, "web", prism.Effect{Count: 2})
	r.SetChange("shop", "web", nil)
	for _, want := range []watch.EventType{watch.Added, watch.Modified, watch.Deleted} {
		g.Expect((<-stream.ResultChan()).Type).To(Equal(want))
	}
}

func TestTheTableOfTheHistory(t *testing.T) {
	g, r := NewWithT(t), New(&historian{}, history)
	cause := prism.Cause{
		Object: model.ClusterKey("oslo").Reference(), Operation: prism.OperationUpdated, Paths: []string{"/spec/taints"}, Manager: "a\nb",
	}
	record(r, "web", prism.Effect{
		Time:   metav1.NewMicroTime(noon),
		Before: &prism.Standing{Clusters: []prism.ClusterStanding{{Name: "oslo"}}}, After: &prism.Standing{State: prism.StateBlocked},
	}, cause, cause)
	entry, err := r.changes.Get(inShop, "web", &metav1.GetOptions{})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(r.changes.ConvertToTable(inShop, entry, nil)).To(HaveField("Rows", ConsistOf(HaveField("Cells", Equal([]any{
		"web", "2025-03-01T12:00:00Z", "Cluster oslo updated +1", "a b", "Deployment web", "clusters oslo → none +1", "/spec/taints",
	})))))
}
