package advice

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	strictjson "sigs.k8s.io/json"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/render"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// checkValidity finds the first edit that leaves a manifest which members do not take as it is.
func (x *inspection) checkValidity() {
	invalid := func(edit *render.Edit, problem string) {
		x.say(x.blame(finding.ManifestInvalid, edit.Step),
			"After {field} of {object} writes %s, {related} is not valid for {clusters}: %s. Mend the rule.", x.shown(edit.Path), problem)
	}
	kind := schema.FromAPIVersionAndKind(x.manifest.Get("apiVersion").Str, x.variant.Subject.Kind)
	for i := range x.variant.Edits {
		if edit := &x.variant.Edits[i]; x.variant.Writer(edit.Path) == edit {
			if problem := x.misfit(kind, edit.Path); problem != "" {
				invalid(edit, problem)
				return
			}
		}
	}
	// A snapshot masks what an override could write into a Secret, and the masks are not valid.
	if strings.Contains(x.manifest.Raw, `"`+redact.Masked) {
		return
	}
	for _, rule := range rulesOf(kind.GroupKind()) {
		var edit *render.Edit
		for _, pointer := range rule.reads {
			edit = cmp.Or(edit, x.editWithin(pointer))
		}
		if edit == nil {
			continue
		}
		if problem := rule.broken(x.manifest); problem != "" && rule.broken(gjson.ParseBytes(x.template.JSON)) == "" {
			invalid(edit, problem+", so members will refuse it")
			return
		}
	}
}

// misfit decodes the value at a pointer into a built-in kind, and says what is
// wrong. It decodes nothing else, so that the fault is surely the edit's.
func (x *inspection) misfit(kind schema.GroupVersionKind, pointer string) string {
	value := valueAt(x.manifest, pointer)
	// A field that a Secret does not have is masked, so nothing useful could be said of it.
	if !value.Exists() || isImage(pointer) && value.Type == gjson.String || x.shown(pointer) == "/"+redact.Masked {
		return ""
	}
	typed, err := model.BuiltinTypes.New(kind)
	if err != nil {
		return ""
	}
	unknown, err := strictjson.UnmarshalStrict([]byte(alone(x.manifest, segments(pointer))), typed)
	secret := redact.IsSecret(x.template.Key) || redact.IsSecret(x.variant.Subject)
	var mistyped *json.UnmarshalTypeError
	var field strictjson.FieldError
	switch {
	case err != nil && strings.Contains(value.Raw, `"`+redact.Masked):
		return "" // A snapshot's mask has no type.
	case errors.As(err, &mistyped) && !secret:
		found, _, _ := strings.Cut(mistyped.Value, " ")
		return fmt.Sprintf("%s must be of type %s, and has a JSON %s, so members will refuse it", mistyped.Field, mistyped.Type, found)
	case err != nil:
		return "the value does not have the form that the field needs, so members will refuse it"
	case len(unknown) == 0:
		return ""
	case errors.As(unknown[0], &field) && !secret:
		name := field.FieldPath()[strings.LastIndex(field.FieldPath(), ".")+1:]
		return fmt.Sprintf("a %s has no field %q there, so members will drop it", kind.Kind, name)
	}
	return "there is no such field, so members will drop it"
}

// alone returns a document with nothing but the value at a path.
func alone(document gjson.Result, path []string) string {
	if len(path) == 0 {
		return document.Raw
	}
	inner := alone(document.Get(gjson.Escape(path[0])), path[1:])
	if document.IsArray() {
		return "[" + inner + "]"
	}
	return "{" + string(gjson.AppendJSONString(nil, path[0])) + ":" + inner + "}"
}

// rule is one of Kubernetes' checks that go beyond types. It runs only if an edit touched what it reads.
type rule struct {
	reads  []string
	broken func(object gjson.Result) string
}

