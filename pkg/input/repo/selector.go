package repo

import (
	"cmp"
	"strings"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

// selector is a way in which one object refers to others. It ignores versions, so that a policy with a wrong one is
// judged with its objects. An empty kind, namespace or name stands for any.
type selector struct {
	kind, namespace, name string
	labels                labels.Selector
	// propagates is set for that of a propagation policy, and isMention for one that is no policy's.
	propagates, isMention bool
	// by is the object that has it.
	by item
}

func (object item) isSelectedBy(s selector) bool {
	return object.document != nil && (s.kind == "" || s.kind == object.Kind) &&
		(s.namespace == "" || s.namespace == object.Namespace) && (s.name == "" || s.name == object.Name) &&
		(s.labels == nil || s.labels.Matches(object.labels))
}

// mentions has the kind that a field names an object of, by the field's last one or two steps.
var mentions = map[string][]string{
	"configMap.name": {"ConfigMap"}, "configMapRef.name": {"ConfigMap"}, "configMapKeyRef.name": {"ConfigMap"},
	"secret.name": {"Secret"}, "secretRef.name": {"Secret"}, "secretKeyRef.name": {"Secret"},
	"imagePullSecrets.name": {"Secret"}, "secretName": {"Secret"},
	"claimName": {"PersistentVolumeClaim"}, "serviceAccountName": {"ServiceAccount"},
	"scaleTargetRef.name": {"Deployment", "StatefulSet", "FederatedHPA"},
	"dependentOverrides":  {karmada.KindOverridePolicy, karmada.KindClusterOverridePolicy},
}

// selectorsOf returns all the ways in which an object refers to others.
func selectorsOf(object item) (selectors []selector) {
	mention := func(kind, namespace, name string) {
		if strings.HasPrefix(kind, "Cluster") {
			namespace = ""
		}
		selectors = append(selectors, selector{kind: kind, namespace: namespace, name: name, isMention: true, by: object})
	}
	spec, _ := object.document.Object["spec"].(map[string]any)
	if object.Kind == "MultiClusterService" {
		mention("Service", object.Namespace, object.Name)
	}
	visitTexts(spec, "", "", func(parent, field, text string) {
		for _, kind := range append(mentions[field], mentions[parent+"."+field]...) {
			mention(kind, object.Namespace, text)
		}
	})
	if object.Group != policyv1alpha1.GroupName {
		return selectors
	}
	var policy policyv1alpha1.OverrideSpec
	// Both sorts of policy have this field, which was checked as the file was read.
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(map[string]any{"resourceSelectors": spec["resourceSelectors"]}, &policy)
	if len(policy.ResourceSelectors) == 0 && karmada.IsOverride(object.Kind) {
		selectors = append(selectors, selector{namespace: object.Namespace})
	}
	for _, written := range policy.ResourceSelectors {
		s := selector{namespace: cmp.Or(object.Namespace, written.Namespace), name: written.Name, propagates: !karmada.IsOverride(object.Kind)}
		if !model.IsAny(written.Kind) {
			s.kind = written.Kind
		}
		if written.Name == "" && written.LabelSelector != nil {
			if s.labels, _ = metav1.LabelSelectorAsSelector(written.LabelSelector); s.labels == nil {
				s.labels = labels.Nothing()
			}
		}
		selectors = append(selectors, s)
	}
	return selectors
}

func visitTexts(value any, parent, field string, visit func(parent, field, text string)) {
	switch value := value.(type) {
	case string:
		if value != "" {
			visit(parent, field, value)
		}
	case []any:
		for _, entry := range value {
			visitTexts(entry, parent, field, visit)
		}
	case map[string]any:
		for name, entry := range value {
			visitTexts(entry, field, name, visit)
		}
	}
}
