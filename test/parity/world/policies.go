package world

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

const policyVersion = "policy.karmada.io/v1alpha1"

func isPropagation(kind string) bool { return strings.HasSuffix(kind, "PropagationPolicy") }

func (d *drawer) propagationPolicy() *unstructured.Unstructured {
	return d.policy("PropagationPolicy", d.propagationSpec)
}

func (d *drawer) overridePolicy() *unstructured.Unstructured {
	return d.policy("OverridePolicy", d.overrideSpec)
}

func (d *drawer) policy(kind string, spec func(namespace string) object) *unstructured.Unstructured {
	namespace := pick(d, d.Namespaces...)
	if d.oneIn(3) {
		kind, namespace = "Cluster"+kind, ""
	}
	return d.withCleanup(newObject(policyVersion, kind, namespace, d.policyName(), object{"spec": spec(namespace)}))
}

func (d *drawer) withCleanup(policy *unstructured.Unstructured) *unstructured.Unstructured {
	if d.Extensions && isPropagation(policy.GetKind()) && !d.oneIn(3) {
		policy.SetAnnotations(map[string]string{prism.OnUnmatchAnnotation: pick(d, prism.OnUnmatchDelete, prism.OnUnmatchPreserve)})
	}
	return policy
}

func (d *drawer) policyName() string {
	name := pick(d, "p1", "p2", "p3", "p10")
	if d.Shared {
		return d.Namespaces[0] + "-" + name
	}
	return name
}

// propagationSpec spells out the defaults of Karmada's CRDs.
func (d *drawer) propagationSpec(namespace string) object {
	preempts := !d.Shared && d.oneIn(4)
	spec := object{
		"resourceSelectors":  d.selectors(namespace, preempts),
		"placement":          d.placement(),
		"priority":           pick(d, 0, 0, 0, 0, 1, 5, -1),
		"preemption":         "Never",
		"schedulerName":      "default-scheduler",
		"conflictResolution": pick(d, "Abort", "Overwrite"),
		"propagateDeps":      d.oneIn(2),
	}
	if preempts {
		spec["preemption"] = "Always"
	}
	if d.oneIn(3) {
		// Karmada never finishes deleting a preserving Work whose object did not reach the member.
		spec["preserveResourcesOnDeletion"] = d.oneIn(2) && !d.Shared
	}
	if d.oneIn(3) {
		spec["activationPreference"] = "Lazy"
	}
	if d.oneIn(8) {
		spec["suspension"] = pick(d, object{"dispatching": true}, object{"dispatchingOnClusters": object{"clusterNames": d.someClusters()}})
	}
	if d.Shared {
		return spec
	}
	if d.oneIn(12) {
		spec["dependentOverrides"] = list{d.policyName()}
	}
	if d.oneIn(8) {
		spec["failover"] = object{"cluster": object{"purgeMode": "Gracefully"}}
	}
	if d.oneIn(8) {
		spec["schedulePriority"] = object{"priorityClassSource": "KubePriorityClass", "priorityClassName": pick(d, "high", "high", "absent")}
	}
	return spec
}

func (d *drawer) selectors(namespace string, named bool) list {
	templates := slices.DeleteFunc(slices.Clone(d.present), func(o *unstructured.Unstructured) bool {
		return strings.Contains(o.GetAPIVersion(), "karmada.io")
	})
	var selectors list
	for range pick(d, 1, 1, 2, 3) {
		kind, name := "Deployment", "a"
		if len(templates) > 0 {
			// The first templates are workloads, which have the most to get wrong.
			target := templates[min(d.below(len(templates)), d.below(len(templates)))]
			kind, name = target.GetKind(), target.GetName()
		}
		s := object{"apiVersion": apiVersionOf(kind), "kind": kind}
		if d.oneIn(30) && !named {
			s["apiVersion"] = apiVersionOf(kind) + "beta1"
		}
		if d.Extensions && !named && d.oneIn(3) {
			s["apiVersion"], s["kind"] = "*", pick(d, "*", kind)
		}
		if namespace == "" && kindNamed(kind).Namespaced && (d.Shared || named || d.oneIn(3)) {
			s["namespace"] = pick(d, d.Namespaces...)
		}
		if named || d.oneIn(3) {
			s["name"] = name
		}
		if d.oneIn(2) {
			s["labelSelector"] = d.labelSelector()
		}
		selectors = append(selectors, s)
	}
	return selectors
}

