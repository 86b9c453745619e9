package world

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// cluster draws one that may be small, tainted, failed or without the API of Widgets.
func (d *drawer) cluster(name string) *unstructured.Unstructured {
	var enablements list
	lacksWidgets := d.oneIn(8)
	for _, k := range Kinds {
		if k.Kind != "Widget" || !lacksWidgets {
			resources := list{object{"kind": k.Kind, "name": k.Resource}}
			enablements = append(enablements, object{"groupVersion": apiVersionOf(k.Kind), "resources": resources})
		}
	}
	spec, ready := object{"syncMode": "Push", "region": pick(d, "east", "east", "west", "")}, "True"
	switch d.below(12) {
	case 10:
		spec["taints"] = list{object{"key": "dedicated", "effect": pick(d, "NoSchedule", "NoExecute")}}
	case 11:
		spec["taints"], ready = list{object{"key": "cluster.karmada.io/not-ready", "effect": "NoSchedule"}}, "False"
	}
	o := newObject("cluster.karmada.io/v1alpha1", "Cluster", "", name, object{
		"spec": spec,
		"status": object{
			"apiEnablements": enablements,
			"conditions":     list{object{"type": "Ready", "status": ready}, object{"type": "CompleteAPIEnablements", "status": "True"}},
			// A replica asks for 10m or 20m.
			"resourceSummary": object{"allocatable": object{"cpu": pick(d, "10", "5", "60m", "30m"), "memory": "100Gi", "pods": "1000"}},
		},
	})
	o.SetLabels(map[string]string{"env": pick(d, "prod", "test")})
	o.SetFinalizers([]string{"karmada.io/cluster-controller"})
	return o
}

// clusterEdit has a cluster join, change or leave.
func (d *drawer) clusterEdit() Step {
	for _, name := range d.Clusters {
		if joining := d.cluster(name); d.find(joining) < 0 && d.oneIn(2) {
			return d.put(joining)
		}
	}
	cluster := d.cluster(pick(d, d.Clusters...))
	if d.find(cluster) >= 0 && d.oneIn(3) {
		return d.remove(cluster)
	}
	return d.put(cluster)
}

func (d *drawer) someClusters() []string {
	first := d.below(len(d.Clusters))
	return d.Clusters[first : first+1+d.below(len(d.Clusters)-first)]
}

func (d *drawer) affinity() object {
	switch {
	case !d.Shared && d.oneIn(3):
		return object{"labelSelector": object{"matchLabels": object{"env": pick(d, "prod", "test")}}}
	case !d.Shared && d.oneIn(4):
		return object{"exclude": list{pick(d, d.Clusters...)}}
	}
	return object{"clusterNames": d.someClusters()}
}

func (d *drawer) placement() object {
	placement := object{"clusterAffinity": d.affinity()}
	if d.oneIn(2) {
		placement["replicaScheduling"] = object{"replicaSchedulingType": pick(d, "Divided", "Divided", "Duplicated")}
	}
	if d.Shared {
		return placement
	}
	if d.oneIn(8) {
		placement["workloadAffinity"] = object{pick(d, "affinity", "antiAffinity"): object{"groupByLabelKey": pick(d, "app", "tier")}}
	}
	if d.oneIn(3) {
		placement["replicaScheduling"] = d.division()
	}
	if d.oneIn(5) {
		delete(placement, "clusterAffinity")
		placement["clusterAffinities"] = d.affinityTerms()
	}
	if d.oneIn(5) {
		placement["spreadConstraints"] = d.spread()
	}
	if d.oneIn(5) {
		placement["clusterTolerations"] = list{object{"key": pick(d, "dedicated", "cluster.karmada.io/not-ready"), "operator": "Exists"}}
	}
	return placement
}

func (d *drawer) division() object {
	strategy := object{"replicaSchedulingType": "Divided", "replicaDivisionPreference": "Weighted"}
	switch d.below(3) {
	case 0:
		strategy["replicaDivisionPreference"] = "Aggregated"
	case 1:
		strategy["weightPreference"] = object{"dynamicWeight": "AvailableReplicas"}
	default:
		var weights list
		for _, name := range d.someClusters() {
			weights = append(weights, object{"targetCluster": object{"clusterNames": list{name}}, "weight": pick(d, 1, 2, 3)})
		}
		strategy["weightPreference"] = object{"staticWeightList": weights}
	}
	return strategy
}

func (d *drawer) affinityTerms() (terms list) {
	for _, name := range []string{"primary", "backup", "last"}[:pick(d, 2, 2, 3)] {
		term := d.affinity()
		term["affinityName"] = name
		terms = append(terms, term)
	}
	return terms
}

func (d *drawer) spread() list {
	fewest := pick(d, 1, 1, 2)
	constraints := list{object{"spreadByField": "cluster", "minGroups": fewest, "maxGroups": fewest + d.below(2)}}
	if d.oneIn(3) {
		return slices.Insert(constraints, 0, any(object{"spreadByField": "region", "minGroups": 1, "maxGroups": fewest}))
	}
	return constraints
}
