package redact

import (
	"encoding/json"
	"io/fs"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/karmada-io/karmada/pkg/resourceinterpreter/default/thirdparty/resourcecustomizations"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
)

// A text is content unless it is known to be structure. That goes by its place and hardly by its object's kind, so
// that an override's value and the copies that it makes are judged alike.
var (
	// contentFields hold whatever users put there, at any depth.
	contentFields = sets.New("data", "binaryData", "stringData", "args", "command", "parameters", "options",
		"volumeAttributes", "token", "request", "user", "extra", "url", "repository", "message", "description")
	// contentLists have items whose value is content.
	contentLists = sets.New("env", "httpHeaders")
	// structureFields hold structure at any depth, and structureLeaves are it themselves.
	structureFields = sets.New("labels", "matchLabels", "matchExpressions", "requests", "limits")
	structureLeaves = sets.New("namespace", "kind", "apiVersion", "apiGroup", "group", "version", "caBundle")
)

// scope is what an object's kind adds to the rule for all.
type scope struct {
	// own is set for what configures Karmada or Prism, which is structure nearly throughout.
	own bool
	// read are the fields that the kind's interpreter scripts name.
	read sets.Set[string]
}

func isOwn(key model.Key) bool {
	records := []string{prism.BrakeConfigMap, prism.FightsConfigMap, prism.LeftBehindConfigMap, prism.SettingsConfigMap}
	return strings.HasSuffix(key.Group, ".karmada.io") || key.Group == "apiextensions.k8s.io" ||
		key.GroupKind() == model.RuleKind ||
		key.Group == "" && key.Kind == "ConfigMap" && slices.Contains(records, key.Name)
}

// isStructure judges the text at a place, which is a path as placeOf returns it. Content counts
// only if a script names every step to it from the field that holds it.
func (s scope) isStructure(place []string) bool {
	for i, name := range place {
		switch {
		case name == "annotations" && (i == 1 || !s.own):
			return i+1 < len(place) && (isPlainAnnotation(place[i+1]) || s.read.HasAll(place[i:]...))
		case s.own && (i == 1 && name == "proxyHeader" || i > 0 && place[i-1] == "clientConfig" && name == "url"):
			return false
		case s.own:
		case structureFields.Has(name):
			return true
		case contentFields.Has(name):
			return s.read.HasAll(place[i:]...)
		case name == "value" && i > 0 && contentLists.Has(place[i-1]):
			return false
		}
	}
	if s.own || len(place) == 0 {
		return s.own
	}
	last := place[len(place)-1]
	return structureLeaves.Has(last) || strings.HasSuffix(last, "Name") || s.read.Has(last) || isBuiltIn(place)
}

func isPlainAnnotation(key string) bool {
	domain, _, _ := strings.Cut(key, "/")
	return isSafeAnnotation(key) || strings.HasSuffix(domain, ".karmada.io") || domain == "controller-gen.kubebuilder.io" ||
		domain == "deployment.kubernetes.io" || key == "argocd.argoproj.io/hook"
}

// placeOf leaves out the positions in lists, which overrides shift.
func placeOf(path []string) []string {
	return slices.DeleteFunc(slices.Clone(path), func(name string) bool { return name == "-" || strings.Trim(name, "0123456789") == "" })
}

// isBuiltIn reports whether one of Kubernetes' kinds has a field at this place, or a pod has one at its end.
func isBuiltIn(place []string) bool {
	inKinds, inPods := builtInPlaces()
	has := func(places sets.Set[string], place []string) bool {
		return places.Has(strings.Join(place, "/")) || places.Has(strings.Join(place[:len(place)-1], "/")+"/*")
	}
	for i := range place {
		if has(inPods, place[i:]) {
			return true
		}
	}
	return has(inKinds, place)
}

var builtInPlaces = sync.OnceValues(func() (inKinds, inPods sets.Set[string]) {
	inKinds, inPods = sets.New[string](), sets.New[string]()
	for kind, t := range model.BuiltinTypes.AllKnownTypes() {
		if !strings.HasSuffix(kind.Kind, "List") {
			addPlaces(inKinds, "", t, nil)
		}
	}
	addPlaces(inPods, "", reflect.TypeFor[corev1.PodSpec](), nil)
	addPlaces(inPods, "", reflect.TypeFor[corev1.Container](), nil)
	return inKinds, inPods
})

// addPlaces adds those of a type's leaves. The keys of a map are "*".
func addPlaces(places sets.Set[string], at string, t reflect.Type, within []reflect.Type) {
	switch {
	case t == reflect.TypeFor[runtime.RawExtension](), slices.Contains(within, t):
	case t.Kind() == reflect.Pointer, t.Kind() == reflect.Slice:
		addPlaces(places, at, t.Elem(), within)
	case t.Kind() == reflect.Map:
		addPlaces(places, at+"/*", t.Elem(), within)
	case t.Kind() != reflect.Struct, reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]()):
		places.Insert(at)
	default:
		for field := range t.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			addPlaces(places, path.Join(at, name), field.Type, append(within, t))
		}
	}
}

// readFields holds, by kind, the fields that may decide an object's replicas and dependencies.
type readFields map[string]sets.Set[string]

var luaField = regexp.MustCompile(`\.(\w+)|["']([\w./-]+)["']`)

// learn takes a ResourceInterpreterCustomization.
func (r readFields) learn(customization map[string]any) {
	fields := sets.New[string]()
	for _, operation := range []string{"replicaResource", "componentResource", "replicaRevision", "dependencyInterpretation"} {
		for _, found := range luaField.FindAllStringSubmatch(textAt(customization, "spec", "customizations", operation, "luaScript"), -1) {
			fields.Insert(found[1] + found[2])
		}
	}
	kind := textAt(customization, "spec", "target", "kind")
	r[kind] = fields.Union(r[kind])
}

// thirdPartyFields are those of the scripts that Karmada ships.
var thirdPartyFields = sync.OnceValue(func() readFields {
	fields := readFields{}
	names, _ := fs.Glob(resourcecustomizations.Embedded, "*/*/*/customizations.yaml") // The pattern is well formed.
	for _, name := range names {
		var customization map[string]any
		if data, err := resourcecustomizations.Embedded.ReadFile(name); err == nil && yaml.Unmarshal(data, &customization) == nil {
			fields.learn(customization)
		}
	}
	return fields
})
