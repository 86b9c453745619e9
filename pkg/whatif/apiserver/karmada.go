package apiserver

import (
	"strings"

	appsv1alpha1 "github.com/karmada-io/karmada/pkg/apis/apps/v1alpha1"
	autoscalingv1alpha1 "github.com/karmada-io/karmada/pkg/apis/autoscaling/v1alpha1"
	networkingv1alpha1 "github.com/karmada-io/karmada/pkg/apis/networking/v1alpha1"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	remedyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/remedy/v1alpha1"
	"github.com/karmada-io/karmada/pkg/webhook/clustertaintpolicy"
	"github.com/karmada-io/karmada/pkg/webhook/cronfederatedhpa"
	"github.com/karmada-io/karmada/pkg/webhook/federatedhpa"
	"github.com/karmada-io/karmada/pkg/webhook/federatedresourcequota"
	"github.com/karmada-io/karmada/pkg/webhook/multiclusteringress"
	"github.com/karmada-io/karmada/pkg/webhook/multiclusterservice"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

// Types holds the kinds whose fields are known: those of Kubernetes and of Karmada.
var Types = func() *runtime.Scheme {
	types := runtime.NewScheme()
	installers := runtime.NewSchemeBuilder(scheme.AddToScheme, appsv1alpha1.Install, autoscalingv1alpha1.Install,
		networkingv1alpha1.Install, policyv1alpha1.Install, remedyv1alpha1.Install)
	utilruntime.Must(installers.AddToScheme(types))
	return types
}()

var decoder = admission.NewDecoder(Types)

// webhooks holds, by kind, what Karmada calls for its objects that are not
// propagation or override policies, in order.
var webhooks = map[string][]admission.Handler{
	// Whether NoExecute is allowed is a flag of the webhook, which Prism cannot see.
	"ClusterTaintPolicy": {&clustertaintpolicy.ValidatingAdmission{Decoder: decoder, AllowNoExecuteTaintPolicy: true}},
	"CronFederatedHPA":   {&cronfederatedhpa.ValidatingAdmission{Decoder: decoder}},
	"FederatedHPA": {
		&federatedhpa.MutatingAdmission{Decoder: decoder}, &federatedhpa.ValidatingAdmission{Decoder: decoder},
	},
	"FederatedResourceQuota": {&federatedresourcequota.ValidatingAdmission{Decoder: decoder}},
	"MultiClusterIngress":    {&multiclusteringress.ValidatingAdmission{Decoder: decoder}},
	// Its mutating webhook only adds a random ID.
	"MultiClusterService": {&multiclusterservice.ValidatingAdmission{Decoder: decoder}},
}

// callWebhooks does so for an object of one of those kinds.
func callWebhooks(object *unstructured.Unstructured) error {
	if !strings.HasSuffix(object.GroupVersionKind().Group, ".karmada.io") {
		return nil
	}
	for _, handler := range webhooks[object.GetKind()] {
		if err := review(strings.ToLower(object.GetKind())+".karmada.io", handler, object, nil); err != nil {
			return err
		}
	}
	return nil
}
