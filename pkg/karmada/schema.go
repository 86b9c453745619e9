package karmada

import (
	"reflect"
	"slices"
	"strings"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// PropagationSchema returns the schema in the CRDs of both kinds of propagation policy.
func (v Version) PropagationSchema() apiextensions.JSONSchemaProps {
	return v.Behavior().rootSchema(reflect.TypeFor[policyv1alpha1.PropagationSpec]())
}

// OverrideSchema returns the schema in the CRDs of both kinds of override policy.
func (v Version) OverrideSchema() apiextensions.JSONSchemaProps {
	return v.Behavior().rootSchema(reflect.TypeFor[policyv1alpha1.OverrideSpec]())
}

type props = apiextensions.JSONSchemaProps

const applicationPurgeMode, taskPurgeMode = "ApplicationFailoverBehavior.PurgeMode", "GracefulEvictionTask.PurgeMode"

// markers holds what Karmada's CRDs say beyond its Go types, by type and field.
// Karmada's module embeds no CRD, so an installed program has none to read. A
// test holds the schemas made here to the CRD files in that module.
var markers = map[string]props{
	"PropagationSpec.ResourceSelectors":    {MinItems: new(int64(1))},
	"PropagationSpec.Priority":             {Default: fallback(int64(0))},
	"PropagationSpec.Preemption":           {Default: fallback("Never"), Enum: oneOf("Always Never")},
	"PropagationSpec.SchedulerName":        {Default: fallback("default-scheduler")},
	"PropagationSpec.ConflictResolution":   {Default: fallback("Abort"), Enum: oneOf("Abort Overwrite")},
	"PropagationSpec.ActivationPreference": {Enum: oneOf("Lazy")},
	"DecisionConditions.TolerationSeconds": {Default: fallback(int64(300))},

	applicationPurgeMode: {Default: fallback("Gracefully"), Enum: oneOf("Directly Gracefully Never")},
	taskPurgeMode:        {Enum: oneOf("Directly Gracefully Never")},

	"ResourceBindingSpec.ConflictResolution":              {Enum: oneOf("Abort Overwrite")},
	"ClusterFailoverBehavior.PurgeMode":                   {Default: fallback("Gracefully"), Enum: oneOf("Directly Gracefully")},
	"ClusterAffinityTerm.AffinityName":                    {MinLength: new(int64(1)), MaxLength: new(int64(32))},
	"OverflowClusterAffinity.AffinityName":                {MinLength: new(int64(1)), MaxLength: new(int64(32))},
	"ReplicaSchedulingStrategy.ReplicaSchedulingType":     {Default: fallback("Divided"), Enum: oneOf("Duplicated Divided")},
	"ReplicaSchedulingStrategy.ReplicaDivisionPreference": {Enum: oneOf("Aggregated Weighted")},
	"ClusterPreferences.DynamicWeight":                    {Enum: oneOf("AvailableReplicas")},
	"StaticClusterWeight.Weight":                          {Minimum: new(1.0)},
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

// markersOf returns those of a field, named by its type and its own name.
func (b Behavior) markersOf(field string) props {
	s := markers[field]
	if (field == applicationPurgeMode || field == taskPurgeMode) && b.OldPurgeModes {
		s.Enum = slices.Concat(s.Enum, oneOf("Immediately Graciously"))
	}
	return s
}

func (b Behavior) rootSchema(spec reflect.Type) props {
	return props{Type: "object", Required: []string{"spec"}, Properties: map[string]props{
		"apiVersion": {Type: "string"}, "kind": {Type: "string"}, "metadata": {Type: "object"},
		"spec": b.describe(spec, props{}),
	}}
}

// describe completes s with the schema of a Go type, as controller-gen does.
func (b Behavior) describe(t reflect.Type, s props) props {
	if t == reflect.TypeFor[apiextensionsv1.JSON]() {
		s.XPreserveUnknownFields = new(true)
		return s
	}
	switch t.Kind() {
	case reflect.Pointer:
		return b.describe(t.Elem(), s)
	case reflect.String:
		s.Type = "string"
	case reflect.Bool:
		s.Type = "boolean"
	case reflect.Int:
		s.Type = "integer"
	case reflect.Int32, reflect.Int64:
		s.Type, s.Format = "integer", t.Kind().String()
	case reflect.Slice:
		s.Type, s.Items = "array", &apiextensions.JSONSchemaPropsOrArray{Schema: new(b.describe(t.Elem(), props{}))}
	case reflect.Map:
		values := b.describe(t.Elem(), props{})
		s.Type, s.AdditionalProperties = "object", &apiextensions.JSONSchemaPropsOrBool{Allows: true, Schema: &values}
	default:
		s.Type, s.Properties = "object", map[string]props{}
		b.describeFields(t, &s)
		slices.Sort(s.Required)
	}
	return s
}

func (b Behavior) describeFields(t reflect.Type, s *props) {
	for f := range t.Fields() {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		if name == "" {
			b.describeFields(f.Type, s)
			continue
		}
		id := t.Name() + "." + f.Name
		if slices.Contains(b.missingFields, id) {
			continue
		}
		s.Properties[name] = b.describe(f.Type, b.markersOf(id))
		if needed, stated := required[id]; needed || !stated && options == "" {
			s.Required = append(s.Required, name)
		}
	}
}
