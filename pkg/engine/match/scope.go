// Package match decides which policies select an object, and which one holds it.
package match

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/karmada-io/karmada/pkg/util"
	"github.com/karmada-io/karmada/pkg/util/names"
	"k8s.io/apimachinery/pkg/runtime/schema"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/state"
)

// Scope says which objects Karmada leaves alone. The zero value skips only
// what no flag can lift.
type Scope struct {
	skippedNamespaces  []namePattern
	wildcardNamespaces []namePattern
	skippedAPIs        *util.SkippedResourceConfig
}

type namePattern struct {
	source string
	*regexp.Regexp
}

var alwaysSkippedAPIs = util.NewSkippedResourceConfig()

// NewScope takes the values of --skipped-propagating-namespaces,
// --skipped-propagating-apis and --wildcard-namespaces.
func NewScope(skippedNamespaces []string, skippedAPIs string, wildcardNamespaces []string) (Scope, error) {
	s := Scope{skippedAPIs: util.NewSkippedResourceConfig()}
	err := s.skippedAPIs.Parse(skippedAPIs)
	if err != nil {
		return s, fmt.Errorf("--skipped-propagating-apis: %w", err)
	}
	if s.skippedNamespaces, err = compilePatterns(skippedNamespaces); err != nil {
		return s, fmt.Errorf("--skipped-propagating-namespaces: %w", err)
	}
	if s.wildcardNamespaces, err = compilePatterns(wildcardNamespaces); err != nil {
		return s, fmt.Errorf("--wildcard-namespaces: %w", err)
	}
	return s, nil
}

func compilePatterns(sources []string) ([]namePattern, error) {
	var patterns []namePattern
	for _, source := range sources {
		// Anchored just as Karmada does it, without a group.
		compiled, err := regexp.Compile("^" + source + "$")
		if err != nil {
			return nil, err
		}
		patterns = append(patterns, namePattern{source, compiled})
	}
	return patterns, nil
}

func firstMatch(patterns []namePattern, name string) (string, bool) {
	for _, p := range patterns {
		if p.MatchString(name) {
			return p.source, true
		}
	}
	return "", false
}

// SkipsAPI says why Karmada does not watch a kind, if it does not.
func (s Scope) SkipsAPI(kind schema.GroupVersionKind) string {
	disabledIn := func(c *util.SkippedResourceConfig) bool {
		return c != nil && (c.GroupDisabled(kind.Group) || c.GroupVersionDisabled(kind.GroupVersion()) || c.GroupVersionKindDisabled(kind))
	}
	switch {
	case disabledIn(alwaysSkippedAPIs) || kind.Group == prism.GroupName:
		return fmt.Sprintf("Karmada never propagates %s %s", kind.GroupVersion(), kind.Kind)
	case disabledIn(s.skippedAPIs):
		return fmt.Sprintf("%s %s is listed in --skipped-propagating-apis; take it off that flag on karmada-controller-manager and Prism", kind.GroupVersion(), kind.Kind)
	}
	return ""
}

// skips says why Karmada's detector ignores an object, if it does, and whether
// wildcards reach it all the same.
func (s Scope) skips(t *state.Meta) (why string, wildcardsReach bool) {
	if why := s.SkipsAPI(schema.FromAPIVersionAndKind(t.APIVersion, t.Kind)); why != "" {
		return why, false
	}
	if names.IsReservedNamespace(t.Namespace) {
		return fmt.Sprintf("namespace %s is reserved for Karmada; move the object to another", t.Namespace), false
	}
	if t.Key == (state.Key{Kind: "ConfigMap", Namespace: "kube-system", Name: "extension-apiserver-authentication"}) {
		return "Karmada never propagates this ConfigMap", false
	}
	if owner := t.Labels[util.ResourceTemplateClaimedByLabel]; owner != "" {
		return fmt.Sprintf("its label %s=%s hands it to another controller; remove the label to let policies select it", util.ResourceTemplateClaimedByLabel, owner), false
	}
	if pattern, ok := firstMatch(s.skippedNamespaces, t.Namespace); ok {
		_, lifted := firstMatch(s.wildcardNamespaces, t.Namespace)
		return fmt.Sprintf("namespace %q matches %q in --skipped-propagating-namespaces; change that flag on karmada-controller-manager and Prism, "+
			"or for a wildcard selector, add the namespace to Prism's --wildcard-namespaces", t.Namespace, pattern), lifted
	}
	return "", true
}

// IsNamespace reports whether key is that of a Namespace.
func IsNamespace(key state.Key) bool { return key.Group == "" && key.Kind == "Namespace" }

// Bootstrap reports whether Kubernetes, Karmada or Prism made the object for
// the control plane's own use.
func Bootstrap(t *state.Meta) bool {
	if t.Labels["kubernetes.io/bootstrapping"] != "" || t.Labels["kube-aggregator.kubernetes.io/automanaged"] != "" ||
		t.Labels[util.KarmadaSystemLabel] == util.KarmadaSystemLabelValue || t.Labels["app.kubernetes.io/name"] == prism.ManagedBy ||
		t.Annotations["apf.kubernetes.io/autoupdate-spec"] != "" {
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
		return t.Labels["ipaddress.kubernetes.io/managed-by"] != ""
	case "ConfigMap":
		return t.Name == "kube-root-ca.crt"
	case "ServiceAccount":
		return t.Name == "default"
	case "PriorityClass.scheduling.k8s.io":
		return strings.HasPrefix(t.Name, "system-")
	case "CustomResourceDefinition.apiextensions.k8s.io", "APIService.apiregistration.k8s.io":
		return strings.HasSuffix(t.Name, "."+prism.GroupName) || isKarmadaGroup(t.Name)
	case "MutatingWebhookConfiguration.admissionregistration.k8s.io", "ValidatingWebhookConfiguration.admissionregistration.k8s.io":
		return t.Name == "mutating-config" || t.Name == "validating-config"
	}
	return false
}

func isKarmadaGroup(qualifiedName string) bool {
	_, group, _ := strings.Cut(qualifiedName, ".")
	return strings.HasSuffix(group, ".karmada.io") && (alwaysSkippedAPIs.GroupDisabled(group) || group == "search.karmada.io")
}

func openToWildcards(t *state.Meta) bool {
	for _, owner := range t.Owners {
		if owner.Controller != nil && *owner.Controller {
			return false
		}
	}
	return !IsNamespace(t.Key) && !Bootstrap(t)
}
