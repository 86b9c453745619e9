package server

import (
	"time"

	"k8s.io/component-base/metrics"
	"k8s.io/component-base/metrics/legacyregistry"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/rules"
	"github.com/karmada-prism/prism/pkg/engine/show"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/store"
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
)

// exportMetrics must be called once, before b runs.
func exportMetrics(b *backend) {
	legacyregistry.MustRegister(objects, findings, dueActions, evaluationTime, settingProblems)
	atScrape := func(name, help string, read func() float64) {
		legacyregistry.Registerer().MustRegister(metrics.NewGaugeFunc(&metrics.GaugeOpts{Name: name, Help: help}, read))
	}
	atScrape("karmada_prism_stale_views", "Views that wait to be evaluated.", func() float64 { return float64(b.Stale()) })
	atScrape("karmada_prism_synced", "1 once the first sync is done.", func() float64 { return oneIf(b.Ready()) })
	atScrape("karmada_prism_fresh", "1 while the Karmada API server is reachable.",
		func() float64 { return oneIf(b.Fresh()) })
	atScrape("karmada_prism_history_failing", "1 while this replica leads and cannot store the history.",
		func() float64 { return oneIf(b.historian.Failure() != nil) })
	atScrape("karmada_prism_history_unstored_changes", "Changes of objects that this replica, as the leader, has yet to store.",
		func() float64 { return float64(b.historian.Unstored()) })
	atScrape("karmada_prism_rule_gaps", "Causes for which PlacementRules are not being judged.", func() (gaps float64) {
		b.Read(func(r *store.Reader) { gaps = float64(len(rules.Gaps(r))) })
		return gaps
	})
	b.Subscribe(newRuleGauge(legacyregistry.MustRegister).countObject)
	for _, state := range show.States {
		objects.WithLabelValues(string(state)).Set(0)
	}
	// An alert asks for this one.
	findings.WithLabelValues("object", finding.UnknownField.Code, string(finding.UnknownField.Severity)).Set(0)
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
	for _, f := range list {
		findings.WithLabelValues(on, f.Reason, string(f.Severity)).Add(delta)
	}
}
