// Package state holds the engine's inputs: templates, policies, clusters,
// bindings and Works, each twin pair folded into one type. Objects are
// immutable once they are in a Store.
package state

import (
	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// Key identifies an object, whatever its version.
type Key struct{ Group, Kind, Namespace, Name string }

// Object is a *Template, *Policy, *Cluster, *Binding or *Work.
type Object interface{ Metadata() *Meta }

// Meta is the metadata that the engine reads.
type Meta struct {
	Key
	APIVersion      string
	UID             types.UID
	ResourceVersion string
	Generation      int64
	Created         metav1.Time
	Terminating     bool
	Labels          map[string]string
	Annotations     map[string]string
	Finalizers      []string
	Owners          []metav1.OwnerReference
}

// Metadata implements Object.
func (m *Meta) Metadata() *Meta { return m }

// Template is any object that Karmada could propagate.
type Template struct {
	Meta
	// JSON is the whole object, less its managedFields.
	JSON []byte
	// Content is a digest of all but the status and resourceVersion.
	Content [16]byte
	// EditedAt is the resource version of the last change that activates a Lazy
	// policy, or 0 if the store saw none.
	EditedAt uint64
	// Edited is false while EditedAt is only the version first seen.
	Edited bool

	userContent [16]byte
}

// Policy is a propagation or override policy of either scope.
type Policy struct {
	Meta
	// Exactly one of Propagation and Override is set.
	Propagation *policyv1alpha1.PropagationSpec
	Override    *policyv1alpha1.OverrideSpec
	Selectors   []Selector
	// ChangedAt is the resource version at which this generation was first seen.
	ChangedAt uint64
	// FormerPriority is the priority of the generation before, if the store saw it.
	FormerPriority int32
}

// Cluster is a member cluster.
type Cluster struct {
	Meta
	Object *clusterv1alpha1.Cluster
}

// Binding is a ResourceBinding or a ClusterResourceBinding.
type Binding struct {
	Meta
	Spec workv1alpha2.ResourceBindingSpec
	// Status has no aggregatedStatus, and only the Scheduled condition.
	Status workv1alpha2.ResourceBindingStatus
	// Dependencies is the parsed annotation by which a parent names them.
	Dependencies []configv1alpha1.DependentObjectReference
}

// Work is one cluster's copy of an object.
type Work struct {
	Meta
	Cluster string
	// Subject identifies the object in the manifest, SubjectVersion its apiVersion.
	Subject        Key
	SubjectVersion string
	// Manifest is the first manifest, and Extra counts any others.
	Manifest  Manifest
	Extra     int
	Suspended bool
	Preserve  bool
	// Applied is the status of the Applied condition, empty if there is none.
	Applied        metav1.ConditionStatus
	AppliedMessage string
}

// Kind is a kind that the control plane serves.
type Kind struct {
	schema.GroupKind
	// Version is the preferred version, the only one that Karmada watches.
	Version    string
	Resource   string
	Namespaced bool
	// Synced is true once the store has every object of the kind. It stays false
	// for kinds that are not watched.
	Synced bool
}

// Kinds of Karmada's own objects.
const (
	KindPropagationPolicy        = "PropagationPolicy"
	KindClusterPropagationPolicy = "ClusterPropagationPolicy"
	KindOverridePolicy           = "OverridePolicy"
	KindClusterOverridePolicy    = "ClusterOverridePolicy"
	KindResourceBinding          = "ResourceBinding"
	KindClusterResourceBinding   = "ClusterResourceBinding"
	KindWork                     = "Work"
	KindCluster                  = "Cluster"
)

// KeyOf returns the key of the object so named.
func KeyOf(apiVersion, kind, namespace, name string) Key {
	return Key{schema.FromAPIVersionAndKind(apiVersion, kind).Group, kind, namespace, name}
}

// PolicyKey returns the key of the policy that ref names.
func PolicyKey(ref prism.PolicyReference) Key {
	return Key{policyv1alpha1.GroupName, ref.Kind, ref.Namespace, ref.Name}
}

// BindingKey returns the key of a binding, cluster-scoped if namespace is empty.
func BindingKey(namespace, name string) Key {
	if namespace == "" {
		return Key{workv1alpha2.GroupName, KindClusterResourceBinding, "", name}
	}
	return Key{workv1alpha2.GroupName, KindResourceBinding, namespace, name}
}

// WorkKey returns the key of a Work.
func WorkKey(namespace, name string) Key {
	return Key{workv1alpha1.GroupName, KindWork, namespace, name}
}

// GroupKind returns the key's group and kind.
func (k Key) GroupKind() schema.GroupKind { return schema.GroupKind{Group: k.Group, Kind: k.Kind} }

// String returns the kind and name as they read in a message.
func (k Key) String() string {
	if k.Namespace == "" {
		return k.Kind + " " + k.Name
	}
	return k.Kind + " " + k.Namespace + "/" + k.Name
}

// ViewName returns the name of the object's EffectiveBinding or PolicyMatch.
func (k Key) ViewName() string {
	if k.Group == policyv1alpha1.GroupName {
		return prism.ViewName("", k.Kind, k.Name)
	}
	return prism.ViewName(k.Group, k.Kind, k.Name)
}

// Reference names the object in the API.
func (m *Meta) Reference() prism.ObjectReference {
	return prism.ObjectReference{APIVersion: m.APIVersion, Kind: m.Kind, Namespace: m.Namespace, Name: m.Name}
}

// Ref names the policy in the API.
func (p *Policy) Ref() prism.PolicyReference {
	return prism.PolicyReference{Kind: p.Kind, Namespace: p.Namespace, Name: p.Name}
}

// ID returns a propagation policy's permanent ID.
func (p *Policy) ID() string {
	if p.Namespace == "" {
		return p.Labels[policyv1alpha1.ClusterPropagationPolicyPermanentIDLabel]
	}
	return p.Labels[policyv1alpha1.PropagationPolicyPermanentIDLabel]
}

// Priority returns a propagation policy's explicit priority.
func (p *Policy) Priority() int32 {
	if p.Propagation == nil {
		return 0
	}
	return p.Propagation.ExplicitPriority()
}

// BindingIDLabel returns the label that holds the ID of a binding in namespace.
func BindingIDLabel(namespace string) string {
	if namespace == "" {
		return workv1alpha2.ClusterResourceBindingPermanentIDLabel
	}
	return workv1alpha2.ResourceBindingPermanentIDLabel
}

// ID returns the binding's permanent ID.
func (b *Binding) ID() string { return b.Labels[BindingIDLabel(b.Namespace)] }

// Subject returns the key of the binding's template.
func (b *Binding) Subject() Key {
	r := &b.Spec.Resource
	return KeyOf(r.APIVersion, r.Kind, r.Namespace, r.Name)
}

// BindingID returns the ID of the Work's binding, empty if it never had one.
func (w *Work) BindingID() string {
	if id := w.Labels[workv1alpha2.ResourceBindingPermanentIDLabel]; id != "" {
		return id
	}
	return w.Labels[workv1alpha2.ClusterResourceBindingPermanentIDLabel]
}

// BindingKey returns the key of the binding that the Work names.
func (w *Work) BindingKey() Key {
	if name := w.Annotations[workv1alpha2.ClusterResourceBindingAnnotationKey]; name != "" {
		return BindingKey("", name)
	}
	return BindingKey(w.Annotations[workv1alpha2.ResourceBindingNamespaceAnnotationKey], w.Annotations[workv1alpha2.ResourceBindingNameAnnotationKey])
}
