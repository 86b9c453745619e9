package apiserver

import (
	"slices"

	clusterapis "github.com/karmada-io/karmada/pkg/apis/cluster"
	"github.com/karmada-io/karmada/pkg/apis/cluster/mutation"
	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	"github.com/karmada-io/karmada/pkg/apis/cluster/validation"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/karmada-prism/prism/pkg/model"
)

// admitCluster follows Karmada's aggregated API server. A new Cluster may leave
// out syncMode, so that a name and labels are enough to describe one in a file.
func admitCluster(object *unstructured.Unstructured) error {
	if err := checkVersion(object, clusterv1alpha1.GroupVersion.Version); err != nil {
		return err
	}
	object.SetNamespace("")
	setDefault(object, string(clusterv1alpha1.Push), "spec", "syncMode")
	var versioned clusterv1alpha1.Cluster
	if err := decodeStrictly(object, &versioned); err != nil {
		return err
	}
	var cluster clusterapis.Cluster
	if err := clusterv1alpha1.Convert_v1alpha1_Cluster_To_cluster_Cluster(&versioned, &cluster, nil); err != nil {
		return undecodable(object, err)
	}
	mutation.StandardizeClusterResourceModels(cluster.Spec.ResourceModels)
	if err := invalid(object, validation.ValidateCluster(&cluster)); err != nil {
		return err
	}
	// The server would stamp new taints with the time, which no answer depends on.
	taints := slices.Clone(cluster.Spec.Taints)
	mutation.MutateCluster(&cluster)
	cluster.Spec.Taints = taints
	if err := clusterv1alpha1.Convert_cluster_Cluster_To_v1alpha1_Cluster(&cluster, &versioned, nil); err != nil {
		return undecodable(object, err)
	}
	return replace(object, &versioned)
}

// RequireSyncMode refuses a Cluster that would be stored with no syncMode, which only a file may leave out. It is
// applied over old, which may be nil, or replaces that whole.
func RequireSyncMode(object *unstructured.Unstructured, old model.Object, whole bool) error {
	if !isCluster(model.KeyOfObject(object)) {
		return nil
	}
	if old != nil && !whole {
		stored, err := unstructure(old)
		if err != nil {
			return apierrors.NewInternalError(err)
		}
		// Admission says what is wrong with one that cannot be merged.
		if merged, err := merge(object.DeepCopy(), stored); err == nil {
			object = merged
		}
	}
	if mode, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "syncMode"); mode != nil && mode != "" {
		return nil
	}
	return invalid(object, validation.ValidateClusterSpec(&clusterapis.ClusterSpec{}, field.NewPath("spec")))
}
