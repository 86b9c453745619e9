package cause

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Kinds, as kindOf gives them.
const (
	barePod     = "Pod"
	deployment  = "Deployment.apps"
	replicaSet  = "ReplicaSet.apps"
	statefulSet = "StatefulSet.apps"
	daemonSet   = "DaemonSet.apps"
	job         = "Job.batch"
	cronJob     = "CronJob.batch"
)

func kindOf(object *unstructured.Unstructured) string {
	return object.GroupVersionKind().GroupKind().String()
}

// Between returns the resource through which a kind makes its pods, if there is one.
func Between(kind schema.GroupKind) (schema.GroupVersionResource, bool) {
	switch kind.String() {
	case deployment:
		return appsv1.SchemeGroupVersion.WithResource("replicasets"), true
	case cronJob:
		return batchv1.SchemeGroupVersion.WithResource("jobs"), true
	}
	return schema.GroupVersionResource{}, false
}

// MakesPods reports whether a kind is known to.
func MakesPods(kind schema.GroupKind) bool {
	return slices.Contains([]string{deployment, replicaSet, statefulSet, daemonSet, job, cronJob}, kind.String())
}

// OwnerOf returns what makes an object's present pods: its latest ReplicaSet or Job among some, or else itself.
// It is nil if there is none yet, or the object's controller has yet to see its latest edit.
func OwnerOf(object *unstructured.Unstructured, between []unstructured.Unstructured) *unstructured.Unstructured {
	kind := object.GroupVersionKind().GroupKind()
	if kind.Group == appsv1.GroupName && number(object, "status", "observedGeneration") < object.GetGeneration() {
		return nil
	}
	if _, indirect := Between(kind); !indirect {
		return object
	}
	var latest *unstructured.Unstructured
	for i := range between {
		if next := &between[i]; metav1.IsControlledBy(next, object) && (latest == nil || age(next, latest) > 0) {
			latest = next
		}
	}
	return latest
}

// age orders the oldest first. A rollback gives an old ReplicaSet a new revision.
func age(a, b *unstructured.Unstructured) int {
	revision := func(of *unstructured.Unstructured) int {
		value, _ := strconv.Atoi(of.GetAnnotations()["deployment.kubernetes.io/revision"])
		return value
	}
	return cmp.Or(cmp.Compare(revision(a), revision(b)),
		a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time))
}

// Selector returns the label selector by which an object finds its pods, or "" if it has none.
func Selector(object *unstructured.Unstructured) string {
	fields, _, _ := unstructured.NestedMap(object.Object, "spec", "selector")
	var selector metav1.LabelSelector
	if runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &selector) != nil {
		return ""
	}
	parsed, err := metav1.LabelSelectorAsSelector(&selector)
	if err != nil {
		return ""
	}
	return parsed.String()
}

func (e Evidence) owns(pod *corev1.Pod) bool {
	return pod.UID == e.Object.GetUID() || e.Owner != nil && metav1.IsControlledBy(pod, e.Owner)
}

// replaces reports whether the object means to replace a pod, as one of an earlier revision.
func (e Evidence) replaces(pod *corev1.Pod) bool {
	if text(e.Object, "spec", "updateStrategy", "type") == string(appsv1.OnDeleteStatefulSetStrategyType) {
		return false
	}
	var has, wanted string
	switch kindOf(e.Object) {
	case statefulSet:
		ordinal, _ := strconv.ParseInt(strings.TrimPrefix(pod.Name, e.Object.GetName()+"-"), 10, 64)
		ordinal -= number(e.Object, "spec", "ordinals", "start")
		if ordinal < number(e.Object, "spec", "updateStrategy", "rollingUpdate", "partition") {
			return false
		}
		has, wanted = pod.Labels[appsv1.StatefulSetRevisionLabel], text(e.Object, "status", "updateRevision")
	case daemonSet:
		has = pod.Labels["pod-template-generation"]
		wanted = e.Object.GetAnnotations()[appsv1.DeprecatedTemplateGeneration]
	}
	return wanted != "" && has != wanted
}

func text(object *unstructured.Unstructured, path ...string) string {
	value, _, _ := unstructured.NestedString(object.Object, path...)
	return value
}

func number(object *unstructured.Unstructured, path ...string) int64 {
	value, _, _ := unstructured.NestedInt64(object.Object, path...)
	return value
}

// conditionOf returns one of an object's conditions, which is empty if it has none.
func conditionOf(object *unstructured.Unstructured, name string) (found metav1.Condition) {
	conditions, _, _ := unstructured.NestedSlice(object.Object, "status", "conditions")
	for _, condition := range conditions {
		if fields, _ := condition.(map[string]any); fields["type"] == name {
			// What cannot be decoded stays empty.
			_ = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &found)
		}
	}
	return found
}

func has(object *unstructured.Unstructured, condition string) bool {
	return object != nil && conditionOf(object, condition).Status == metav1.ConditionTrue
}
