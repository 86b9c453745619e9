package parity_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	workv1alpha1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/karmada-prism/prism/test/parity/stock"
)

// difference shows how Prism's version of an object differs from one of Karmada's. Either may be nil.
func difference(karmadas, prisms *stock.Stored) string {
	if karmadas == prisms {
		return ""
	}
	return diffJSON(essence(karmadas, prisms), essence(prisms, prisms))
}

// essence drops what depends on the number and order of the writes that made an object.
func essence(stored, prisms *stock.Stored) []byte {
	if stored == nil {
		return []byte("null")
	}
	o := stored.Object.DeepCopyObject().(client.Object)
	o.SetResourceVersion("")
	o.SetGeneration(0)
	slices.Sort(o.GetFinalizers())
	var status *workv1alpha2.ResourceBindingStatus
	switch o := o.(type) {
	case *workv1alpha2.ResourceBinding:
		status = &o.Status
	case *workv1alpha2.ClusterResourceBinding:
		status = &o.Status
	case *workv1alpha1.Work:
		// Karmada never removes these annotations when the last override lets go.
		for _, key := range []string{util.AppliedOverrides, util.AppliedClusterOverrides} {
			if prisms != nil && prisms.Object.GetAnnotations()[key] == "" {
				delete(o.Annotations, key)
			}
		}
		o.Spec.Workload.Manifests[0].Raw = stock.Encode(parse(o.Spec.Workload.Manifests[0].Raw))
	}
	if status != nil {
		*status = workv1alpha2.ResourceBindingStatus{}
		spec := stock.BindingSpec(o)
		spec.Resource.ResourceVersion = ""
		if len(spec.Clusters) == 0 {
			// Whether Karmada lists an unscheduled parent's dependencies depends on its past.
			delete(o.GetAnnotations(), util.DependenciesAnnotationKey)
			controllerutil.RemoveFinalizer(o, util.BindingDependenciesDistributorFinalizer)
		}
		if listed := o.GetAnnotations()[util.DependenciesAnnotationKey]; strings.HasPrefix(listed, "[") {
			// Karmada lists them in the order of a Go map.
			dependencies := parse([]byte(listed)).([]any)
			slices.SortFunc(dependencies, func(a, b any) int { return bytes.Compare(stock.Encode(a), stock.Encode(b)) })
			o.GetAnnotations()[util.DependenciesAnnotationKey] = string(stock.Encode(dependencies))
		}
		byName := func(a, b workv1alpha2.TargetCluster) int { return cmp.Compare(a.Name, b.Name) }
		slices.SortFunc(spec.Clusters, byName)
		for _, entry := range spec.RequiredBy {
			slices.SortFunc(entry.Clusters, byName)
		}
		slices.SortFunc(spec.RequiredBy, func(a, b workv1alpha2.BindingSnapshot) int { return cmp.Compare(a.Name, b.Name) })
	}
	return stock.Encode(o)
}

func parse(data []byte) (value any) {
	if err := json.Unmarshal(data, &value); err != nil {
		return string(data)
	}
	return value
}
