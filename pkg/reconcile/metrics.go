package reconcile

import (
	"sync"

	"k8s.io/component-base/metrics"
	"k8s.io/component-base/metrics/legacyregistry"

	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/reconcile/safety"
)

var (
	actions = metrics.NewCounterVec(&metrics.CounterOpts{
		Name: "karmada_prism_reconcile_actions_total",
		Help: "Planned writes by action type and result: done, failed, outdated (planned again) or undone (paused).",
	}, []string{"action", "result"})
	queueDepth = metrics.NewGauge(&metrics.GaugeOpts{
		Name: "karmada_prism_reconcile_queue_depth",
		Help: "Objects that are ready to be reconciled and wait for a worker.",
	})

	registerMetrics = sync.OnceFunc(func() {
		legacyregistry.MustRegister(actions, queueDepth)
		legacyregistry.MustRegister(safety.Metrics...)
	})
)

func countAction(w *plan.Write, result string) { actions.WithLabelValues(w.Type, result).Inc() }
