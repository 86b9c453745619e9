package server

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-base/metrics"
	"k8s.io/component-base/metrics/testutil"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/memo"
)

func TestAnObjectIsCountedUnderItsLatestHealthOnly(t *testing.T) {
	g, gauges := NewWithT(t), newHealthGauges(metrics.NewKubeRegistry().MustRegister)
	count := func(health prism.Health) (float64, error) {
		return testutil.GetGaugeMetricValue(gauges.objects.WithLabelValues(string(health)))
	}
	var old *engine.Result
	for _, health := range []prism.Health{"", prism.HealthProgressing, prism.HealthUnhealthy, prism.HealthUnhealthy} {
		result := &engine.Result{View: &prism.EffectiveBinding{Status: prism.EffectiveBindingStatus{Health: health}}}
		gauges.countObject(memo.Change{Old: old, New: result})
		old = result
	}
	g.Expect(count(prism.HealthProgressing)).To(BeZero())
	g.Expect(count(prism.HealthUnhealthy)).To(BeEquivalentTo(1))
	gauges.countObject(memo.Change{Old: old})
	g.Expect(count(prism.HealthUnhealthy)).To(BeZero())
}

func TestAClusterThatHasLeftHasNoSeries(t *testing.T) {
	g, registry := NewWithT(t), metrics.NewKubeRegistry()
	gauges := newHealthGauges(registry.MustRegister)
	series := func(cluster string) (count int) {
		families, err := registry.Gather()
		g.Expect(err).NotTo(HaveOccurred())
		for _, family := range families {
			count += strings.Count(family.String(), `"`+cluster+`"`)
		}
		return count
	}
	down := &prism.EffectiveCluster{Status: prism.EffectiveClusterStatus{Ready: metav1.ConditionFalse, OnlyHere: 2}}
	gauges.setCluster(memo.ClusterChange{Name: "paris", New: down})
	gauges.setCluster(memo.ClusterChange{Name: "oslo", New: down})
	gauges.setCluster(memo.ClusterChange{Name: "paris", Old: down})
	g.Expect(series("paris")).To(BeZero())
	g.Expect(series("oslo")).To(Equal(2 + len(healths)))
}
