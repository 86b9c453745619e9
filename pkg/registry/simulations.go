package registry

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// simulations answers a kind that is created to ask a question. Each answer takes a copy of
// the state, so only as many are made at once as there are slots.
type simulations[T any, P interface {
	*T
	runtime.Object
	metav1.Object
}] struct {
	backend Backend
	// noun is the kind in a message, and singular its resource.
	noun, singular string
	answer         func(ctx context.Context, question P) (P, error)
	timeout        time.Duration
	slots          *slots
}

var _ interface {
	rest.Storage
	rest.Scoper
	rest.Creater //nolint:misspell // Kubernetes spells it so.
	rest.SingularNameProvider
} = (*simulations[prism.Drill, *prism.Drill])(nil)

func newSimulations(backend Backend, limits Limits) map[string]rest.Storage {
	slots := newSlots(limits.ConcurrentPreviews)
	preview := func(ctx context.Context, question *prism.PropagationPreview) (*prism.PropagationPreview, error) {
		return backend.Preview(ctx, question.Spec)
	}
	drill := func(ctx context.Context, question *prism.Drill) (*prism.Drill, error) {
		status, err := backend.Drill(ctx, question.Spec)
		return &prism.Drill{Spec: question.Spec, Status: status}, err
	}
	return map[string]rest.Storage{
		"propagationpreviews": &simulations[prism.PropagationPreview, *prism.PropagationPreview]{
			backend, "preview", "propagationpreview", preview, limits.PreviewTimeout, slots,
		},
		"drills": &simulations[prism.Drill, *prism.Drill]{backend, "drill", "drill", drill, limits.PreviewTimeout, slots},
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
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	var caller string
	if user, found := request.UserFrom(ctx); found {
		caller = user.GetName()
	}
	waiting, stop := context.WithTimeout(ctx, s.timeout/3) // Any later, too little time would be left.
	defer stop()
	release, err := s.slots.take(waiting, caller)
	if err != nil {
		return nil, apierrors.NewTooManyRequests("too many previews are running: try again shortly", 1)
	}
	defer release()
	answer, err := s.answer(ctx, question)
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return nil, apierrors.NewTimeoutError(fmt.Sprintf("the %s took longer than %s: try a smaller change", s.noun, s.timeout), 0)
	}
	if err != nil {
		return nil, err
	}
	// A preview's spec is not sent back: it may hold Secrets, and answers end up in CI logs.
	answer.SetName(question.GetName())
	return answer, nil
}
