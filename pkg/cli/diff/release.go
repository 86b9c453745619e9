package diff

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/client-go/applyconfigurations"
	kubectlutil "k8s.io/kubectl/pkg/util"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/karmada-prism/prism/pkg/model"
)

// releaseManagers are the field managers of Helm, Argo CD and Flux.
var releaseManagers = []string{"helm", "argocd-controller", "kustomize-controller", "helm-controller"}

var builtinTypes = sync.OnceValue(func() managedfields.TypeConverter {
	return applyconfigurations.NewTypeConverter(model.BuiltinTypes)
})

// wanted returns the JSON that the tool sends for an object. live may be nil.
func (t *tool) wanted(object, live *unstructured.Unstructured) ([]byte, error) {
	switch {
	case t.Release && live != nil:
		object.SetLabels(labels.Merge(toolsMarks(live.GetLabels()), object.GetLabels()))
		object.SetAnnotations(labels.Merge(toolsMarks(live.GetAnnotations()), object.GetAnnotations()))
	case !t.Release && !t.ServerSide:
		// A new last-applied annotation is an edit like any other, to a Lazy policy.
		return kubectlutil.GetModifiedConfiguration(object, true, unstructured.UnstructuredJSONScheme)
	}
	return object.MarshalJSON()
}

// toolsMarks returns the labels or annotations that a tool adds to the manifests as it applies them.
func toolsMarks(entries map[string]string) map[string]string {
	marks := maps.Clone(entries)
	maps.DeleteFunc(marks, func(key, _ string) bool {
		domain, _, _ := strings.Cut(key, "/")
		return key != "app.kubernetes.io/managed-by" && key != trackingAnnotation &&
			key != corev1.LastAppliedConfigAnnotation && domain != "meta.helm.sh" && !strings.HasSuffix(domain, ".toolkit.fluxcd.io")
	})
	return marks
}

// former returns the JSON of the fields that go if they are now left out.
func (t *tool) former(live *unstructured.Unstructured) ([]byte, error) {
	if previous := t.Previous[model.KeyOfObject(live)]; previous != nil {
		return previous.MarshalJSON()
	}
	lastApplied := live.GetAnnotations()[corev1.LastAppliedConfigAnnotation]
	if !t.Release || t.Previous != nil || lastApplied != "" {
		return []byte(cmp.Or(lastApplied, "{}")), nil
	}
	return t.ownedFields(live)
}

// ownedFields returns the part of an object that the API server has seen the release's tool set.
func (t *tool) ownedFields(live *unstructured.Unstructured) ([]byte, error) {
	owned := fieldpath.NewSet()
	for _, entry := range live.GetManagedFields() {
		isTool := entry.Manager == t.FieldManager || t.FieldManager == "" && slices.Contains(releaseManagers, entry.Manager)
		if !isTool || entry.Subresource != "" || entry.FieldsV1 == nil {
			continue
		}
		fields := fieldpath.NewSet()
		if err := fields.FromJSON(entry.FieldsV1.GetRawReader()); err != nil {
			return nil, err
		}
		owned = owned.Union(fields)
	}
	if owned.Empty() {
		return nil, errors.New("nothing records which of its fields the release set; pass --previous, or --field-manager")
	}
	converter := managedfields.NewDeducedTypeConverter()
	if model.BuiltinTypes.Recognizes(live.GroupVersionKind()) {
		converter = builtinTypes()
	}
	value, err := converter.ObjectToTyped(live, typed.AllowDuplicates)
	if err != nil {
		return nil, err
	}
	return json.Marshal(value.ExtractItems(owned.Leaves(), typed.WithAppendKeyFields()).AsValue().Unstructured())
}
