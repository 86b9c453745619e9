package rest

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/registry/rest"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// simulations answers a kind that is created to ask a question.
type simulations[T any, P interface {
	*T
	runtime.Object
	metav1.Object
}] struct {
	backend  Backend
	singular string
	answer   func(ctx context.Context, question P) (P, error)
}

var _ interface {
	rest.Storage
	rest.Scoper
	rest.Creater //nolint:misspell // Kubernetes spells it so.
	rest.SingularNameProvider
} = (*simulations[prism.Drill, *prism.Drill])(nil)

func newSimulations(backend Backend) map[string]rest.Storage {
	preview := func(ctx context.Context, question *prism.PropagationPreview) (*prism.PropagationPreview, error) {
		return backend.Preview(ctx, question.Spec)
	}
	drill := func(ctx context.Context, question *prism.Drill) (*prism.Drill, error) {
		status, err := backend.Drill(ctx, question.Spec)
		return &prism.Drill{Spec: question.Spec, Status: status}, err
	}
	plan := func(ctx context.Context, question *prism.PlacementPlan) (*prism.PlacementPlan, error) {
		status, err := backend.Plan(ctx, question.Spec)
		return &prism.PlacementPlan{Spec: question.Spec, Status: status}, err
	}
	return map[string]rest.Storage{
		"placementplans":      &simulations[prism.PlacementPlan, *prism.PlacementPlan]{backend, "placementplan", plan},
		"propagationpreviews": &simulations[prism.PropagationPreview, *prism.PropagationPreview]{backend, "propagationpreview", preview},
		"drills":              &simulations[prism.Drill, *prism.Drill]{backend, "drill", drill},
	}
}

func (s *simulations[T, P]) New() runtime.Object     { return P(new(T)) }
func (s *simulations[T, P]) Destroy()                {}
func (s *simulations[T, P]) NamespaceScoped() bool   { return false }
func (s *simulations[T, P]) GetSingularName() string { return s.singular }

func (s *simulations[T, P]) Create(
	ctx context.Context, object runtime.Object, _ rest.ValidateObjectFunc, _ *metav1.CreateOptions,
) (runtime.Object, error) {
	if !s.backend.Ready() {
		return nil, NotReady()
	}
	question := object.(P)
	answer, err := s.answer(ctx, question)
	if err != nil {
		return nil, err
	}
	// A preview's spec is not sent back: it may hold Secrets, and answers end up in CI logs.
	answer.SetName(question.GetName())
	return answer, nil
}
