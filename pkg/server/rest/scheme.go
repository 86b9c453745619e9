package rest

import (
	"errors"
	"net/url"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/conversion"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	genericapiserver "k8s.io/apiserver/pkg/server"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// NewScheme returns the scheme that the server needs.
func NewScheme() (*runtime.Scheme, error) {
	scheme := runtime.NewScheme()
	// The server decodes a request body to an internal version. With one
	// version served, the same type does for both.
	internal := schema.GroupVersion{Group: prism.GroupName, Version: runtime.APIVersionInternal}
	scheme.AddKnownTypes(internal, &prism.PropagationPreview{}, &prism.Drill{}, &prism.PlacementPlan{})
	core := schema.GroupVersion{Version: "v1"}
	metav1.AddToGroupVersion(scheme, core)
	scheme.AddUnversionedTypes(core, &metav1.Status{}, &metav1.APIVersions{}, &metav1.APIGroupList{}, &metav1.APIGroup{}, &metav1.APIResourceList{})
	return scheme, errors.Join(
		prism.AddToScheme(scheme),
		scheme.SetVersionPriority(prism.SchemeGroupVersion),
		scheme.AddConversionFunc((*url.Values)(nil), (*prism.ManifestsOptions)(nil), func(from, to any, _ conversion.Scope) error {
			to.(*prism.ManifestsOptions).Cluster = from.(*url.Values).Get("cluster")
			return nil
		}),
		scheme.AddConversionFunc((*url.Values)(nil), (*prism.TimelineOptions)(nil), readTimelineOptions),
		effectiveBindings.registerFields(scheme),
		clusterEffectiveBindings.registerFields(scheme),
		policyMatches.registerFields(scheme),
		clusterPolicyMatches.registerFields(scheme),
		effectiveClusters.registerFields(scheme),
		effectiveSettings.registerFields(scheme),
		propagationChanges.registerFields(scheme),
		clusterPropagationChanges.registerFields(scheme),
	)
}

// APIGroup returns the group, ready to install. The scheme is from NewScheme.
func (r *Group) APIGroup(scheme *runtime.Scheme) *genericapiserver.APIGroupInfo {
	group := genericapiserver.NewDefaultAPIGroupInfo(prism.GroupName, scheme, runtime.NewParameterCodec(scheme), serializer.NewCodecFactory(scheme))
	group.NegotiatedSerializer = withoutProtobuf{group.NegotiatedSerializer}
	group.VersionedResourcesStorageMap[prism.SchemeGroupVersion.Version] = r.Storage()
	return &group
}

// withoutProtobuf makes clients that prefer protobuf, which the types lack,
// fall back to JSON.
type withoutProtobuf struct{ runtime.NegotiatedSerializer }

func (s withoutProtobuf) SupportedMediaTypes() []runtime.SerializerInfo {
	return slices.DeleteFunc(slices.Clone(s.NegotiatedSerializer.SupportedMediaTypes()), func(info runtime.SerializerInfo) bool {
		return info.MediaType == runtime.ContentTypeProtobuf
	})
}
