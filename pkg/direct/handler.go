package direct

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apiserver/pkg/endpoints/filters"
	"k8s.io/apiserver/pkg/endpoints/handlers/responsewriters"
	openapinamer "k8s.io/apiserver/pkg/endpoints/openapi"
	"k8s.io/apiserver/pkg/endpoints/request"
	genericapiserver "k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/util/compatibility"
	"k8s.io/client-go/rest"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/generated/openapi"
	"github.com/karmada-prism/prism/pkg/registry"
)

// watchInterval is how often the views of an open watch are brought up to date.
const watchInterval = 200 * time.Millisecond

// newHandler serves b's registry as the server does, with reading in place of authorization.
func newHandler(b *backend) (http.Handler, error) {
	scheme, err := registry.NewScheme()
	if err != nil {
		return nil, err
	}
	config := genericapiserver.NewConfig(serializer.NewCodecFactory(scheme))
	config.EffectiveVersion = compatibility.DefaultBuildEffectiveVersion()
	namer := openapinamer.NewDefinitionNamer(scheme)
	config.OpenAPIV3Config = genericapiserver.DefaultOpenAPIV3Config(openapi.GetOpenAPIDefinitions, namer)
	// Neither is used, but the library insists on both.
	config.ExternalAddress, config.LoopbackClientConfig = "localhost:443", &rest.Config{}
	config.BuildHandlerChainFunc = func(api http.Handler, config *genericapiserver.Config) http.Handler {
		prepared := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if err := b.prepareFor(r); err != nil {
				responsewriters.ErrorNegotiated(err, config.Serializer, prism.SchemeGroupVersion, w, r)
				return
			}
			api.ServeHTTP(w, r)
		})
		return filters.WithAuditInit(filters.WithRequestInfo(filters.WithWarningRecorder(prepared), config.RequestInfoResolver))
	}
	server, err := config.Complete(nil).New("kubectl-prism", genericapiserver.NewEmptyDelegate())
	if err != nil {
		return nil, err
	}
	return server.Handler, server.InstallAPIGroup(b.served.APIGroup(scheme))
}

// prepareFor reads what a request needs. For a watch it goes on doing so until that ends.
func (b *backend) prepareFor(r *http.Request) error {
	info, _ := request.RequestInfoFrom(r.Context())
	if info.Resource == "propagationpreviews" {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return err
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		var asked prism.PropagationPreview
		_ = json.Unmarshal(body, &asked) // The API says what is wrong with it.
		return b.preparePreview(r.Context(), asked.Spec)
	}
	q, known := questions[info.Resource]
	if !known {
		return nil
	}
	selector, err := labels.Parse(r.URL.Query().Get("labelSelector"))
	if err != nil {
		return apierrors.NewBadRequest(err.Error())
	}
	q.namespace, q.name, q.labels = info.Namespace, info.Name, selector
	if err := b.prepare(r.Context(), q); err != nil {
		return err
	}
	if info.Verb == "watch" {
		// A failure leaves the views as they are, as an outage does on a server.
		go wait.UntilWithContext(r.Context(), func(ctx context.Context) { _ = b.prepare(ctx, q) }, watchInterval)
	}
	return nil
}
