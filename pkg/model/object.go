// Package model holds the engine's inputs and decodes them: templates, policies, clusters, bindings and Works, each
// twin pair folded into one type. An object is immutable once it is in a store.
package model

import (
	"cmp"
	"strings"

	"github.com/google/uuid"
	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util/names"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/text/entries"
)

// Key identifies an object, whatever its version.
type Key struct{ Group, Kind, Namespace, Name string }

// Object is a *Template, *Policy, *Cluster, *Binding, *Work or *Warning.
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
	Labels          entries.Set
	Annotations     entries.Set
	Finalizers      []string
	Owners          []metav1.OwnerReference
}

// Metadata implements Object.
func (m *Meta) Metadata() *Meta { return m }

// Template is any object that Karmada could propagate.
type Template struct {
	Meta
	// JSON is the whole object, less its managedFields. It is nil after WithoutBody.
	JSON []byte
	// Content is a digest of all but the status and resourceVersion.
	Content [16]byte
	// EditedAt is the resource version of the last change that activates a Lazy
	// policy, or 0 if the store saw none.
	EditedAt uint64
	// Edited is false while EditedAt is only the version first seen.
	Edited bool

	// ChangedAt is the resource version at which UserContent was first seen.
	ChangedAt uint64
	// WrittenAt is when anything but its status was last written, in Unix seconds.
	WrittenAt int64
	// UserContent is a digest of what users write: all but the status and Karmada's own keys.
	UserContent [16]byte
	// Rule is set for a PlacementRule.
	Rule *Rule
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
	// Changed is false while that is the only generation that the store has seen.
	Changed bool
	// WrittenAt is when it was last written, in Unix seconds.
	WrittenAt int64
	// FormerPriority is the priority of the generation before, if the store saw it.
	FormerPriority int32
	// Unknown is what the spec has beyond Prism's types.
	Unknown []karmada.UnknownField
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
	// Unknown is what the spec has beyond Spec. WholeSpec is its JSON, only if there is any.
	Unknown   []karmada.UnknownField
	WholeSpec string
}

// Work is one cluster's copy of an object.
type Work struct {
	Meta
	Cluster string
	// Identity is what the manifest says it is, and IdentityVersion its apiVersion.
	// An override can change both, so only Reader.TemplateOf tells whose Work it is.
	Identity        Key
	IdentityVersion string
	// Manifest is the first manifest, and Extra counts any others.
	Manifest  Manifest
	Extra     int
	Suspended bool
	Preserve  bool
	// Unknown is what the spec has beyond Prism's types.
	Unknown []karmada.UnknownField
	// LastSent is a suspended Work as it was before that, if the store saw it so.
	LastSent *Work
	// Applied is the status of the Applied condition, empty if there is none.
	Applied        metav1.ConditionStatus
	AppliedMessage string
	// Exchange, like Applied, is current only in the Work that Reader.Latest returns.
	Exchange Exchange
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

// KeyFor returns the key of the object that the API refers to.
func KeyFor(r prism.ObjectReference) Key { return KeyOf(r.APIVersion, r.Kind, r.Namespace, r.Name) }

// KeyOf returns the key of the object so named.
func KeyOf(apiVersion, kind, namespace, name string) Key {
	return Key{schema.FromAPIVersionAndKind(apiVersion, kind).Group, kind, namespace, name}
}

// KeyOfObject returns the key of a decoded object.
func KeyOfObject(object *unstructured.Unstructured) Key {
	return KeyOf(object.GetAPIVersion(), object.GetKind(), object.GetNamespace(), object.GetName())
}

// PolicyKey returns the key of the policy that ref names.
func PolicyKey(ref prism.PolicyReference) Key {
	return Key{policyv1alpha1.GroupName, ref.Kind, ref.Namespace, ref.Name}
}

// BindingKey returns the key of a binding, cluster-scoped if namespace is empty.
func BindingKey(namespace, name string) Key {
	if namespace == "" {
		return Key{workv1alpha2.GroupName, karmada.KindClusterResourceBinding, "", name}
	}
	return Key{workv1alpha2.GroupName, karmada.KindResourceBinding, namespace, name}
}

// BindingKeyFor returns the key of a template's binding in a namespace.
func BindingKeyFor(template Key, namespace string) Key {
	return BindingKey(namespace, names.GenerateBindingName(template.Kind, template.Name))
}

// DerivedID returns a UUID that depends on its two arguments alone.
func DerivedID(a, b string) string {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte(prism.GroupName+"/"+a+"/"+b)).String()
}

