package server

import (
	"context"

	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/endpoints/request"

	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/server/webhook"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/whatif"
)

func newWebhook(b *backend) *webhook.Webhook {
	return &webhook.Webhook{
		Options:   b.options.admission,
		Simulator: b.simulator, Ready: b.Ready,
		Caller: func(ctx context.Context, caller user.Info) whatif.Caller {
			return newAccess(request.WithUser(ctx, caller), b.authorizer, b.kind).caller()
		},
		Leaving: func(name string) (leaving bool) {
			b.Read(func(r *store.Reader) {
				namespace := r.Template(model.Key{Kind: "Namespace", Name: name})
				leaving = namespace != nil && namespace.Terminating
			})
			return leaving
		},
	}
}
