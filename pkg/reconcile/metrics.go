package reconcile

import (
	"sync"

	"k8s.io/component-base/metrics"
	"k8s.io/component-base/metrics/legacyregistry"

	"github.com/karmada-prism/prism/pkg/engine/plan"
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
	pendingRepairs = metrics.NewGauge(&metrics.GaugeOpts{
		Name: "karmada_prism_reconcile_pending_repairs",
		Help: "Objects that count towards --max-pending-repairs.",
	})
	repairsHeld = metrics.NewGauge(&metrics.GaugeOpts{
		Name: "karmada_prism_reconcile_repairs_held",
		Help: "1 while the brake is on, and stops all removals and repairs.",
	})

	registerMetrics = sync.OnceFunc(func() {
		legacyregistry.MustRegister(actions, queueDepth, pendingRepairs, repairsHeld)
	})
)

func countAction(w *plan.Write, result string) { actions.WithLabelValues(w.Type, result).Inc() }
