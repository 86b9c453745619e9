package safety

import "k8s.io/component-base/metrics"

var (
	pendingRepairs = metrics.NewGauge(&metrics.GaugeOpts{
		Name: "karmada_prism_reconcile_pending_repairs",
		Help: "Objects that count towards --max-pending-repairs.",
	})
	repairsHeld = metrics.NewGauge(&metrics.GaugeOpts{
		Name: "karmada_prism_reconcile_repairs_held",
		Help: "1 while the brake is on, and stops all removals and repairs.",
	})

	// Metrics are those of the brake, for its owner to register.
	Metrics = []metrics.Registerable{pendingRepairs, repairsHeld}
)
