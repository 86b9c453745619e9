package admit

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

type props = apiextensions.JSONSchemaProps

// markers holds what Karmada's CRDs say beyond its Go types, by type and field.
// An installed program has no CRD files; a test holds this table to them.
var markers = map[string]props{
	"PropagationSpec.ResourceSelectors":                   {MinItems: ptr.To[int64](1)},
	"PropagationSpec.Priority":                            {Default: fallback(int64(0))},
	"PropagationSpec.Preemption":                          {Default: fallback("Never"), Enum: oneOf("Always Never")},
	"PropagationSpec.SchedulerName":                       {Default: fallback("default-scheduler")},
	"PropagationSpec.ConflictResolution":                  {Default: fallback("Abort"), Enum: oneOf("Abort Overwrite")},
	"PropagationSpec.ActivationPreference":                {Enum: oneOf("Lazy")},
	"DecisionConditions.TolerationSeconds":                {Default: fallback(int64(300))},
	"ApplicationFailoverBehavior.PurgeMode":               {Default: fallback("Gracefully"), Enum: oneOf("Directly Gracefully Never Immediately Graciously")},
	"ClusterFailoverBehavior.PurgeMode":                   {Default: fallback("Gracefully"), Enum: oneOf("Directly Gracefully")},
	"ClusterAffinityTerm.AffinityName":                    {MinLength: ptr.To[int64](1), MaxLength: ptr.To[int64](32)},
	"OverflowClusterAffinity.AffinityName":                {MinLength: ptr.To[int64](1), MaxLength: ptr.To[int64](32)},
	"ReplicaSchedulingStrategy.ReplicaSchedulingType":     {Default: fallback("Divided"), Enum: oneOf("Duplicated Divided")},
	"ReplicaSchedulingStrategy.ReplicaDivisionPreference": {Enum: oneOf("Aggregated Weighted")},
	"ClusterPreferences.DynamicWeight":                    {Enum: oneOf("AvailableReplicas")},
	"StaticClusterWeight.Weight":                          {Minimum: ptr.To(1.0)},
	"SpreadConstraint.SpreadByField":                      {Enum: oneOf("cluster region zone provider")},
	"SchedulePriority.PriorityClassSource":                {Enum: oneOf("KubePriorityClass")},
	"ImageOverrider.Component":                            {Enum: oneOf("Registry Repository Tag")},
	"ImageOverrider.Operator":                             {Enum: oneOf("add remove replace")},
	"CommandArgsOverrider.Operator":                       {Enum: oneOf("add remove")},
	"LabelAnnotationOverrider.Operator":                   {Enum: oneOf("add remove replace")},
	"PlaintextOverrider.Operator":                         {Enum: oneOf("add remove replace")},
	"JSONPatchOperation.Operator":                         {Enum: oneOf("add remove replace")},
	"YAMLPatchOperation.Operator":                         {Enum: oneOf("add remove replace")},
}

// required lists the fields whose omitempty tag does not tell whether they are.
var required = map[string]bool{
	"OverrideSpec.Overriders":        false,
	"LabelAnnotationOverrider.Value": true,
}

func fallback(value apiextensions.JSON) *apiextensions.JSON { return &value }

func oneOf(words string) (values []apiextensions.JSON) {
	for word := range strings.FieldsSeq(words) {
		values = append(values, word)
	}
	return values
}

// crd is the schema of a policy kind, run by the API server's own code.
type crd struct {
	structural *schema.Structural
	validator  validation.SchemaValidator
}

func newCRD[Spec any]() *crd {
	root := rootSchema(reflect.TypeFor[Spec]())
	structural, err := schema.NewStructural(&root)
	utilruntime.Must(err)
	validator, _, err := validation.NewSchemaValidator(&root)
	utilruntime.Must(err)
	return &crd{structural, validator}
}

// decode refuses unknown fields, as kubectl asks the server to, and sets defaults.
func (c *crd) decode(object *unstructured.Unstructured) error {
	_, _, unknown, err := objectmeta.GetObjectMetaWithOptions(object.Object, objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true})
	if err != nil {
		return undecodable(object, err)
	}
	unknown = append(unknown, pruning.PruneWithOptions(object.Object, c.structural, true, schema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})...)
	if len(unknown) > 0 {
		causes := make([]error, len(unknown))
		for i, path := range unknown {
			causes[i] = fmt.Errorf("unknown field %q", path)
		}
		return undecodable(object, runtime.NewStrictDecodingError(causes))
	}
	defaulting.PruneNonNullableNullsWithoutDefaults(object.Object, c.structural)
	defaulting.Default(object.Object, c.structural)
	return nil
}

func (c *crd) validate(object *unstructured.Unstructured) field.ErrorList {
	return validation.ValidateCustomResource(nil, object.Object, c.validator)
}

func rootSchema(spec reflect.Type) props {
	return props{Type: "object", Required: []string{"spec"}, Properties: map[string]props{
		"apiVersion": {Type: "string"}, "kind": {Type: "string"}, "metadata": {Type: "object"},
		"spec": describe(spec, props{}),
	}}
}

// describe completes s with the schema of a Go type, as controller-gen does.
func describe(t reflect.Type, s props) props {
	if t == reflect.TypeFor[apiextensionsv1.JSON]() {
		s.XPreserveUnknownFields = ptr.To(true)
		return s
	}
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem(), s)
	case reflect.String:
		s.Type = "string"
	case reflect.Bool:
		s.Type = "boolean"
	case reflect.Int:
		s.Type = "integer"
	case reflect.Int32, reflect.Int64:
		s.Type, s.Format = "integer", t.Kind().String()
	case reflect.Slice:
		s.Type, s.Items = "array", &apiextensions.JSONSchemaPropsOrArray{Schema: ptr.To(describe(t.Elem(), props{}))}
	case reflect.Map:
		s.Type, s.AdditionalProperties = "object", &apiextensions.JSONSchemaPropsOrBool{Allows: true, Schema: ptr.To(describe(t.Elem(), props{}))}
	default:
		s.Type, s.Properties = "object", map[string]props{}
		describeFields(t, &s)
		slices.Sort(s.Required)
	}
	return s
}

func describeFields(t reflect.Type, s *props) {
	for i := range t.NumField() {
		f := t.Field(i)
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		if name == "" {
			describeFields(f.Type, s)
			continue
		}
		id := t.Name() + "." + f.Name
		s.Properties[name] = describe(f.Type, markers[id])
		if needed, stated := required[id]; needed || !stated && options == "" {
			s.Required = append(s.Required, name)
		}
	}
}
