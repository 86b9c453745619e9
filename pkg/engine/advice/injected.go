package advice

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	"github.com/karmada-io/karmada/pkg/util"
	"github.com/tidwall/gjson"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// injectors are the annotations by which cert-manager and OpenShift are asked to fill in a CA bundle.
var injectors = []string{
	"cert-manager.io/inject-ca-from", "cert-manager.io/inject-ca-from-secret", "cert-manager.io/inject-apiserver-ca",
	openShiftInjector,
}

// openShiftInjector alone also works on a ConfigMap.
const openShiftInjector = "service.beta.openshift.io/inject-cabundle"

// injection is where a kind has a field that a member's controller fills in.
type injection struct {
	// holders is the path of the objects that have the field, or empty if it is at the top.
	holders, field string
	// retain is the Lua that keeps it. It runs on every object of the kind, so it lets a template's own value through.
	retain string
}

var webhookBundles = injection{"webhooks.#.clientConfig", "webhooks[].clientConfig.caBundle",
	"for _, d in ipairs(desired.webhooks or {}) do for _, o in ipairs(observed.webhooks or {}) do " +
		"if d.name == o.name then d.clientConfig.caBundle = d.clientConfig.caBundle or o.clientConfig.caBundle " +
		"end end end"}

var injections = map[schema.GroupKind]injection{
	{Group: "admissionregistration.k8s.io", Kind: "ValidatingWebhookConfiguration"}: webhookBundles,
	{Group: "admissionregistration.k8s.io", Kind: "MutatingWebhookConfiguration"}:   webhookBundles,
	{Group: "apiregistration.k8s.io", Kind: "APIService"}: {"spec", "spec.caBundle",
		"if not desired.spec.insecureSkipTLSVerify then " +
			"desired.spec.caBundle = desired.spec.caBundle or observed.spec.caBundle end"},
	model.CRDKind: {"spec.conversion.webhook.clientConfig", "spec.conversion.webhook.clientConfig.caBundle",
		"local d, o = desired.spec.conversion, observed.spec.conversion " +
			"if d and d.webhook and o.webhook then d.webhook.clientConfig.caBundle = " +
			"d.webhook.clientConfig.caBundle or o.webhook.clientConfig.caBundle end"},
	{Kind: "ConfigMap"}: {"", "data",
		"if (desired.metadata.annotations or {})['" + openShiftInjector + "'] then desired.data = observed.data end"},
	{Group: "rbac.authorization.k8s.io", Kind: util.ClusterRoleKind}: {"", "rules",
		"if desired.aggregationRule then desired.rules = observed.rules end"},
}

// injectedField reports a field that a member fills in. Karmada replaces the whole object whenever it changes there,
// and retains none of these by itself.
func injectedField(r *store.Reader, in Input) finding.List {
	if len(in.rendered) == 0 {
		return nil
	}
	t := in.Subject.Template
	where, injectable := injections[t.GroupKind()]
	if !injectable {
		return nil
	}
	why, clusters := where.cause(r, in)
	if len(clusters) == 0 {
		return nil
	}
	r.Note(store.InterpreterTopic(t.GroupKind()))
	if in.Interpreter.HookEnabled(t.GroupVersionKind(), configv1alpha1.InterpreterOperationRetain) {
		return nil
	}
	give := "Give"
	if where.holders != "" && where.isStated(in) {
		give = "Take the caBundle out of the manifest, and give"
	}
	return finding.List{finding.InjectedFieldRemoved.On(t).At("%s", where.field).In(clusters...).Says(
		why+", and Karmada will remove it in {clusters} each time. %s %s %s a ResourceInterpreterCustomization "+
			"with this customizations.retention.luaScript: function Retain(desired, observed) %s return desired end",
		give, t.APIVersion, t.Kind, where.retain)}
}

func (where injection) isStated(in Input) bool {
	for _, holders := range perCluster(in, where.holders) {
		if slices.ContainsFunc(holders.Array(), func(h gjson.Result) bool { return h.Get("caBundle").Str != "" }) {
			return true
		}
	}
	return false
}

// cause says why the field is filled in, and in which clusters.
func (where injection) cause(r *store.Reader, in Input) (why string, clusters []string) {
	t := in.Subject.Template
	if t.Kind == util.ClusterRoleKind {
		if !aggregatesOnlyInMembers(r, t) {
			return "", nil
		}
		return "The aggregationRule of {object} selects no role on the control plane, so a member fills in {field} " +
			"from its own", holding(in.rendered)
	}
	// That spares ordinary ConfigMaps a look at their manifests.
	if where.holders == "" && !t.Annotations.Has(openShiftInjector) {
		return "", nil
	}
	why = "{object} calls a Service and has no CA in {field}, so something in the member must fill that in"
	holders := maps.Collect(perCluster(in, cmp.Or(where.holders, "metadata")))
	for cluster, annotations := range perCluster(in, "metadata.annotations") {
		i := slices.IndexFunc(injectors, func(key string) bool {
			value := annotations.Get(gjson.Escape(key)).Str
			return value != "" && value != "false"
		})
		if held := holders[cluster].Array(); len(held) > 0 && i >= 0 {
			why = "The annotation " + injectors[i] + " has a controller in the member fill in {field} of {object}"
		} else if !slices.ContainsFunc(held, awaitsBundle) {
			continue
		}
		clusters = append(clusters, cluster)
	}
	return why, clusters
}

// aggregatesOnlyInMembers is false where the control plane has some of the parts, as it may then get the same rules.
func aggregatesOnlyInMembers(r *store.Reader, role *model.Template) bool {
	var selectors []metav1.LabelSelector
	raw := gjson.GetBytes(role.JSON, "aggregationRule.clusterRoleSelectors").Raw
	if json.Unmarshal([]byte(raw), &selectors) != nil || !r.Known(role.GroupKind()) {
		return false
	}
	roles := r.Templates(role.GroupKind(), "")
	return !slices.ContainsFunc(selectors, func(s metav1.LabelSelector) bool {
		selector, err := metav1.LabelSelectorAsSelector(&s)
		isPart := func(other *model.Template) bool { return other.Key != role.Key && selector.Matches(other.Labels) }
		return err != nil || slices.ContainsFunc(roles, isPart)
	})
}

// awaitsBundle reports a client configuration that cannot work as it is: no public authority signs a Service's name.
func awaitsBundle(config gjson.Result) bool {
	const placeholder = "Cg==" // A line break, which generators write where a bundle is to be injected.
	return config.Get("service").IsObject() && cmp.Or(config.Get("caBundle").Str, placeholder) == placeholder &&
		!config.Get("insecureSkipTLSVerify").Bool()
}
