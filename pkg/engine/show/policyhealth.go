package show

import (
	"fmt"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
)

// SameForPolicies reports whether two views that differ only in what members report give the same PolicyMatches.
func SameForPolicies(a, b *prism.EffectiveBinding) bool {
	sameStatus := func(a, b metav1.Condition) bool { return a.Status == b.Status }
	return a.Status.State == b.Status.State && a.Status.Health == b.Status.Health &&
		slices.EqualFunc(a.Status.Conditions, b.Status.Conditions, sameStatus) &&
		reflect.DeepEqual(a.Status.Findings, b.Status.Findings)
}

// countHealth counts an object that the policy holds.
func (t *tally) countHealth(health prism.Health) {
	switch health {
	case prism.HealthHealthy:
		t.status.Healthy++
	case prism.HealthUnhealthy:
		t.status.Unhealthy++
	case prism.HealthUnchecked:
		t.status.Unchecked++
	}
}

// awaitHealth notes an object that the condition Healthy waits for.
func (t *tally) awaitHealth(status *prism.EffectiveBindingStatus) {
	health := status.Health
	if health == "" {
		health = prism.HealthProgressing
		if status.State != prism.StatePending {
			health = prism.HealthUnknown
		}
	}
	if health != prism.HealthHealthy {
		t.notHealthy++
	}
	if health.Rank() > t.worst.Rank() {
		t.worst = health
	}
}

// countSkip counts a selected object that Karmada leaves out.
func (t *tally) countSkip(result *Related) {
	t.skipped = first(t.skipped, result)
	t.status.Skipped++
	ignored := func(f prism.Finding) bool { return f.Reason == finding.Skipped.Code && f.Ignored }
	if t.policy.Propagation != nil && !t.IgnoresSkips && !slices.ContainsFunc(result.View.Status.Findings, ignored) {
		t.lacking++
	}
}

// healthy returns the condition Healthy, given Applied.
func (t *tally) healthy(applied metav1.Condition) metav1.Condition {
	c := applied
	c.Type = prism.ConditionHealthy
	switch {
	case t.lacking > 0 && t.worst != prism.HealthUnhealthy:
	case t.notHealthy > 0:
		c.Status, c.Reason = statusOf(t.worst), string(t.worst)
		c.Message = fmt.Sprintf("%d objects are not known to be healthy", t.notHealthy)
	case applied.Status == metav1.ConditionTrue:
		c.Reason = string(prism.HealthHealthy)
	}
	return c
}
