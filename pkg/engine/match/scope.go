// Package match decides which policies select an object, and which one holds it.
package match

import (
	"fmt"
	"slices"
	"strings"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util"
	"github.com/karmada-io/karmada/pkg/util/names"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

// whySkipped says why Karmada's detector ignores an object, if it does, and
// whether wildcards reach it all the same.
func whySkipped(settings karmada.Settings, t *model.Meta) (why string, wildcardsReach bool) {
	skips := settings.Skips
	if why := skips.API(t.GroupVersionKind()); why != "" {
		return why, false
	}
	if names.IsReservedNamespace(t.Namespace) {
		return fmt.Sprintf("namespace %s is reserved for Karmada; move the object to another", t.Namespace), false
	}
	if t.Key == (model.Key{Kind: "ConfigMap", Namespace: "kube-system", Name: "extension-apiserver-authentication"}) {
		return "Karmada never propagates this ConfigMap", false
	}
	if owner := t.Labels.Get(util.ResourceTemplateClaimedByLabel); owner != "" {
		return fmt.Sprintf("its label %s=%s hands it to another controller; remove the label to let policies select it", util.ResourceTemplateClaimedByLabel, owner), false
	}
	if pattern, ok := skips.Namespace(t.Namespace); ok {
		assumed := ""
		if settings.Assumed.Has(karmada.SkippedNamespacesFlag) {
			assumed = ", if that has its default, as Prism assumes"
		}
		return fmt.Sprintf("namespace %q matches %q in --skipped-propagating-namespaces%s; change that flag on karmada-controller-manager and Prism, "+
			"or for a wildcard selector, add the namespace to Prism's --wildcard-namespaces", t.Namespace, pattern, assumed), skips.WildcardsReach(t.Namespace)
	}
	return "", true
}

// Bootstrap reports whether Kubernetes, Karmada or Prism made the object for
// the control plane's own use.
func Bootstrap(t *model.Meta) bool {
	if t.Labels.Get("kubernetes.io/bootstrapping") != "" || t.Labels.Get("kube-aggregator.kubernetes.io/automanaged") != "" ||
		t.Labels.Get(util.KarmadaSystemLabel) == util.KarmadaSystemLabelValue || t.Labels.Get("app.kubernetes.io/name") == prism.ManagedBy ||
		t.Annotations.Get("apf.kubernetes.io/autoupdate-spec") != "" {
		return true
	}
	switch t.GroupKind().String() {
	case "Namespace":
		return t.Name == "default" || strings.HasPrefix(t.Name, "kube-") || names.IsReservedNamespace(t.Name)
	case "Service", "Endpoints", "EndpointSlice.discovery.k8s.io":
		return t.Namespace == "default" && t.Name == "kubernetes"
	case "ServiceCIDR.networking.k8s.io":
		return t.Name == "kubernetes"
	case "IPAddress.networking.k8s.io":
		return t.Labels.Get("ipaddress.kubernetes.io/managed-by") != ""
	case "ConfigMap":
		return t.Name == "kube-root-ca.crt"
	case "ServiceAccount":
		return t.Name == "default"
	case "PriorityClass.scheduling.k8s.io":
		return strings.HasPrefix(t.Name, "system-")
	case "CustomResourceDefinition.apiextensions.k8s.io", "APIService.apiregistration.k8s.io":
		_, group, _ := strings.Cut(t.Name, ".")
		return group == prism.GroupName || group == model.RuleKind.Group || karmada.OwnsGroup(group)
	case "MutatingWebhookConfiguration.admissionregistration.k8s.io", "ValidatingWebhookConfiguration.admissionregistration.k8s.io":
		return t.Name == "mutating-config" || t.Name == "validating-config"
	}
	return false
}

// OpenToWildcards reports whether a wildcard selector may select the object.
func OpenToWildcards(t *model.Meta) bool {
	controls := func(owner metav1.OwnerReference) bool { return ptr.Deref(owner.Controller, false) }
	return !slices.ContainsFunc(t.Owners, controls) &&
		!t.IsNamespace() && !Bootstrap(t) && !toolRecord(t) && !derived(t) && !karmada.OwnsGroup(t.Group) &&
		t.GroupKind() != model.RuleKind
}

// toolRecord reports whether a deployment tool keeps its own books in the object.
// Such a record takes on the release's labels, and can hold all of its values.
func toolRecord(t *model.Meta) bool {
	has := t.Labels.Has
	switch t.GroupKind().String() {
	case "Secret", "ConfigMap":
		helm := t.Labels.Get("owner") == "helm" || t.Labels.Get("OWNER") == "TILLER" || strings.HasPrefix(t.Name, "sh.helm.release.")
		timoni := t.Labels.Get("app.kubernetes.io/created-by") == "timoni" && strings.HasPrefix(t.Name, "timoni.")
		return helm || timoni || has("kapp.k14s.io/is-app") || has("kapp.k14s.io/is-app-change") ||
			has("applyset.kubernetes.io/id") || has("cli-utils.sigs.k8s.io/inventory-id")
	case "ResourceGroup.kpt.dev":
		return true
	}
	return false
}

// derived reports whether a controller made the object from a Service, whose
// labels it copies without naming an owner. Each member derives its own.
func derived(t *model.Meta) bool {
	switch t.GroupKind().String() {
	case "Endpoints":
		return t.Labels.Get("endpoints.kubernetes.io/managed-by") != "" || t.Annotations.Get(corev1.EndpointsLastChangeTriggerTime) != ""
	case "EndpointSlice.discovery.k8s.io":
		manager := t.Labels.Get("endpointslice.kubernetes.io/managed-by")
		collected := t.Annotations.Get(workv1alpha2.WorkNameAnnotation) != ""
		return collected || strings.HasSuffix(manager, ".k8s.io") || strings.HasSuffix(manager, ".karmada.io")
	}
	return false
}