func rulesOf(kind schema.GroupKind) []rule {
	rules := []rule{
		{[]string{"/metadata/name"}, func(object gjson.Result) string {
			return nameProblem(kind, object.Get("metadata.name").Str)
		}},
		{[]string{"/metadata/labels"}, func(object gjson.Result) string { return labelsProblem(object.Get("metadata.labels")) }},
	}
	if kind == (schema.GroupKind{Kind: "Service"}) {
		return append(rules, rule{[]string{"/spec/type", "/spec/ports"}, serviceProblem})
	}
	if kind.Group != "apps" && kind.Group != "batch" && kind != (schema.GroupKind{Kind: "Pod"}) {
		return rules
	}
	_, pod := podSpecOf(model.Key{Kind: kind.Kind}, gjson.Result{})
	return append(rules,
		rule{[]string{"/spec/template/metadata/labels", "/spec/selector"}, selectorProblem},
		rule{[]string{"/spec/replicas"}, func(object gjson.Result) string {
			if object.Get("spec.replicas").Int() < 0 {
				return "its replicas are negative"
			}
			return ""
		}},
		rule{[]string{pod + "/containers", pod + "/initContainers", pod + "/volumes"}, func(object gjson.Result) string {
			return podProblem(object, valueAt(object, pod))
		}},
		rule{[]string{pod + "/tolerations", pod + "/restartPolicy"}, func(object gjson.Result) string {
			return podPolicyProblem(kind, valueAt(object, pod))
		}},
	)
}

func labelsProblem(labels gjson.Result) string {
	for key, value := range labels.ForEach {
		// Karmada's own labels get their values later.
		if len(validation.IsQualifiedName(key.Str)) > 0 ||
			len(validation.IsValidLabelValue(value.Str)) > 0 && !strings.Contains(key.Str, ".karmada.io/") && !words.IsPlaceholder(value.Str) {
			return "a label has a key or value that Kubernetes does not allow"
		}
	}
	return ""
}

func selectorProblem(object gjson.Result) string {
	labels := object.Get("spec.template.metadata.labels")
	for key, value := range object.Get("spec.selector.matchLabels").ForEach {
		if object.Get("spec.template").Exists() && labels.Get(gjson.Escape(key.Str)).Raw != value.Raw {
			return "its selector does not match the labels of its pods"
		}
	}
	return labelsProblem(labels)
}

// nameProblem says why Kubernetes refuses a name for a kind, if it does.
func nameProblem(kind schema.GroupKind, name string) string {
	longest, check, form := validation.DNS1123SubdomainMaxLength, validation.IsDNS1123Subdomain, "digits, '-' and '.'"
	switch kind.String() {
	case "Service", "Namespace", "StatefulSet.apps":
		longest, check, form = validation.DNS1123LabelMaxLength, validation.IsDNS1123Label, "digits and '-'"
	case "CronJob.batch":
		longest = 52
	case "Job.batch":
		longest = validation.LabelValueMaxLength
	case "Deployment.apps", "DaemonSet.apps", "ReplicaSet.apps", "Pod", "ConfigMap", "Secret", "ServiceAccount", "PersistentVolumeClaim",
		"ResourceQuota", "LimitRange", "Ingress.networking.k8s.io", "NetworkPolicy.networking.k8s.io", hpaKind.String():
	default:
		// The names of custom objects are subdomains. Other built-in kinds have rules of their own.
		if !model.IsCustom(kind) {
			return ""
		}
	}
	if words.IsPlaceholder(name) || len(name) <= longest && len(check(name)) == 0 {
		return ""
	}
	return "its name must be at most " + strconv.Itoa(longest) + " lower-case letters, " + form + ", with a letter or digit at each end"
}

// invalidTemplate finds a template that only files and previews can hold.
// It passes over one that is merely incomplete, as a patch may complete it.
func invalidTemplate(in Input) finding.List {
	t := in.Subject.Template
	if t == nil || len(in.Copies) == 0 && in.Choice.Holder() == nil {
		return nil
	}
	if problem := nameProblem(t.GroupKind(), t.Name); problem != "" {
		return finding.List{finding.ManifestInvalid.On(t).At("metadata.name").Says("Kubernetes will refuse {object}: %s. Rename it.", problem)}
	}
	// An API server has validated any template that has a real UID.
	if t.UID != model.SimulatedUID(t.Key) {
		return nil
	}
	object := gjson.ParseBytes(t.JSON)
	for _, rule := range rulesOf(t.GroupKind()) {
		if problem := rule.broken(object); problem != "" && problem != noContainer && problem != noImage {
			return finding.List{finding.ManifestInvalid.On(t).Says("Kubernetes will refuse {object}: %s. Mend it.", problem)}
		}
	}
	return nil
}