func (d *drawer) labelSelector() object {
	expression := func(key, operator string, values ...string) object {
		return object{"matchExpressions": list{object{"key": key, "operator": operator, "values": append([]string{}, values...)}}}
	}
	app := object{"matchLabels": object{"app": pick(d, "x", "x", "y")}}
	return pick(d, app, app, app, app, object{}, expression("app", "In", "x", "y"), expression("tier", "NotIn", "back"),
		expression("tier", "Exists"), expression("tier", "DoesNotExist"), expression("app", "In"))
}

func (d *drawer) overrideSpec(namespace string) object {
	if !d.Shared && d.oneIn(10) {
		return d.renamingSpec()
	}
	spec := object{}
	if (d.Shared && namespace == "") || !d.oneIn(3) {
		spec["resourceSelectors"] = d.selectors(namespace, false)
	}
	var rules list
	for range pick(d, 1, 1, 2) {
		rule := object{"overriders": d.overriders()}
		if d.oneIn(3) {
			rule["targetCluster"] = d.affinity()
		}
		rules = append(rules, rule)
	}
	if spec["overrideRules"] = rules; d.oneIn(10) {
		delete(spec, "overrideRules")
		spec["overriders"] = d.overriders()
	}
	return spec
}

// renamingSpec gives one object a name or a namespace that no other has. Two that shared one would race for a Work.
func (d *drawer) renamingSpec() object {
	kind, namespace, name := pick(d, "Deployment", "Deployment", "ConfigMap"), d.Namespaces[0], d.name()
	path, value := "/metadata/name", name+"-renamed"
	if d.oneIn(3) {
		path, value = "/metadata/namespace", "elsewhere"
	}
	rule := object{"overriders": object{"plaintext": list{object{"path": path, "operator": "replace", "value": value}}}}
	if d.oneIn(2) {
		rule["targetCluster"] = d.affinity()
	}
	return object{
		"resourceSelectors": list{object{"apiVersion": apiVersionOf(kind), "kind": kind, "namespace": namespace, "name": name}},
		"overrideRules":     list{rule},
	}
}

// overriders mostly write to the same few places, so that their order shows.
func (d *drawer) overriders() object {
	value := pick(d, "u", "v", "w", "z")
	overriders := object{"annotationsOverrider": list{object{"operator": "add", "value": object{"last": value}}}}
	switch d.below(16) {
	case 1, 2:
		overriders["labelsOverrider"] = list{object{"operator": pick(d, "add", "replace", "remove"), "value": object{"app": pick(d, "x", "y")}}}
	case 3, 4:
		overriders["imageOverrider"] = list{object{"component": pick(d, "Registry", "Repository", "Tag"), "operator": pick(d, "add", "replace", "remove"), "value": value}}
	case 5:
		overriders[pick(d, "commandOverrider", "argsOverrider")] = list{object{"containerName": "main", "operator": pick(d, "add", "remove"), "value": list{value, "-v"}}}
	case 6:
		overriders["fieldOverrider"] = list{object{"fieldPath": "/data/doc", "json": list{object{"subPath": "/level", "operator": "replace", "value": value}}}}
	case 7:
		overriders["plaintext"] = list{object{"path": "/spec/replicas", "operator": "replace", "value": 3}}
	case 8, 9:
		overriders["plaintext"] = list{object{"path": "/metadata/annotations/last", "operator": "replace", "value": "plain-" + value}}
	case 10:
		overriders["annotationsOverrider"] = list{object{"operator": "add", "value": object{"work.karmada.io/conflict-resolution": "overwrite"}}}
	}
	return overriders
}
