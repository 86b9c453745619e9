package files

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	strictjson "sigs.k8s.io/json"

	"github.com/karmada-prism/prism/pkg/text/words"

	rulesv1alpha1 "github.com/karmada-prism/prism/apis/rules/v1alpha1"
)

// strictTypes are the kinds that steer propagation, where a dropped field
// changes the answer.
var strictTypes = func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	utilruntime.Must(policyv1alpha1.Install(scheme))
	utilruntime.Must(clusterv1alpha1.Install(scheme))
	utilruntime.Must(configv1alpha1.Install(scheme))
	utilruntime.Must(rulesv1alpha1.AddToScheme(scheme))
	return scheme
}()

// CheckFields reports each unknown field and the first wrong type, if types has
// the object's kind.
func (d *Document) CheckFields(types *runtime.Scheme) error {
	typed, err := types.New(d.GroupVersionKind())
	if err != nil {
		return nil // Nothing is known of its fields.
	}
	subject := d.GetKind() + " " + d.GetName()
	unknown, err := decodeStrictly(d.Object, typed)
	if wrong := (*json.UnmarshalTypeError)(nil); errors.As(err, &wrong) {
		field := d.wrongField(wrong)
		return d.Errorf(field, "%s: %s must be %s, not %s", subject, field, describe(wrong.Type), wrong.Value)
	}
	if err != nil {
		return d.Blame(fmt.Errorf("%s: %w", subject, err))
	}
	var errs []error
	for _, err := range unknown {
		if field := strictjson.FieldError(nil); errors.As(err, &field) {
			path := field.FieldPath()
			suggestion := suggestField(reflect.TypeOf(typed), path)
			errs = append(errs, d.Errorf(path, "%s: unknown field %s%s", subject, path, suggestion))
		}
	}
	return Join(errs)
}

func decodeStrictly(object map[string]any, into runtime.Object) (unknown []error, err error) {
	encoded, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	return strictjson.UnmarshalStrict(encoded, into, strictjson.DisallowUnknownFields)
}

// goTypeInPath is an embedded struct, which the decoder names although JSON does not.
var goTypeInPath = regexp.MustCompile(`\.[A-Z]\w*`)

// wrongField puts back the list indexes and the map key that the decoder leaves out of a path.
func (d *Document) wrongField(wrong *json.UnmarshalTypeError) string {
	path := goTypeInPath.ReplaceAllString(wrong.Field, "")
	found, _, _ := strings.Cut(wrong.Value, " ")
	for field := range fieldsOf(d.Object) {
		if listIndex.ReplaceAllString(field.path, "") != path {
			continue
		}
		if jsonType(field.value) == found {
			return field.path
		}
		entries, _ := field.value.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			if jsonType(entries[key]) == found {
				return field.path + "." + key
			}
		}
	}
	return path
}

func jsonType(value any) string {
	switch value.(type) {
	case map[string]any:
		return "object"
	case []any:
		return "array"
	case string:
		return "string"
	case bool:
		return "bool"
	case nil:
		return "null"
	}
	return "number"
}

// field is one value within an object.
type field struct {
	path  string
	value any
	set   func(any)
}

// fieldsOf yields every value within an object, in the order of its JSON.
func fieldsOf(object map[string]any) iter.Seq[field] {
	return func(yield func(field) bool) { yieldWithin("", object, yield) }
}

func yieldWithin(path string, value any, yield func(field) bool) bool {
	var children []field
	switch value := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			set := func(to any) { value[name] = to }
			children = append(children, field{strings.TrimPrefix(path+"."+name, "."), value[name], set})
		}
	case []any:
		for i, item := range value {
			children = append(children, field{fmt.Sprintf("%s[%d]", path, i), item, func(to any) { value[i] = to }})
		}
	}
	for _, child := range children {
		if !yield(child) || !yieldWithin(child.path, child.value, yield) {
			return false
		}
	}
	return true
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return "a string in base64"
		}
		return "a list"
	case reflect.Map, reflect.Struct:
		return "a map"
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	default:
		return "a whole number"
	}
}

var listIndex = regexp.MustCompile(`\[\d+\]`)

// suggestField names the known field that the last step of path resembles.
func suggestField(t reflect.Type, path string) string {
	for step := range strings.SplitSeq(listIndex.ReplaceAllString(path, ""), ".") {
		fields := jsonFields(t)
		if t = fields[step]; t == nil {
			return words.Suggest(step, maps.Keys(fields))
		}
	}
	return ""
}

func jsonFields(t reflect.Type) map[string]reflect.Type {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	fields := map[string]reflect.Type{}
	for i := 0; t.Kind() == reflect.Struct && i < t.NumField(); i++ {
		if name, _, _ := strings.Cut(t.Field(i).Tag.Get("json"), ","); name != "" {
			fields[name] = t.Field(i).Type
		} else if t.Field(i).Anonymous {
			maps.Copy(fields, jsonFields(t.Field(i).Type))
		}
	}
	return fields
}
