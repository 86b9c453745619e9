package model

import (
	"encoding/json"
	"fmt"

	workv1alpha1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/karmada-prism/prism/pkg/entries"
)

// wireMeta is the stored form of Meta.
type wireMeta struct {
	Namespace       string                  `json:"namespace,omitempty"`
	Name            string                  `json:"name"`
	UID             types.UID               `json:"uid,omitempty"`
	ResourceVersion string                  `json:"resourceVersion,omitempty"`
	Generation      int64                   `json:"generation,omitempty"`
	Created         metav1.Time             `json:"creationTimestamp,omitzero"`
	Deleted         *metav1.Time            `json:"deletionTimestamp,omitempty"`
	Labels          entries.Set             `json:"labels,omitzero"`
	Annotations     entries.Set             `json:"annotations,omitzero"`
	Finalizers      []string                `json:"finalizers,omitempty"`
	Owners          []metav1.OwnerReference `json:"ownerReferences,omitempty"`
}

type wireObject struct {
	APIVersion string   `json:"apiVersion"`
	Kind       string   `json:"kind"`
	Metadata   wireMeta `json:"metadata"`
	Spec       any      `json:"spec"`
	Status     any      `json:"status,omitempty"`
}

// Encode writes what the store keeps of an object as JSON that Decode reads.
func Encode(object Object) ([]byte, error) {
	m := object.Metadata()
	wire := wireObject{APIVersion: m.APIVersion, Kind: m.Kind, Metadata: wireMeta{
		Namespace: m.Namespace, Name: m.Name, UID: m.UID, ResourceVersion: m.ResourceVersion, Generation: m.Generation,
		Created: m.Created, Labels: m.Labels, Annotations: m.Annotations, Finalizers: m.Finalizers, Owners: m.Owners,
	}}
	if m.Terminating {
		// Only the fact is kept, not the time.
		deleted := metav1.Unix(0, 0)
		wire.Metadata.Deleted = &deleted
	}
	switch o := object.(type) {
	case *Template:
		return o.JSON, nil
	case *Cluster:
		wire.Spec, wire.Status = &o.Object.Spec, &o.Object.Status
	case *Policy:
		if wire.Spec = o.Propagation; o.Override != nil {
			wire.Spec = o.Override
		}
	case *Binding:
		wire.Spec, wire.Status = &o.Spec, &o.Status
	case *Work:
		spec := workv1alpha1.WorkSpec{SuspendDispatching: &o.Suspended, PreserveResourcesOnDeletion: &o.Preserve}
		if !o.Manifest.IsZero() {
			spec.Workload.Manifests = []workv1alpha1.Manifest{{RawExtension: runtime.RawExtension{Raw: o.Manifest.JSON()}}}
		}
		wire.Spec = spec
		if o.Applied != "" {
			wire.Status = workv1alpha1.WorkStatus{Conditions: []metav1.Condition{{Type: workv1alpha1.WorkApplied, Status: o.Applied, Message: o.AppliedMessage}}}
		}
	default:
		return nil, fmt.Errorf("cannot encode a %T", object)
	}
	return json.Marshal(wire)
}
