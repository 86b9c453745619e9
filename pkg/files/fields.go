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
)

// strictTypes are the kinds that steer propagation, where a dropped field
// changes the answer.
var strictTypes = func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	utilruntime.Must(errors.Join(policyv1alpha1.Install(scheme), clusterv1alpha1.Install(scheme), configv1alpha1.Install(scheme)))
	return scheme
}()

// checkFields refuses unknown fields and wrong types in Karmada's own kinds.
func checkFields(d *Document) error {
	if !strictTypes.Recognizes(d.GroupVersionKind()) {
		return nil
	}
	typed, err := strictTypes.New(d.GroupVersionKind())
	if err != nil {
		return d.Blame(err)
	}
	encoded, err := json.Marshal(d.Object)
	if err != nil {
		return d.Blame(err)
	}
	unknown, err := strictjson.UnmarshalStrict(encoded, typed, strictjson.DisallowUnknownFields)
	if wrong := (*json.UnmarshalTypeError)(nil); errors.As(err, &wrong) {
		return d.Errorf(wrong.Field, "%s %s: %s must be %s, not %s", d.GetKind(), d.GetName(), wrong.Field, describe(wrong.Type), wrong.Value)
	} else if err != nil {
		return d.Blame(err)
	}
	var mistakes []error
	for _, err := range unknown {
		if field := strictjson.FieldError(nil); errors.As(err, &field) {
			path := field.FieldPath()
			mistakes = append(mistakes, d.Errorf(path, "%s %s: unknown field %s%s", d.GetKind(), d.GetName(), path, suggestField(reflect.TypeOf(typed), path)))
		}
	}
	return Join(mistakes)
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Slice:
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
			return Suggest(step, maps.Keys(fields))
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

// Suggest returns "; did you mean X?" for the known word nearest to a misspelt
// one, or nothing if none is near.
func Suggest(word string, known iter.Seq[string]) string {
	const longestWord, furthest = 100, 3
	suggestion, nearest := "", min(furthest, len(word)/3)+1
	for _, candidate := range slices.Sorted(known) {
		if len(word) > longestWord {
			break
		}
		if d := distance(strings.ToLower(word), strings.ToLower(candidate)); d < nearest {
			suggestion, nearest = fmt.Sprintf("; did you mean %s?", candidate), d
		}
	}
	return suggestion
}

// distance is Levenshtein's.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
