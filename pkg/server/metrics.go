package server

import (
	"time"

	"k8s.io/component-base/metrics"
	"k8s.io/component-base/metrics/legacyregistry"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/report"
	"github.com/karmada-prism/prism/pkg/memo"
)

var (
	objects = metrics.NewGaugeVec(&metrics.GaugeOpts{
		Name: "karmada_prism_objects", Help: "EffectiveBindings of both scopes, by state.",
	}, []string{"state"})
	findings = metrics.NewGaugeVec(&metrics.GaugeOpts{
		Name: "karmada_prism_findings", Help: "Findings on objects and on policies.",
	}, []string{"on", "reason", "severity"})
	dueActions = metrics.NewGaugeVec(&metrics.GaugeOpts{
		Name: "karmada_prism_due_actions", Help: "Writes that are due, by type and by the least mode in which Prism makes them.",
	}, []string{"action", "mode"})
	evaluationTime = metrics.NewHistogram(&metrics.HistogramOpts{
		Name: "karmada_prism_evaluation_duration_seconds", Help: "Time to evaluate one object.",
		Buckets: metrics.ExponentialBuckets(0.00001, 4, 10),
	})
	settingProblems = metrics.NewGauge(&metrics.GaugeOpts{
		Name: "karmada_prism_setting_problems", Help: "Settings that the evidence speaks against.",
	})
	staleViews = metrics.NewDesc("karmada_prism_stale_views", "Views that wait to be evaluated.", nil, nil, metrics.ALPHA, "")
	synced     = metrics.NewDesc("karmada_prism_synced", "1 once the first sync is done.", nil, nil, metrics.ALPHA, "")
	fresh      = metrics.NewDesc("karmada_prism_fresh", "1 while the Karmada API server is reachable.", nil, nil, metrics.ALPHA, "")
)

// exportMetrics must be called once, before b runs.
func exportMetrics(b *backend) {
	legacyregistry.MustRegister(objects, findings, dueActions, evaluationTime, settingProblems)
	legacyregistry.CustomMustRegister(&backendCollector{backend: b})
	for _, state := range report.States {
		objects.WithLabelValues(string(state)).Set(0)
	}
	b.OnEvaluate = func(took time.Duration) { evaluationTime.Observe(took.Seconds()) }
	b.Subscribe(func(c memo.Change) {
		if before, after := viewOf(c.Old), viewOf(c.New); before != after {
			countView(before, -1)
			countView(after, 1)
		}
		if c.OldMatch != nil {
			countFindings("policy", c.OldMatch.Status.Findings, -1)
		}
		if c.NewMatch != nil {
			countFindings("policy", c.NewMatch.Status.Findings, 1)
		}
	})
}

func viewOf(result *engine.Result) *prism.EffectiveBinding {
	if result == nil {
		return nil
	}
	return result.View
}

func countView(view *prism.EffectiveBinding, delta float64) {
	if view == nil {
		return
	}
	objects.WithLabelValues(string(view.Status.State)).Add(delta)
	countFindings("object", view.Status.Findings, delta)
	for _, action := range view.Status.Actions {
		dueActions.WithLabelValues(action.Type, string(action.Mode)).Add(delta)
	}
}

func countFindings(on string, list []prism.Finding, delta float64) {
	for _, finding := range list {
		findings.WithLabelValues(on, finding.Reason, string(finding.Severity)).Add(delta)
	}
}

// backendCollector reads gauges at the time of the scrape.
type backendCollector struct {
	metrics.BaseStableCollector
	backend *backend
}

func (c *backendCollector) DescribeWithStability(descriptions chan<- *metrics.Desc) {
	descriptions <- staleViews
	descriptions <- synced
	descriptions <- fresh
}

func (c *backendCollector) CollectWithStability(values chan<- metrics.Metric) {
	values <- metrics.NewLazyConstMetric(staleViews, metrics.GaugeValue, float64(c.backend.Stale()))
	values <- metrics.NewLazyConstMetric(synced, metrics.GaugeValue, oneIf(c.backend.Ready()))
	values <- metrics.NewLazyConstMetric(fresh, metrics.GaugeValue, oneIf(c.backend.Fresh()))
}
