package registry

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/registry/rest"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

const previewResource = "propagationpreviews"

// previews answers PropagationPreviews. Each works on its own copy of the
// state, so only as many run at once as there are slots.
type previews struct {
	backend Backend
	timeout time.Duration
	slots   chan struct{}
}

var _ interface {
	rest.Storage
	rest.Scoper
	rest.Creater //nolint:misspell // Kubernetes spells it so.
	rest.SingularNameProvider
} = (*previews)(nil)

func (p *previews) New() runtime.Object     { return &prism.PropagationPreview{} }
func (p *previews) Destroy()                {}
func (p *previews) NamespaceScoped() bool   { return false }
func (p *previews) GetSingularName() string { return "propagationpreview" }

func (p *previews) Create(ctx context.Context, object runtime.Object, _ rest.ValidateObjectFunc, _ *metav1.CreateOptions) (runtime.Object, error) {
	if err := admit(ctx, p.backend); err != nil {
		return nil, err
	}
	question := object.(*prism.PropagationPreview)
	ctx, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-time.After(p.timeout / 3): // Any later, too little time would be left.
		return nil, apierrors.NewTooManyRequests("too many previews are running: try again shortly", 1)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	answer, err := p.backend.Preview(ctx, question.Spec)
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return nil, apierrors.NewTimeoutError(fmt.Sprintf("the preview took longer than %s: try a smaller change", p.timeout), 0)
	}
	if err != nil {
		return nil, err
	}
	// The spec is not sent back: it may hold Secrets, and answers end up in CI logs.
	answer.Name = question.Name
	return answer, nil
}
