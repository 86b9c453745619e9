package model

import (
	"encoding/json"
	"fmt"

	workv1alpha1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

type wireObject struct {
	APIVersion string            `json:"apiVersion"`
	Kind       string            `json:"kind"`
	Metadata   metav1.ObjectMeta `json:"metadata"`
	Spec       any               `json:"spec"`
	Status     any               `json:"status,omitempty"`
}

// Encode writes what the store keeps of an object as JSON that Decode reads.
func Encode(object Object) ([]byte, error) {
	m := object.Metadata()
	wire := wireObject{APIVersion: m.APIVersion, Kind: m.Kind, Metadata: metav1.ObjectMeta{
		Namespace: m.Namespace, Name: m.Name, UID: m.UID, ResourceVersion: m.ResourceVersion, Generation: m.Generation,
		CreationTimestamp: m.Created, Labels: m.Labels.Map(), Annotations: m.Annotations.Map(),
		Finalizers: m.Finalizers, OwnerReferences: m.Owners,
	}}
	if m.Terminating {
		// Only the fact is kept, not the time.
		wire.Metadata.DeletionTimestamp = new(metav1.Unix(0, 0))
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
