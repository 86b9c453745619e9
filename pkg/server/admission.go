package server

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/endpoints/request"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/admission"
	"github.com/karmada-prism/prism/pkg/preview"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/state"
)

// admissionObjects bounds the objects that a warning is chosen from. Counts are exact all the same.
const admissionObjects = 50

func newWebhook(b *backend) *admission.Webhook {
	return &admission.Webhook{
		Options: b.options.admission,
		Preview: func(ctx context.Context, spec prism.PropagationPreviewSpec) (prism.PropagationPreviewStatus, error) {
			if !b.Ready() || !b.Fresh() {
				return prism.PropagationPreviewStatus{}, apierrors.NewServiceUnavailable("not in step with Karmada")
			}
			return preview.Run(ctx, b.Views, spec, preview.Options{
				Interpreter: b.source.Interpreter().ForPreview(ctx), Fetch: b.source.Fetch,
				Limits: preview.Limits{AnswerObjects: admissionObjects},
			})
		},
		Access: func(ctx context.Context, caller user.Info) redact.Access {
			return newAccess(request.WithUser(ctx, caller), b.authorizer, b.kind).may
		},
		Leaving: func(name string) (leaving bool) {
			b.Read(func(r *state.Reader) {
				namespace := r.Template(state.Key{Kind: "Namespace", Name: name})
				leaving = namespace != nil && namespace.Terminating
			})
			return leaving
		},
	}
}
