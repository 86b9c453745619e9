package works

import (
	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// TemplateAt returns a template as the API server would give it at a version, or nil if Prism cannot tell.
// It can if a CRD serves both versions with one schema and no webhook, as then only the apiVersion differs.
func TemplateAt(r *store.Reader, t *model.Template, apiVersion string) *model.Template {
	if t.APIVersion == apiVersion {
		return t
	}
	crd := r.CRD(t.GroupKind())
	if crd == nil || gjson.GetBytes(crd.JSON, "spec.conversion.strategy").Str == "Webhook" {
		return nil
	}
	schemas := map[string]any{}
	for _, version := range gjson.GetBytes(crd.JSON, "spec.versions").Array() {
		if version.Get("served").Bool() {
			name := schema.GroupVersion{Group: t.Group, Version: version.Get("name").Str}.String()
			schemas[name] = withoutDescriptions(version.Get("schema").Value())
		}
	}
	if schemas[apiVersion] == nil || !equality.Semantic.DeepEqual(schemas[apiVersion], schemas[t.APIVersion]) {
		return nil
	}
	object := t.Object()
	object.SetAPIVersion(apiVersion)
	text, _ := object.MarshalJSON() // It came from JSON.
	decoded, _ := model.Decode(text)
	converted, _ := decoded.(*model.Template)
	return converted
}

func withoutDescriptions(node any) any {
	fields, _ := node.(map[string]any)
	for key, value := range fields {
		if _, isText := value.(string); isText && key == "description" {
			delete(fields, key)
		} else if key != "default" {
			withoutDescriptions(value)
		}
	}
	return node
}
