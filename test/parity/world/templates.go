package world

import (
	"slices"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-prism/prism/pkg/model"
)

// Kinds are the kinds of template that a world may hold.
var Kinds = []model.Kind{
	kind("apps", "Deployment", "deployments", true),
	kind("apps", "StatefulSet", "statefulsets", true),
	kind("batch", "Job", "jobs", true),
	kind("example.io", "Widget", "widgets", true),
	kind("", "ConfigMap", "configmaps", true),
	kind("", "Secret", "secrets", true),
	kind("", "Service", "services", true),
	kind("", "ServiceAccount", "serviceaccounts", true),
	kind("", "PersistentVolumeClaim", "persistentvolumeclaims", true),
	kind("rbac.authorization.k8s.io", "ClusterRole", "clusterroles", false),
	kind("scheduling.k8s.io", "PriorityClass", "priorityclasses", false),
	kind("", "Namespace", "namespaces", false),
	kind("apiextensions.k8s.io", "CustomResourceDefinition", "customresourcedefinitions", false),
}

func kind(group, name, resource string, namespaced bool) model.Kind {
	return model.Kind{GroupKind: schema.GroupKind{Group: group, Kind: name}, Version: "v1", Resource: resource, Namespaced: namespaced, Synced: true}
}

func kindNamed(name string) model.Kind {
	return Kinds[slices.IndexFunc(Kinds, func(k model.Kind) bool { return k.Kind == name })]
}

func apiVersionOf(name string) string {
	k := kindNamed(name)
	return k.WithVersion(k.Version).GroupVersion().String()
}

// WidgetRules interprets Widgets in Lua. They find their dependencies by label.
var WidgetRules = &configv1alpha1.ResourceInterpreterCustomization{
	TypeMeta:   metav1.TypeMeta{APIVersion: "config.karmada.io/v1alpha1", Kind: "ResourceInterpreterCustomization"},
	ObjectMeta: metav1.ObjectMeta{Name: "widgets"},
	Spec: configv1alpha1.ResourceInterpreterCustomizationSpec{
		Target: configv1alpha1.CustomizationTarget{APIVersion: "example.io/v1", Kind: "Widget"},
		Customizations: configv1alpha1.CustomizationRules{
			ReplicaResource:   &configv1alpha1.ReplicaResourceRequirement{LuaScript: `function GetReplicas(o) return o.spec.size, {resourceRequest = {cpu = "10m"}} end`},
			ReplicaRevision:   &configv1alpha1.ReplicaRevision{LuaScript: `function ReviseReplica(o, n) o.spec.size = n return o end`},
			ComponentResource: &configv1alpha1.ComponentResourceRequirement{LuaScript: `function GetComponents(o) return {{name = "main", replicas = o.spec.size}} end`},
			DependencyInterpretation: &configv1alpha1.DependencyInterpretation{LuaScript: `function GetDependencies(o)
				return {{apiVersion = "v1", kind = "ConfigMap", namespace = o.metadata.namespace, labelSelector = {matchLabels = {app = o.spec.uses}}}}
			end`},
		},
	},
}

var priorityClass = newObject("scheduling.k8s.io/v1", "PriorityClass", "", "high", object{"value": 1000})

func (d *drawer) name() string { return pick(d, "a", "a", "b") }

func (d *drawer) labels() map[string]string {
	labels := map[string]string{"app": pick(d, "x", "x", "y")}
	if d.oneIn(3) {
		labels["tier"] = pick(d, "front", "back")
	}
	if !d.Shared && d.oneIn(40) {
		labels["resourcetemplate.karmada.io/claimed-by"] = "another"
	}
	return labels
}

func (d *drawer) workload() *unstructured.Unstructured {
	kind := "Deployment"
	if !d.Shared {
		kind = pick(d, kind, kind, "StatefulSet", "Job", "Widget")
	}
	return d.templateOf(kind, pick(d, d.Namespaces...), d.name())
}

