// Package inprocess serves Prism's API inside its client, with the server's own handlers.
package inprocess

import (
	"context"
	"encoding/json"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apiserver/pkg/endpoints/filters"
	"k8s.io/apiserver/pkg/endpoints/handlers/negotiation"
	"k8s.io/apiserver/pkg/endpoints/handlers/responsewriters"
	openapinamer "k8s.io/apiserver/pkg/endpoints/openapi"
	"k8s.io/apiserver/pkg/endpoints/request"
	apirest "k8s.io/apiserver/pkg/registry/rest"
	genericapiserver "k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/util/compatibility"
	clientrest "k8s.io/client-go/rest"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/generated/openapi"
	"github.com/karmada-prism/prism/pkg/server/rest"
)

// Serve returns the way to a registry, until ctx ends. prepare takes the place of authorization.
func Serve(ctx context.Context, served *rest.Group, prepare func(*http.Request) error) (http.RoundTripper, error) {
	scheme, err := rest.NewScheme()
	if err != nil {
		return nil, err
	}
	config := genericapiserver.NewConfig(serializer.NewCodecFactory(scheme))
	config.EffectiveVersion = compatibility.DefaultBuildEffectiveVersion()
	config.OpenAPIV3Config = genericapiserver.DefaultOpenAPIV3Config(openapi.GetOpenAPIDefinitions, openapinamer.NewDefinitionNamer(scheme))
	// Neither is used, but the library insists on both.
	config.ExternalAddress, config.LoopbackClientConfig = "localhost:443", &clientrest.Config{}
	storage := served.Storage()
	config.BuildHandlerChainFunc = func(api http.Handler, config *genericapiserver.Config) http.Handler {
		prepared := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			info, _ := request.RequestInfoFrom(r.Context())
			err := prepare(r)
			if simulations, creates := storage[info.Resource].(creator); err == nil && creates && info.Verb == "create" {
				err = create(simulations, config.Serializer, w, r)
			} else if err == nil {
				api.ServeHTTP(w, r)
			}
			if err != nil {
				responsewriters.ErrorNegotiated(err, config.Serializer, prism.SchemeGroupVersion, w, r)
			}
		})
		return filters.WithAuditInit(filters.WithRequestInfo(filters.WithWarningRecorder(prepared), config.RequestInfoResolver))
	}
	server, err := config.Complete(nil).New("kubectl-prism", genericapiserver.NewEmptyDelegate())
	if err != nil {
		return nil, err
	}
	return overPipe(ctx, server.Handler), server.InstallAPIGroup(served.APIGroup(scheme))
}

type creator = apirest.Creater //nolint:misspell // Kubernetes spells it so.

// create goes round the library's handler, which gives up after 34 seconds and 3 MiB. Those limits protect
// a server's other callers, and here there are none.
func create(storage creator, codecs runtime.NegotiatedSerializer, w http.ResponseWriter, r *http.Request) error {
	question := storage.New()
	if err := json.NewDecoder(r.Body).Decode(question); err != nil {
		return apierrors.NewBadRequest(err.Error())
	}
	answer, err := storage.Create(r.Context(), question, nil, nil)
	if err == nil {
		restrictions := negotiation.DefaultEndpointRestrictions
		responsewriters.WriteObjectNegotiated(codecs, restrictions, prism.SchemeGroupVersion, w, r, http.StatusCreated, answer, false)
	}
	return err
}