// ClusterKey returns the key of a Cluster.
func ClusterKey(name string) Key {
	return Key{Group: clusterv1alpha1.GroupName, Kind: karmada.KindCluster, Name: name}
}

// CRDKind is the kind of a CustomResourceDefinition.
var CRDKind = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}

// CRDKey returns the key of a CustomResourceDefinition.
func CRDKey(name string) Key { return Key{Group: CRDKind.Group, Kind: CRDKind.Kind, Name: name} }

// WorkKey returns the key of a Work.
func WorkKey(namespace, name string) Key {
	return Key{workv1alpha1.GroupName, karmada.KindWork, namespace, name}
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
	if k.Group == policyv1alpha1.GroupName && !karmada.IsControlPlaneKind(k.GroupKind()) {
		return prism.ViewName("", k.Kind, k.Name)
	}
	return prism.ViewName(k.Group, k.Kind, k.Name)
}

// Reference names the object in the API.
func (m *Meta) Reference() prism.ObjectReference {
	return prism.ObjectReference{APIVersion: m.APIVersion, Kind: m.Kind, Namespace: m.Namespace, Name: m.Name}
}

// Reference names one of Karmada's own objects in the API. Of any other kind, a
// key does not know the version.
func (k Key) Reference() prism.ObjectReference {
	reference := prism.ObjectReference{Kind: k.Kind, Namespace: k.Namespace, Name: k.Name}
	if input, ok := karmada.InputKindOf(k.GroupKind()); ok {
		reference.APIVersion = input.APIVersion()
	}
	return reference
}

// IsNamespace reports whether the key is that of a Namespace.
func (k Key) IsNamespace() bool { return k.Group == "" && k.Kind == "Namespace" }

// GroupVersionKind returns the object's kind at its version.
func (m *Meta) GroupVersionKind() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(m.APIVersion, m.Kind)
}

// Claim returns the claim on the object, nil if there is none.
func (m *Meta) Claim() *karmada.Claim { return karmada.ClaimOn(m.Labels, m.Annotations) }

// SetClaim replaces the claims on a copy that is not in a store yet. Nil removes them.
func (m *Meta) SetClaim(claim *karmada.Claim) {
	m.Labels, m.Annotations = karmada.WithClaim(m.Labels, m.Annotations, claim)
}

// SubjectOf returns the template that an object may be about. A Work is about
// its manifest's identity only while it has no binding.
func SubjectOf(object Object) (Key, bool) {
	switch o := object.(type) {
	case *Template:
		return o.Key, true
	case *Binding:
		return o.Subject(), true
	case *Work:
		return o.Identity, (o.BindingID() != "" || o.Standalone()) && o.Identity.Name != ""
	}
	return Key{}, false
}

// Compare orders keys by namespace, group, kind and name.
func (k Key) Compare(other Key) int {
	if k.Namespace != other.Namespace { // As for all Works of an object.
		return strings.Compare(k.Namespace, other.Namespace)
	}
	return cmp.Or(strings.Compare(k.Group, other.Group), strings.Compare(k.Kind, other.Kind), strings.Compare(k.Name, other.Name))
}

// Overlap reports whether two kinds, namespaces or names may be the same. An empty one stands for any.
func Overlap(a, b string) bool { return a == "" || b == "" || a == b }
