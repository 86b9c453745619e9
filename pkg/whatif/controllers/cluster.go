package controllers

import (
	"bytes"
	"iter"
	"maps"
	"reflect"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	"github.com/tidwall/gjson"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-prism/prism/pkg/model"
)

// HasNoStatus reports whether object is a Cluster that nothing has reported on. A file may give its capacity alone.
func HasNoStatus(object model.Object) bool {
	cluster, ok := object.(*model.Cluster)
	if !ok {
		return false
	}
	status := cluster.Object.Status
	status.ResourceSummary = nil
	return reflect.ValueOf(status).IsZero()
}

// Assume gives a Cluster the status from AssumedStatus, but for the capacity that it states.
func Assume(cluster *model.Cluster, assumed clusterv1alpha1.ClusterStatus) {
	if stated := cluster.Object.Status.ResourceSummary.DeepCopy(); stated != nil {
		allocatable := maps.Clone(assumed.ResourceSummary.Allocatable)
		maps.Copy(allocatable, stated.Allocatable)
		stated.Allocatable, assumed.ResourceSummary = allocatable, stated
	}
	cluster.Object.Status = assumed
}

// AssumedStatus is that of a Cluster that is known only from a file or a request.
// It is ready, serves all the kinds, and has room for whatever the objects ask for.
func AssumedStatus(kinds []model.Kind, objects iter.Seq[model.Object]) clusterv1alpha1.ClusterStatus {
	status := clusterv1alpha1.ClusterStatus{
		Conditions: []metav1.Condition{{
			Type: clusterv1alpha1.ClusterConditionReady, Status: metav1.ConditionTrue,
			Reason: model.AssumedReason, LastTransitionTime: metav1.Unix(0, 0),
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

// roomFor returns plenty of every resource that the objects ask for.
func roomFor(objects iter.Seq[model.Object]) corev1.ResourceList {
	names := sets.New(corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage, corev1.ResourcePods)
	var visit func(field string, value gjson.Result)
	visit = func(field string, value gjson.Result) {
		value.ForEach(func(name, entry gjson.Result) bool {
			if value.IsObject() && (field == "requests" || field == "limits") {
				names.Insert(corev1.ResourceName(name.Str))
			}
			if entry.Type == gjson.JSON {
				visit(name.Str, entry)
			}
			return true
		})
	}
	for object := range objects {
		t, ok := object.(*model.Template)
		if ok && (bytes.Contains(t.JSON, []byte(`"requests"`)) || bytes.Contains(t.JSON, []byte(`"limits"`))) {
			visit("", gjson.GetBytes(t.JSON, "spec"))
		}
	}
	room := corev1.ResourceList{}
	for name := range names {
		room[name] = model.Plenty(name)
	}
	return room
}
