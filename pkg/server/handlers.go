package server

import (
	"context"
	"net/http"
	"strings"

	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/endpoints/handlers/responsewriters"
	"k8s.io/apiserver/pkg/endpoints/request"
	genericapiserver "k8s.io/apiserver/pkg/server"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/server/rest"
	"github.com/karmada-prism/prism/pkg/server/webhook"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/whatif"
)

// addHandlers puts the admission webhook behind authentication and authorization, and the answer of a
// server that is still starting before them.
func addHandlers(config *genericapiserver.Config, b *backend) {
	reviews := newWebhook(b).Handler()
	config.BuildHandlerChainFunc = func(api http.Handler, config *genericapiserver.Config) http.Handler {
		withWebhook := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost && r.URL.Path == webhook.Path {
				reviews.ServeHTTP(w, r)
				return
			}
			api.ServeHTTP(w, r)
		})
		return untilCallersAreKnown(genericapiserver.DefaultBuildHandlerChain(withWebhook, config), config)
	}
}

// untilCallersAreKnown answers 503 until the aggregator's authority is loaded. Before that, its requests
// would count as anonymous, and the 403 would tell an administrator that they lack a right.
func untilCallersAreKnown(next http.Handler, config *genericapiserver.Config) http.Handler {
	proxy := config.Authentication.RequestHeaderConfig
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if proxy != nil && strings.HasPrefix(r.URL.Path, "/apis/"+prism.GroupName+"/") && len(proxy.CAContentProvider.CurrentCABundleContent()) == 0 {
			responsewriters.ErrorNegotiated(rest.NotReady(), config.Serializer, prism.SchemeGroupVersion, w, r)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func newWebhook(b *backend) *webhook.Webhook {
	return &webhook.Webhook{
		Options:   b.options.admission,
		Simulator: b.simulator, Ready: b.Ready, Admitted: b.historian.Admitted,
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
