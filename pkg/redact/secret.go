// Package redact decides what may be shown: to a caller, in a snapshot, in an
// Event, in a log and in an error text.
//
// Rights and masks follow the template that content came from, whatever an
// override made of its kind, name or namespace. Of a Secret, only what is known
// to be safe is shown.
package redact

import (
	"slices"
	"strings"

	"github.com/go-openapi/jsonpointer"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
)

// IsSecret reports whether a key is that of a Secret.
func IsSecret(key model.Key) bool { return key.Group == "" && key.Kind == util.SecretKind }

// The fields of a Secret whose values are safe to show. Labels are safe too, as
// selectors, bindings and views all repeat them.
var (
	safeFields   = sets.New("apiVersion", "kind", "type", "immutable")
	safeMetadata = sets.New("name", "generateName", "namespace", "uid", "resourceVersion", "generation",
		"creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds")
	safeMetadataLists = sets.New("finalizers", "ownerReferences")
)

// safeAnnotations hold names, IDs and switches. Any other may hold a credential,
// or a copy of the whole object.
var safeAnnotations = sets.New(
	corev1.ServiceAccountNameKey,
	corev1.ServiceAccountUIDKey,

	policyv1alpha1.PropagationPolicyNamespaceAnnotation,
	policyv1alpha1.PropagationPolicyNameAnnotation,
	policyv1alpha1.ClusterPropagationPolicyAnnotation,
	workv1alpha2.ResourceBindingNamespaceAnnotationKey,
	workv1alpha2.ResourceBindingNameAnnotationKey,
	workv1alpha2.ClusterResourceBindingAnnotationKey,
	workv1alpha2.WorkNamespaceAnnotation,
	workv1alpha2.WorkNameAnnotation,
	workv1alpha2.ResourceConflictResolutionAnnotation,
	workv1alpha2.ResourceTemplateUIDAnnotation,
	workv1alpha2.ResourceTemplateGenerationAnnotationKey,
	workv1alpha2.ManagedLabels,
	workv1alpha2.ManagedAnnotation,

	"meta.helm.sh/release-name",
	"meta.helm.sh/release-namespace",
	"helm.sh/hook",
	"helm.sh/hook-delete-policy",
	"argocd.argoproj.io/compare-options",
	"argocd.argoproj.io/sync-wave",
	"argocd.argoproj.io/tracking-id",
)

func isSafeAnnotation(key string) bool {
	return safeAnnotations.Has(key) || model.IsMarkKey(key) || strings.HasPrefix(key, prism.GroupName+"/")
}

// isSafe reports whether a value at this path of a Secret may be shown.
func isSafe(path []string) bool {
	switch {
	case len(path) == 1:
		return safeFields.Has(path[0])
	case len(path) == 0 || path[0] != "metadata":
		return false
	case safeMetadataLists.Has(path[1]):
		return true
	case len(path) == 2:
		return safeMetadata.Has(path[1])
	case len(path) == 3:
		return path[1] == "labels" || path[1] == "annotations" && isSafeAnnotation(path[2])
	}
	return false
}

// secretMaps are the maps of a Secret. Their names are safe, and their keys may not be.
var secretMaps = sets.New("data", "stringData", "metadata", "metadata/labels", "metadata/annotations")

// Path returns a JSON pointer into a template as a view may hold it. Of a
// Secret's, it masks the key.
func Path(about model.Key, pointer string) string {
	if !IsSecret(about) {
		return pointer
	}
	path, shown := splitPointer(pointer), ""
	for i, name := range path {
		if prefix := path[:i+1]; !isSafe(prefix) && !secretMaps.Has(strings.Join(prefix, "/")) {
			return shown + "/" + Masked
		}
		shown += "/" + jsonpointer.Escape(name)
	}
	return shown
}

// WorkPrefix marks a path of the Work itself, which says nothing of its manifest.
const WorkPrefix = "work:"

// Paths is Path for the paths at which a Work differs. It drops repeats, which
// would count a Secret's keys.
func Paths(about model.Key, pointers []string) []string {
	if !IsSecret(about) {
		return pointers
	}
	var shown []string
	for _, pointer := range pointers {
		if !strings.HasPrefix(pointer, WorkPrefix) {
			pointer = Path(about, pointer)
		}
		if !slices.Contains(shown, pointer) {
			shown = append(shown, pointer)
		}
	}
	return shown
}
