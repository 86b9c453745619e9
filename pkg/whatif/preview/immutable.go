package preview

import (
	"reflect"
	"slices"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/runtime/schema"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// immutable is some fields that a member's API server lets nobody change.
type immutable struct {
	fields []string
	// while, if set, says of the stored object whether that holds for it.
	while func(stored gjson.Result) bool
}

func always(fields ...string) immutable { return immutable{fields: fields} }

func isFrozen(stored gjson.Result) bool { return stored.Get("immutable").Bool() }

// immutables has those of the common kinds.
var immutables = map[string][]immutable{
	"Deployment.apps":  {always("spec.selector")},
	"DaemonSet.apps":   {always("spec.selector")},
	"ReplicaSet.apps":  {always("spec.selector")},
	"StatefulSet.apps": {always("spec.selector", "spec.serviceName", "spec.volumeClaimTemplates", "spec.podManagementPolicy")},
	"Job.batch": {
		always("spec.completionMode", "spec.podFailurePolicy", "spec.successPolicy", "spec.backoffLimitPerIndex", "spec.managedBy",
			"spec.template.spec.containers", "spec.template.spec.initContainers", "spec.template.spec.volumes"),
		// Karmada divides the completions anew whenever the replicas move.
		{[]string{"spec.completions"}, func(job gjson.Result) bool {
			return job.Get("spec.completionMode").Str != "Indexed" || job.Get("spec.completions").Int() != job.Get("spec.parallelism").Int()
		}},
		{[]string{"spec.template"}, func(job gjson.Result) bool { return !job.Get("spec.suspend").Bool() }},
	},
	"PersistentVolumeClaim":                        {always("spec.storageClassName", "spec.accessModes", "spec.volumeMode", "spec.selector", "spec.dataSource")},
	"ConfigMap":                                    {{[]string{"immutable", "data", "binaryData"}, isFrozen}},
	"Secret":                                       {always("type"), {[]string{"immutable", "data"}, isFrozen}},
	"StorageClass.storage.k8s.io":                  {always("provisioner", "parameters", "reclaimPolicy", "volumeBindingMode")},
	"PriorityClass.scheduling.k8s.io":              {always("value", "preemptionPolicy")},
	"RoleBinding.rbac.authorization.k8s.io":        {always("roleRef")},
	"ClusterRoleBinding.rbac.authorization.k8s.io": {always("roleRef")},
}

// changedImmutable returns a field for which a member refuses the update, if there is one. Unless an API server
// has defaulted the new manifest, what it lacks may be a default of the old one.
func changedImmutable(kind schema.GroupKind, old, next []byte, defaulted bool) string {
	all := immutables[kind.String()]
	if len(all) == 0 {
		return ""
	}
	before, after := gjson.ParseBytes(old), gjson.ParseBytes(next)
	for _, some := range all {
		if some.while != nil && !some.while(before) {
			continue
		}
		for _, field := range some.fields {
			if a, b := before.Get(field), after.Get(field); a.Raw != b.Raw && !keeps(a.Value(), b.Value(), defaulted) {
				return field
			}
		}
	}
	return ""
}

// immutableRisk advises a deletion only where that loses no data.
func immutableRisk(cluster, field, lost string) prism.Risk {
	advice := "Keep the member's value, or delete the object there, to have it made again."
	if lost != "" {
		advice = "Keep the member's value: deleting the object there would lose " + lost + "."
	}
	message := cluster + " will refuse it, as " + field + " cannot change. " + advice
	return prism.Risk{Type: prism.RiskRefused, Cluster: cluster, Message: message}
}

// keeps reports whether a new value is the same as the old.
func keeps(old, next any, defaulted bool) bool {
	if defaulted {
		return reflect.DeepEqual(old, next)
	}
	switch next := next.(type) {
	case map[string]any:
		fields, _ := old.(map[string]any)
		for name, value := range next {
			if !keeps(fields[name], value, defaulted) {
				return false
			}
		}
		return true
	case []any:
		items, _ := old.([]any)
		return slices.EqualFunc(items, next, func(a, b any) bool { return keeps(a, b, defaulted) })
	}
	return next == nil || reflect.DeepEqual(old, next)
}
