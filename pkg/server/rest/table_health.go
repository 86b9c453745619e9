package rest

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta/table"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

var clusterColumns = []metav1.TableColumnDefinition{
	nameColumn,
	{Name: "Ready", Type: "string", Description: "The Cluster's Ready condition."},
	{Name: "Health", Type: "string", Description: "The worst health of an object there."},
	{Name: "Objects", Type: "integer", Description: "Objects that the cluster gets or still has."},
	{Name: "Healthy", Type: "integer", Description: "Those that are Healthy there."},
	{Name: "Unhealthy", Type: "integer", Description: "Those that are Unhealthy there."},
	{Name: "Only-Here", Type: "integer", Description: "Those that no other ready cluster has."},
	findingColumn,
	ageColumn,
	{Name: "CPU", Type: "string", Priority: wide, Description: "Requested and allocatable."},
	{Name: "Memory", Type: "string", Priority: wide, Description: "Requested and allocatable."},
	{Name: "Taints", Type: "string", Priority: wide, Description: "The Cluster's taints."},
	messageColumn,
}

func clusterCells(view *prism.EffectiveCluster) []any {
	status := &view.Status
	healths, resources := map[prism.Health]int64{}, map[string]string{}
	for _, count := range status.Healths {
		healths[count.Health] = int64(count.Objects)
	}
	for _, resource := range status.Resources {
		resources[resource.Name] = resource.Requested + "/" + resource.Allocatable
	}
	var taints []string
	for _, taint := range status.Taints {
		taints = append(taints, oneLine(taint.Key+":"+taint.Effect))
	}
	reason, message := findingCells(status.Findings)
	return []any{
		view.Name, string(status.Ready), healthCell(status.Health), int64(status.Total),
		healths[prism.HealthHealthy], healths[prism.HealthUnhealthy], int64(status.OnlyHere),
		reason, table.ConvertToHumanReadableDateType(view.CreationTimestamp),
		cmp.Or(resources["cpu"], none), cmp.Or(resources["memory"], none), abridge(taints, len(taints), 2), message,
	}
}

func healthCell(health prism.Health) string { return cmp.Or(string(health), none) }

func readyCell(status *prism.EffectiveBindingStatus) string {
	cell := none
	var ready, reported int32
	for i := range status.Clusters {
		if c := &status.Clusters[i]; c.ReadyReplicas != nil && c.ReportedReplicas != nil {
			ready, reported = ready+*c.ReadyReplicas, reported+*c.ReportedReplicas
			cell = fmt.Sprintf("%d/%d", ready, reported)
		}
	}
	return cell
}
