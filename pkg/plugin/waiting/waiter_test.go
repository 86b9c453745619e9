package waiting_test

import (
	"context"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata/fake"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/plugin/backend"
	"github.com/karmada-prism/prism/pkg/plugin/kinds"
	"github.com/karmada-prism/prism/pkg/plugin/waiting"
	"github.com/karmada-prism/prism/pkg/state"
)

// scene is a control plane with a ConfigMap and an override, and a Prism that may trail it.
type scene struct {
	backend.Backend
	template, override *metav1.PartialObjectMetadata
	view, dependency   *prism.EffectiveBinding
	match              *prism.PolicyMatch
	options            waiting.Options
}

func newScene() *scene {
	stored := func(apiVersion, kind, name string) *metav1.PartialObjectMetadata {
		return &metav1.PartialObjectMetadata{
			TypeMeta:   metav1.TypeMeta{APIVersion: apiVersion, Kind: kind},
			ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name, UID: "1", ResourceVersion: "9"},
		}
	}
	return &scene{
		template: stored("v1", "ConfigMap", "settings"),
		override: stored("policy.karmada.io/v1alpha1", "OverridePolicy", "tint"),
		view: &prism.EffectiveBinding{Status: prism.EffectiveBindingStatus{
			State: prism.StatePropagated, Health: prism.HealthHealthy,
			Observed: &prism.ObservedVersion{UID: "1", ResourceVersion: "9"},
			Clusters: []prism.TargetCluster{{
				Name: "paris", Work: prism.WorkApplied, Health: prism.HealthHealthy,
				Overrides: []prism.AppliedOverride{
					{Policy: prism.PolicyReference{Kind: "OverridePolicy", Namespace: "shop", Name: "tint"}},
				},
			}},
			Conditions: []metav1.Condition{
				{Type: prism.ConditionRendered, Status: "True"}, {Type: prism.ConditionApplied, Status: "True"},
				{Type: prism.ConditionHealthy, Status: "True"},
			},
		}},
		match: &prism.PolicyMatch{ObjectMeta: metav1.ObjectMeta{
			Namespace: "shop", Name: "overridepolicy:tint",
			UID: types.UID(state.DerivedID("shop/overridepolicy:tint", "1")),
		}},
		options: waiting.Options{
			Goal: waiting.Healthy, Keys: []state.Key{{Kind: "ConfigMap", Namespace: "shop", Name: "settings"}},
		},
	}
}

func found[View any](view *View) (*View, error) {
	if view == nil {
		return nil, apierrors.NewNotFound(schema.GroupResource{}, "view")
	}
	return view, nil
}

func (s *scene) Binding(_ context.Context, _, name string) (*prism.EffectiveBinding, error) {
	if name == "secret:db" {
		return found(s.dependency)
	}
	return found(s.view)
}

func (s *scene) Match(context.Context, string, string) (*prism.PolicyMatch, error) {
	return found(s.match)
}

func (s *scene) check(t *testing.T) waiting.Report {
	t.Helper()
	report, err := s.waiter(t).Check(t.Context())
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return report
}

func (s *scene) waiter(t *testing.T) *waiting.Waiter {
	t.Helper()
	g := NewWithT(t)
	scheme, stored := fake.NewTestScheme(), []runtime.Object{s.template}
	g.Expect(metav1.AddMetaToScheme(scheme)).To(Succeed())
	if s.override != nil {
		stored = append(stored, s.override)
	}
	objects := &backend.Objects{Catalog: kinds.Builtin(), Metadata: fake.NewSimpleMetadataClient(scheme, stored...)}
	return waiting.New(s, objects, s.options)
}

func TestAServerWithoutHealthIsAnError(t *testing.T) {
	s := newScene()
	s.view.Status.Observed, s.view.Status.Conditions = nil, s.view.Status.Conditions[:2]
	_, err := s.waiter(t).Check(t.Context())
	NewWithT(t).Expect(err).To(MatchError(waiting.ErrOldServer))
}

func TestAWorkloadIsTakenOnTrustOnlyIfItsHealthIsAssumed(t *testing.T) {
	g, s := NewWithT(t), newScene()
	cluster := &s.view.Status.Clusters[0]
	cluster.ReportedReplicas = new(int32)
	g.Expect(s.check(t).Assumptions).To(BeEmpty())
	cluster.HealthMessage = "assumes that the member took the last change"
	g.Expect(s.check(t).Assumptions).To(ConsistOf(ContainSubstring("taken on trust")))
}

func TestAGreenViewPassesOnlyIfItIsCurrent(t *testing.T) {
	report := newScene().check(t)
	NewWithT(t).Expect(report.Passes()).To(BeTrue())
	NewWithT(t).Expect(report.Assumptions).To(ConsistOf(ContainSubstring("taken on trust")))

	for name, change := range map[string]func(*scene){
		"the template was edited":     func(s *scene) { s.template.ResourceVersion = "10" },
		"the template was replaced":   func(s *scene) { s.template.UID = "2" },
		"the template is on its way":  func(s *scene) { s.view = nil },
		"the template is going":       func(s *scene) { s.template.DeletionTimestamp = &metav1.Time{} },
		"the server names no version": func(s *scene) { s.view.Status.Observed = nil },
		"an override was edited":      func(s *scene) { s.override.Generation++ },
		"an override was replaced":    func(s *scene) { s.override.UID = "2" },
		"an override was created":     func(s *scene) { s.match = nil },
		"an override was deleted":     func(s *scene) { s.override = nil },
		"the health is a new value":   func(s *scene) { s.view.Status.Health = "Sleepy" },
		"no health is known":          func(s *scene) { s.view.Status.Health = "" },
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene()
			change(s)
			NewWithT(t).Expect(s.check(t).Passes()).To(BeFalse())
		})
	}
}

func TestUncheckedPassesAndSaysSo(t *testing.T) {
	g, s := NewWithT(t), newScene()
	s.view.Status.Health = prism.HealthUnchecked
	report := s.check(t)
	g.Expect(report.Passes()).To(BeTrue())
	g.Expect(report.Items).To(ConsistOf(
		And(HaveField("Unchecked", true), HaveField("Caveat", ContainSubstring("No interpreter")))))
}

func TestAnExemptObjectAloneIsNoPass(t *testing.T) {
	g, s := NewWithT(t), newScene()
	s.view.Status.State, s.view.Status.Conditions = prism.StateUnmatched, nil
	g.Expect(s.check(t).Count(waiting.Behind)).To(Equal(1))
	s.options.AllowUnmatched = true
	report := s.check(t)
	g.Expect(report.Count(waiting.Exempt)).To(Equal(1))
	g.Expect(report.Passes()).To(BeFalse())
}

func TestAFailedDependencyHoldsAnObjectUp(t *testing.T) {
	g, s := NewWithT(t), newScene()
	s.view.Status.Dependencies = []prism.Dependency{{Resource: prism.ObjectReference{APIVersion: "v1", Kind: "Secret", Name: "db"}}}
	s.dependency = &prism.EffectiveBinding{Status: prism.EffectiveBindingStatus{State: prism.StatePropagated}}
	g.Expect(s.check(t).Passes()).To(BeTrue())
	s.dependency.Status.State = prism.StateFailed
	g.Expect(s.check(t).Items).To(ConsistOf(And(HaveField("Standing", waiting.Behind), HaveField("Summary", ContainSubstring("Secret db")))))
}
