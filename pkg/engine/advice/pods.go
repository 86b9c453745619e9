package advice

import (
	"slices"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-prism/prism/pkg/text/words"
)

const (
	noContainer = "it has no container"
	noImage     = "a container lacks a name or an image"
)

// isOneOf also accepts a value that is left to its default, or has yet to be filled in.
func isOneOf(value gjson.Result, allowed ...string) bool {
	return value.Str == "" || words.IsPlaceholder(value.Str) || slices.Contains(allowed, value.Str)
}

func podPolicyProblem(kind schema.GroupKind, spec gjson.Result) string {
	if restart := spec.Get("restartPolicy"); kind.Group == "apps" && !isOneOf(restart, "Always") {
		return "its restartPolicy must be Always"
	} else if kind.Group == "batch" && spec.Get("containers.0").Exists() && !isOneOf(restart, "OnFailure", "Never") {
		return "its restartPolicy must be OnFailure or Never"
	}
	for _, toleration := range spec.Get("tolerations").Array() {
		if toleration.Get("operator").Str == "Exists" && toleration.Get("value").Str != "" {
			return "a toleration has both the operator Exists and a value"
		}
		if !isOneOf(toleration.Get("effect"), "NoSchedule", "PreferNoSchedule", "NoExecute") {
			return "a toleration's effect is not NoSchedule, PreferNoSchedule or NoExecute"
		}
	}
	return ""
}

// podProblem returns the first of the common faults for which Kubernetes refuses a pod's spec.
func podProblem(object, spec gjson.Result) string {
	if !spec.Get("containers.0").Exists() {
		return noContainer
	}
	volumes := namesIn(spec, "volumes")
	if hasRepeats(volumes) {
		return "two volumes have one name"
	}
	for _, claim := range object.Get("spec.volumeClaimTemplates").Array() {
		volumes = append(volumes, claim.Get("metadata.name").Str)
	}
	var names []string
	for _, container := range containersOf(spec) {
		if problem := containerProblem(container, volumes); problem != "" {
			return problem
		}
		names = append(names, container.Get("name").Str)
	}
	if hasRepeats(names) {
		return "two containers have one name"
	}
	return ""
}

func containersOf(spec gjson.Result) []gjson.Result {
	return append(spec.Get("initContainers").Array(), spec.Get("containers").Array()...)
}

func hasRepeats(names []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names)
}

func containerProblem(container gjson.Result, volumes []string) string {
	fields := container.Map()
	if fields["name"].Str == "" || fields["image"].Str == "" {
		return noImage
	}
	if !isOneOf(fields["imagePullPolicy"], "Always", "IfNotPresent", "Never") {
		return "an imagePullPolicy is not Always, IfNotPresent or Never"
	}
	for _, variable := range fields["env"].Array() {
		if variable.Get("name").Str == "" || variable.Get("value").Str != "" && variable.Get("valueFrom").IsObject() {
			return "an env entry lacks a name, or has both value and valueFrom"
		}
	}
	for _, mount := range fields["volumeMounts"].Array() {
		if !slices.Contains(volumes, mount.Get("name").Str) {
			return "a container mounts a volume that the pod does not have"
		}
	}
	limits := fields["resources"].Get("limits").Map()
	for name, value := range fields["resources"].Get("requests").ForEach {
		request, requestErr := resource.ParseQuantity(value.String())
		limit, limitErr := resource.ParseQuantity(limits[name.Str].String())
		if requestErr == nil && limitErr == nil && request.Cmp(limit) > 0 {
			return "a container requests more than its limit"
		}
	}
	return ""
}
