package wait

import (
	"context"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata/fake"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/input/kinds"
	"github.com/karmada-prism/prism/pkg/input/members"
	"github.com/karmada-prism/prism/pkg/model"
)

// scene is a control plane with a ConfigMap and an override, and a Prism that may trail it.
type scene struct {
	connect.Views
	template, binding, override, secret *metav1.PartialObjectMetadata
	view, dependency                    *prism.EffectiveBinding
	match                               *prism.PolicyMatch
	options                             Options
	stored                              *fake.FakeMetadataClient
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
		binding:  stored("work.karmada.io/v1alpha2", "ResourceBinding", "settings-configmap"),
		secret:   stored("v1", "Secret", "db"),
		override: stored("policy.karmada.io/v1alpha1", "OverridePolicy", "tint"),
		view: &prism.EffectiveBinding{Status: prism.EffectiveBindingStatus{
			State: prism.StatePropagated, Health: prism.HealthHealthy,
			Observed: &prism.ObservedVersion{UID: "1", ResourceVersion: "9"},
			Binding:  &prism.BindingReference{Namespace: "shop", Name: "settings-configmap", Generation: 1},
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
			UID: types.UID(model.DerivedID("shop/overridepolicy:tint", "1")),
		}},
		options: Options{
			Goal: Healthy, Keys: []model.Key{{Kind: "ConfigMap", Namespace: "shop", Name: "settings"}},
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

func (s *scene) check(t *testing.T) Status {
	t.Helper()
	status, err := s.waiter(t).Check(t.Context())
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return status
}

func (s *scene) waiter(t *testing.T) *Waiter {
	t.Helper()
	g := NewWithT(t)
	scheme, stored := fake.NewTestScheme(), []runtime.Object{s.template, s.binding, s.secret}
	g.Expect(metav1.AddMetaToScheme(scheme)).To(Succeed())
	if s.override != nil {
		stored = append(stored, s.override)
	}
	s.stored = fake.NewSimpleMetadataClient(scheme, stored...)
	objects := &connect.Objects{Access: &members.Access{Catalog: kinds.Builtin()}, Metadata: s.stored}
	return New(s, objects, s.options)
}

func TestAGreenViewPassesOnlyIfItIsCurrent(t *testing.T) {
	NewWithT(t).Expect(newScene().check(t).Verdict()).To(Equal(prism.VerdictPass))

	for name, change := range map[string]func(*scene){
		"the template was edited":     func(s *scene) { s.template.ResourceVersion = "10" },
		"the template was replaced":   func(s *scene) { s.template.UID = "2" },
		"the template is on its way":  func(s *scene) { s.view = nil },
		"the template is going":       func(s *scene) { s.template.DeletionTimestamp = &metav1.Time{} },
		"the server names no version": func(s *scene) { s.view.Status.Observed = nil },
		"the binding was edited":      func(s *scene) { s.binding.Generation = 2 },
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
			NewWithT(t).Expect(s.check(t).Verdict()).To(Equal(prism.VerdictFail))
		})
	}
}

func TestUncheckedPassesAndSaysSo(t *testing.T) {
	g, s := NewWithT(t), newScene()
	s.view.Status.Health, s.view.Status.Clusters[0].Health = prism.HealthUnchecked, prism.HealthUnchecked
	status := s.check(t)
	g.Expect(status.Verdict()).To(Equal(prism.VerdictPass))
	g.Expect(status.Items).To(ConsistOf(And(HaveField("Unchecked", true),
		HaveField("Summary", ContainSubstring("no interpreter")))))
}

func TestAnExemptObjectAloneIsNoPass(t *testing.T) {
	g, s := NewWithT(t), newScene()
	s.view.Status.State, s.view.Status.Conditions = prism.StateUnmatched, nil
	g.Expect(s.check(t).Count(Behind)).To(Equal(1))
	s.options.AllowUnmatched = true
	status := s.check(t)
	g.Expect(status.Count(Exempt)).To(Equal(1))
	g.Expect(status.Verdict()).To(Equal(prism.VerdictFail))
}

func TestADependencyMustBeThereInTheObjectsClusters(t *testing.T) {
	paris := func(s *scene) *prism.TargetCluster { return &s.dependency.Status.Clusters[0] }
	for name, c := range map[string]struct {
		change func(*scene)
		want   prism.Verdict
	}{
		"it is there": {func(*scene) {}, prism.VerdictPass},
		"another of its clusters is down": {func(s *scene) {
			status := &s.dependency.Status
			status.Health, status.Conditions = prism.HealthUnknown, status.Conditions[:1]
			status.Clusters = append(status.Clusters, prism.TargetCluster{Name: "rome", Work: prism.WorkUnknown, Health: prism.HealthUnknown})
		}, prism.VerdictPass},
		"the control plane lacks it":  {func(s *scene) { s.secret.Name, s.dependency = "other", nil }, prism.VerdictPass},
		"Prism has not seen it":       {func(s *scene) { s.dependency = nil }, prism.VerdictFail},
		"Prism has not seen its edit": {func(s *scene) { s.secret.ResourceVersion = "10" }, prism.VerdictFail},
		"it does not go there":        {func(s *scene) { paris(s).Name = "rome" }, prism.VerdictFail},
		"the member refused it":       {func(s *scene) { paris(s).Work, paris(s).Health = prism.WorkApplyFailed, prism.HealthUnhealthy }, prism.VerdictFail},
		"its edit has not arrived": {func(s *scene) {
			paris(s).Work, paris(s).Health, paris(s).UnconfirmedHealth = prism.WorkRendered, prism.HealthProgressing, prism.HealthHealthy
		}, prism.VerdictFail},
		"nothing shows that it has": {func(s *scene) {
			paris(s).Work, paris(s).Health, paris(s).UnconfirmedHealth = prism.WorkRendered, prism.HealthUnknown, prism.HealthHealthy
		}, prism.VerdictUnknown},
	} {
		t.Run(name, func(t *testing.T) {
			g, s := NewWithT(t), newScene()
			secret := prism.ObjectReference{APIVersion: "v1", Kind: "Secret", Namespace: "shop", Name: "db"}
			s.dependency = s.view.DeepCopy()
			s.dependency.Spec.Resource, s.view.Status.Dependencies = secret, []prism.Dependency{{Resource: secret}}
			c.change(s)
			status := s.check(t)
			g.Expect(status.Verdict()).To(Equal(c.want))
			if c.want != prism.VerdictPass {
				g.Expect(fmt.Sprint(status.Items)).To(ContainSubstring("its dependency Secret shop/db"))
			}
		})
	}
}
