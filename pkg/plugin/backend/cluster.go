package backend

import (
	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/karmada-prism/prism/pkg/files"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/plugin/kinds"
	"github.com/karmada-prism/prism/pkg/state"
)

func clusterKey(name string) state.Key {
	return state.Key{Group: clusterv1alpha1.GroupName, Kind: karmada.KindCluster, Name: name}
}

func isCluster(d *files.Document) bool { return kinds.KeyOf(d) == clusterKey(d.GetName()) }

// assumeStatus gives a Cluster that has no status the one that it had before,
// or else makes it ready, roomy and a server of every API.
func assumeStatus(cluster, before *files.Document, catalog *kinds.Catalog, room corev1.ResourceList) error {
	if status, _ := cluster.Object["status"].(map[string]any); len(status) > 0 {
		return nil
	}
	if before != nil && before != cluster {
		cluster.Object["status"] = before.Object["status"]
		return nil
	}
	status := &clusterv1alpha1.ClusterStatus{
		Conditions: []metav1.Condition{{
			Type: clusterv1alpha1.ClusterConditionReady, Status: metav1.ConditionTrue, Reason: "Assumed", LastTransitionTime: metav1.Unix(0, 0),
		}},
		ResourceSummary: &clusterv1alpha1.ResourceSummary{Allocatable: room},
	}
	for _, kind := range catalog.All() {
		status.APIEnablements = append(status.APIEnablements, clusterv1alpha1.APIEnablement{
			GroupVersion: kind.Preferred().String(),
			Resources:    []clusterv1alpha1.APIResource{{Name: kind.Resource, Kind: kind.Kind}},
		})
	}
	var err error
	cluster.Object["status"], err = runtime.DefaultUnstructuredConverter.ToUnstructured(status)
	return err
}

// roomFor returns plenty of every resource that the documents ask for. CPUs
// and pods are fewer, as the scheduler counts thousandths of one and adds up the
// other in 32 bits.
func roomFor(documents []*files.Document) corev1.ResourceList {
	plenty := resource.MustParse("1E")
	room := corev1.ResourceList{corev1.ResourceMemory: plenty}
	var visit func(field string, value any)
	visit = func(field string, value any) {
		switch value := value.(type) {
		case []any:
			for _, item := range value {
				visit("", item)
			}
		case map[string]any:
			for name, entry := range value {
				if field == "requests" || field == "limits" {
					room[corev1.ResourceName(name)] = plenty
				}
				visit(name, entry)
			}
		}
	}
	for _, d := range documents {
		visit("", d.Object["spec"])
	}
	room[corev1.ResourceCPU] = resource.MustParse("1G")
	room[corev1.ResourcePods] = resource.MustParse("100k")
	return room
}
