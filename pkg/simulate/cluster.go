package simulate

import (
	"bytes"
	"iter"
	"reflect"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	"github.com/tidwall/gjson"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-prism/prism/pkg/state"
)

// HasNoStatus reports whether object is a Cluster that nothing has reported on.
func HasNoStatus(object state.Object) bool {
	cluster, ok := object.(*state.Cluster)
	return ok && reflect.ValueOf(cluster.Object.Status).IsZero()
}

// AssumedStatus is that of a Cluster that is known only from a file or a request.
// It is ready, serves all the kinds, and has room for whatever the objects ask for.
func AssumedStatus(kinds []state.Kind, objects iter.Seq[state.Object]) clusterv1alpha1.ClusterStatus {
	status := clusterv1alpha1.ClusterStatus{
		Conditions: []metav1.Condition{{
			Type: clusterv1alpha1.ClusterConditionReady, Status: metav1.ConditionTrue,
			Reason: "Assumed", LastTransitionTime: metav1.Unix(0, 0),
		}},
		ResourceSummary: &clusterv1alpha1.ResourceSummary{Allocatable: roomFor(objects)},
	}
	for _, kind := range kinds {
		status.APIEnablements = append(status.APIEnablements, clusterv1alpha1.APIEnablement{
			GroupVersion: kind.WithVersion(kind.Version).GroupVersion().String(),
			Resources:    []clusterv1alpha1.APIResource{{Name: kind.Resource, Kind: kind.Kind}},
		})
	}
	return status
}

// roomFor returns plenty of every resource that the objects ask for. CPUs and
// pods are fewer, as the scheduler counts thousandths of one and adds up the
// other in 32 bits.
func roomFor(objects iter.Seq[state.Object]) corev1.ResourceList {
	plenty := resource.MustParse("1E")
	room := corev1.ResourceList{corev1.ResourceMemory: plenty, corev1.ResourceEphemeralStorage: plenty}
	var visit func(field string, value gjson.Result)
	visit = func(field string, value gjson.Result) {
		value.ForEach(func(name, entry gjson.Result) bool {
			if value.IsObject() && (field == "requests" || field == "limits") {
				room[corev1.ResourceName(name.Str)] = plenty
			}
			if entry.Type == gjson.JSON {
				visit(name.Str, entry)
			}
			return true
		})
	}
	for object := range objects {
		t, ok := object.(*state.Template)
		if ok && (bytes.Contains(t.JSON, []byte(`"requests"`)) || bytes.Contains(t.JSON, []byte(`"limits"`))) {
			visit("", gjson.GetBytes(t.JSON, "spec"))
		}
	}
	room[corev1.ResourceCPU] = resource.MustParse("1G")
	room[corev1.ResourcePods] = resource.MustParse("100k")
	return room
}
