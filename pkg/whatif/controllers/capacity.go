package controllers

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Load is how much of one resource a cluster is asked for, in the unit of model.Amount.
type Load struct {
	Resource                   corev1.ResourceName
	Before, After, Allocatable int64
}

// Overflows reports whether a change asks for more, and for more than there is.
func (l Load) Overflows() bool { return l.After > l.Before && l.After > l.Allocatable }

// Format writes an amount of the load's resource as a quantity.
func (l Load) Format(amount int64) string {
	switch {
	case l.Resource == corev1.ResourceCPU:
		return strconv.FormatFloat(float64(amount)/1000, 'f', -1, 64)
	case l.Resource == corev1.ResourcePods || strings.Contains(string(l.Resource), "/"):
		return strconv.FormatInt(amount, 10)
	}
	// Whole mebibytes read better than bytes.
	const unit = 1 << 20
	return resource.NewQuantity((amount+unit-1)/unit*unit, resource.BinarySI).String()
}

// Loads adds up the demand of all workloads in a cluster, before and after a change, for each resource whose
// capacity is known. Pods that Karmada did not send count as far as the Cluster's own figures show them.
func Loads(before, after *memo.Views, cluster string) (loads []Load) {
	var summary *clusterv1alpha1.ResourceSummary
	after.Read(func(r *store.Reader) {
		if c := r.Cluster(cluster); c != nil && c.Object.Status.ResourceSummary != nil {
			summary = c.Object.Status.ResourceSummary
			for _, name := range slices.Sorted(maps.Keys(summary.Allocatable)) {
				if allocatable := summary.Allocatable[name]; !allocatable.Equal(model.Plenty(name)) {
					loads = append(loads, Load{Resource: name, After: r.Demand(cluster, name), Allocatable: model.Amount(name, allocatable)})
				}
			}
		}
	})
	before.Read(func(r *store.Reader) {
		for i := range loads {
			l := &loads[i]
			requested := model.Amount(l.Resource, summary.Allocated[l.Resource]) + model.Amount(l.Resource, summary.Allocating[l.Resource])
			l.Before = r.Demand(cluster, l.Resource)
			others := max(0, requested-l.Before)
			l.Before, l.After = l.Before+others, l.After+others
		}
	})
	return loads
}
