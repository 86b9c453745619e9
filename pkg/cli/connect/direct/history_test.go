package direct_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/fake"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/history/archive"
	"github.com/karmada-prism/prism/pkg/history/topic"
)

var inShop = archive.Scope{Namespace: "shop"}

// storeHistory gives a plane the ConfigMaps of an archive with one entry.
func storeHistory(t *testing.T, p *plane) {
	g, core, now := NewWithT(t), fake.NewClientset().CoreV1(), metav1.NewMicroTime(time.Now())
	part := archive.Part{Namespace: "shop", Name: "first"}
	part.Effects = []prism.Effect{{
		Object: prism.ObjectReference{APIVersion: "v1", Kind: "ConfigMap", Namespace: "shop", Name: "prices"},
		Time:   now, LastTime: now, After: &prism.Standing{State: prism.StatePropagated},
	}}
	writer := archive.New(core, "karmada-system", archive.Limits{Age: time.Hour, Bytes: 1 << 20}, archive.Receiver{})
	g.Expect(writer.Load(t.Context())).To(Succeed())
	g.Expect(writer.Append(t.Context(), archive.Batch{Parts: []archive.Part{part}})).To(Succeed())
	list, err := core.ConfigMaps("karmada-system").List(t.Context(), metav1.ListOptions{})
	g.Expect(err).NotTo(HaveOccurred())
	for _, configMap := range list.Items {
		configMap.APIVersion, configMap.Kind, configMap.ResourceVersion = "v1", "ConfigMap", "1"
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&configMap)
		g.Expect(err).NotTo(HaveOccurred())
		p.objects = append(p.objects, &unstructured.Unstructured{Object: content})
	}
}

func TestTheStoredHistoryIsReadOnceAndOnlyWhenAskedFor(t *testing.T) {
	g, p, answers := connected(t, func(p *plane) { storeHistory(t, p) })
	load := And(HaveField("Resource", "configmaps"), HaveField("Namespace", "karmada-system"), HaveField("Name", ""))
	g.Expect(answers.Binding(t.Context(), "shop", "configmap:prices")).NotTo(BeNil())
	g.Expect(p.requests()).NotTo(ContainElement(load))

	g.Expect(answers.Changes(t.Context(), inShop, topic.Object("configmap:prices"))).To(And(
		HaveField("Items", ConsistOf(HaveField("Name", "first"))), HaveField("Since", Not(BeNil()))))
	asked := len(p.requests())
	g.Expect(answers.Changes(t.Context(), archive.Scope{Namespace: "lab"})).To(HaveField("Items", BeEmpty()))
	g.Expect(p.requests()[:asked]).To(ContainElement(load))
	g.Expect(p.requests()[asked:]).NotTo(ContainElement(load))
}

func TestAHistoryThatMayNotBeReadIsNotTakenForNone(t *testing.T) {
	g, _, answers := connected(t, nil)
	g.Expect(answers.Changes(t.Context(), inShop)).To(And(HaveField("Items", BeEmpty()), HaveField("Since", BeNil())))

	_, _, answers = connected(t, func(p *plane) { p.forbidden = []string{"configmaps", "apiservices"} })
	g.Expect(answers.Changes(t.Context(), inShop)).Error().To(And(
		MatchError(apierrors.IsForbidden, "IsForbidden"), MatchError(ContainSubstring("list ConfigMaps in karmada-system"))))
}