func (d *drawer) template() *unstructured.Unstructured {
	switch {
	case d.oneIn(6):
		return d.workload()
	case d.Shared || d.oneIn(2):
		return d.templateOf(pick(d, "ConfigMap", "ConfigMap", "Secret"), pick(d, d.Namespaces...), d.name())
	case d.oneIn(4):
		return d.templateOf("ClusterRole", "", pick(d, "a", "team:b"))
	case d.oneIn(4):
		return d.templateOf("Namespace", "", pick(d, "one", "two", "kube-system"))
	case d.oneIn(4):
		return d.templateOf("CustomResourceDefinition", "", "widgets.example.io")
	}
	return d.templateOf(pick(d, "Service", "ServiceAccount", "PersistentVolumeClaim"), pick(d, d.Namespaces...), d.name())
}

func (d *drawer) templateOf(kind, namespace, name string) *unstructured.Unstructured {
	var fields object
	switch kind {
	case "Deployment", "StatefulSet":
		fields = object{"spec": object{"replicas": pick(d, 1, 2, 5, 0), "selector": object{"matchLabels": object{"pod": name}}, "template": d.pod(name)}}
	case "Job":
		spec := object{"parallelism": pick(d, 1, 3, 4), "ttlSecondsAfterFinished": 60, "template": d.pod(name)}
		if fields = (object{"spec": spec}); !d.oneIn(3) {
			spec["completions"] = pick(d, 5, 7)
		}
	case "Widget":
		fields = object{"spec": object{"size": pick(d, 1, 4), "uses": pick(d, "x", "y")}}
	case "ConfigMap":
		fields = object{"data": object{"k": pick(d, "1", "<2>"), "doc": `{"level":1}`}}
	case "Secret":
		fields = object{"data": object{"k": pick(d, "MQ==", "Mg==")}}
	case "Service":
		fields = object{"spec": object{"clusterIP": pick(d, "10.0.0.1", "None"), "ports": list{object{"port": 80}}}}
	case "ServiceAccount":
		fields = object{"secrets": list{object{"name": name + pick(d, "-token-x", "-pull")}}}
	case "PersistentVolumeClaim":
		fields = object{"spec": object{"storageClassName": pick(d, "fast", "slow")}}
	case "Namespace":
		fields = object{"spec": object{"finalizers": list{"kubernetes"}}, "status": object{"phase": "Active"}}
	case "CustomResourceDefinition":
		fields = object{"spec": object{
			"group": "example.io", "scope": "Namespaced", "versions": list{object{"name": "v1", "served": true, "storage": true}},
			"names": object{"kind": "Widget", "plural": "widgets", "shortNames": list{pick(d, "wd", "wg")}},
		}}
	case "ClusterRole":
		fields = object{"rules": list{object{"apiGroups": list{""}, "resources": list{"pods"}, "verbs": list{pick(d, "get", "list")}}}}
	}
	o := newObject(apiVersionOf(kind), kind, namespace, name, fields)
	o.SetLabels(d.labels())
	annotations := map[string]string{"owner": "team"}
	if d.oneIn(5) {
		annotations["work.karmada.io/conflict-resolution"] = pick(d, "overwrite", "abort", "nonsense")
	}
	if d.oneIn(5) {
		annotations[pick(d, "deployment.kubernetes.io/revision", "volume.kubernetes.io/selected-node")] = "3"
	}
	o.SetAnnotations(annotations)
	return o
}

func (d *drawer) pod(name string) object {
	container := object{
		"name": "main", "image": pick(d, "nginx", "example.com/team/web:1.2"), "command": list{"run"}, "args": list{"-v"},
		"resources": object{"requests": object{"cpu": pick(d, "10m", "0.02")}},
	}
	spec, volumes := object{"containers": list{container}}, list{}
	if !d.oneIn(4) {
		volumes = append(volumes, object{"name": "settings", "configMap": object{"name": d.name()}})
	}
	if d.oneIn(2) {
		container["envFrom"] = list{object{"secretRef": object{"name": d.name()}}}
	}
	if !d.Shared && d.oneIn(3) {
		spec["serviceAccountName"] = d.name()
		volumes = append(volumes, object{"name": "data", "persistentVolumeClaim": object{"claimName": d.name()}})
	}
	spec["volumes"] = volumes
	return object{"metadata": object{"labels": object{"pod": name}}, "spec": spec}
}
