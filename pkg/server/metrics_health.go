package server

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-base/metrics"
	"k8s.io/component-base/metrics/legacyregistry"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/memo"
)

// clusterLabel is Karmada's name for it. Many installations of Prometheus give "cluster" a meaning of their own.
const clusterLabel = "member_cluster"

var healths = []prism.Health{
	prism.HealthHealthy, prism.HealthUnchecked, prism.HealthProgressing, prism.HealthUnknown, prism.HealthUnhealthy,
}

// healthGauges count what members report.
type healthGauges struct {
	objects, clusterReady, clusterObjects, clusterOnlyHere *metrics.GaugeVec
}

func newHealthGauges(register func(...metrics.Registerable)) *healthGauges {
	gauge := func(name, help string, labels ...string) *metrics.GaugeVec {
		vector := metrics.NewGaugeVec(&metrics.GaugeOpts{Name: name, Help: help}, labels)
		register(vector)
		return vector
	}
	g := &healthGauges{
		objects: gauge("karmada_prism_objects_by_health",
			"EffectiveBindings of both scopes that go to a cluster, by health.", "health"),
		clusterReady: gauge("karmada_prism_cluster_ready", "1 while a Cluster is ready.", clusterLabel),
		clusterObjects: gauge("karmada_prism_cluster_objects",
			"A cluster's objects, by their health there.", clusterLabel, "health"),
		clusterOnlyHere: gauge("karmada_prism_cluster_objects_only_here",
			"A cluster's objects that no other ready cluster has.", clusterLabel),
	}
	for _, health := range healths {
		g.objects.WithLabelValues(string(health)).Set(0)
	}
	return g
}

// exportHealthMetrics must be called once, before the views run.
func exportHealthMetrics(v *memo.Views) {
	g := newHealthGauges(legacyregistry.MustRegister)
	v.Subscribe(g.countObject)
	v.SubscribeClusters(g.setCluster)
}

func (g *healthGauges) countObject(c memo.Change) {
	before, after := healthOf(viewOf(c.Old)), healthOf(viewOf(c.New))
	if before == after {
		return
	}
	if before != "" {
		g.objects.WithLabelValues(string(before)).Dec()
	}
	if after != "" {
		g.objects.WithLabelValues(string(after)).Inc()
	}
}

func healthOf(view *prism.EffectiveBinding) prism.Health {
	if view == nil {
		return ""
	}
	return view.Status.Health
}

func (g *healthGauges) setCluster(c memo.ClusterChange) {
	if c.New == nil {
		// The series of a cluster that has left would keep its alerts firing.
		for _, vector := range []*metrics.GaugeVec{g.clusterReady, g.clusterObjects, g.clusterOnlyHere} {
			vector.DeletePartialMatch(map[string]string{clusterLabel: c.Name})
		}
		return
	}
	status := &c.New.Status
	g.clusterReady.WithLabelValues(c.Name).Set(oneIf(status.Ready == metav1.ConditionTrue))
	g.clusterOnlyHere.WithLabelValues(c.Name).Set(float64(status.OnlyHere))
	counts := map[prism.Health]int32{}
	for _, count := range status.Healths {
		counts[count.Health] = count.Objects
	}
	for _, health := range healths {
		g.clusterObjects.WithLabelValues(c.Name, string(health)).Set(float64(counts[health]))
	}
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
