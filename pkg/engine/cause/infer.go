package cause

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// SelectorInMember is Selector for a manifest. A member gives a Job a selector of its own.
func SelectorInMember(manifest *unstructured.Unstructured) string {
	if kindOf(manifest) == job {
		return batchv1.JobNameLabel + "=" + manifest.GetName()
	}
	return Selector(manifest)
}

// Infer makes evidence from pods alone, for a caller who may not read what owns them. It keeps the latest revision of
// those whose owner has the manifest's name. If the manifest is exact, they must also have its images.
func Infer(cluster string, manifest *unstructured.Unstructured, exact bool, pods []corev1.Pod) Evidence {
	e := Evidence{Cluster: cluster, Object: &unstructured.Unstructured{}}
	e.Object.SetGroupVersionKind(manifest.GroupVersionKind())
	pods = slices.DeleteFunc(pods, func(pod corev1.Pod) bool {
		return pod.DeletionTimestamp != nil || !namesAsOwner(&pod, manifest) || exact && !hasImages(&pod, manifest)
	})
	if len(pods) == 0 {
		return e
	}
	latest := slices.MaxFunc(pods, func(a, b corev1.Pod) int {
		return a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
	})
	e.Owner = e.Object.DeepCopy()
	e.Owner.SetUID(metav1.GetControllerOf(&latest).UID)
	e.Pods = slices.DeleteFunc(pods, func(pod corev1.Pod) bool {
		return pod.Labels[appsv1.ControllerRevisionHashLabelKey] != latest.Labels[appsv1.ControllerRevisionHashLabelKey]
	})
	return e
}

func namesAsOwner(pod *corev1.Pod, manifest *unstructured.Unstructured) bool {
	kind, name := manifest.GetKind(), manifest.GetName()
	if kindOf(manifest) == deployment {
		kind, name = "ReplicaSet", name+"-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]
	}
	owner := metav1.GetControllerOf(pod)
	return owner != nil && owner.Kind == kind && owner.Name == name
}

func hasImages(pod *corev1.Pod, manifest *unstructured.Unstructured) bool {
	containers, _, _ := unstructured.NestedSlice(manifest.Object, "spec", "template", "spec", "containers")
	return !slices.ContainsFunc(containers, func(wanted any) bool {
		fields, _ := wanted.(map[string]any)
		image := fields["image"]
		return !slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Image == image })
	})
}
