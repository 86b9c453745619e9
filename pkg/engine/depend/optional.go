package depend

import (
	"cmp"
	"strings"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	"github.com/tidwall/gjson"

	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// doesWithout reports whether a dependency's absence from the control plane is no fault.
func doesWithout(r *store.Reader, parent *model.Template, d configv1alpha1.DependentObjectReference) bool {
	switch {
	case parent.Group == "multicluster.x-k8s.io" && parent.Kind == "ServiceImport":
		return true // Karmada derives its Service and EndpointSlices, once there are any.
	case d.Kind == "ConfigMap" && d.Name == "kube-root-ca.crt":
		return true
	case len(r.MakersOf(model.KeyOf(d.APIVersion, d.Kind, d.Namespace, d.Name))) > 0:
		return true
	case d.Kind == "Secret" && parent.Kind == "Ingress" && model.IssuesCertificates(gjson.ParseBytes(parent.JSON)):
		return true
	case d.Kind != "ConfigMap" && d.Kind != "Secret":
		return false
	}
	optional, required := false, false
	var visit func(field string, value gjson.Result)
	visit = func(field string, value gjson.Result) {
		isReference := strings.HasPrefix(strings.ToLower(field), strings.ToLower(d.Kind)) || field == "imagePullSecrets"
		if isReference && cmp.Or(value.Get("name").Str, value.Get("secretName").Str) == d.Name {
			marked := value.Get("optional").Bool()
			optional, required = optional || marked, required || !marked
		}
		if value.Type == gjson.JSON {
			for key, child := range value.ForEach {
				visit(cmp.Or(key.Str, field), child)
			}
		}
	}
	visit("", gjson.GetBytes(parent.JSON, "spec"))
	return optional && !required
}
