// Package health says what members report about the objects that they were sent.
// None of it decides a write.
package health

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/works"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/state"
)

// Delivery returns the copies with what their members said of the Works that are
// as they should be, and a finding for each refusal.
func Delivery(subject state.Subject, copies []works.Copy) ([]works.Copy, finding.List) {
	delivered := slices.Clone(copies)
	var refusals finding.ByCluster
	for i := range delivered {
		c := &delivered[i]
		if c.State != prism.WorkRendered {
			continue
		}
		switch c.Work.Applied {
		case metav1.ConditionTrue:
			c.State = prism.WorkApplied
		case metav1.ConditionFalse:
			about := redact.Source(subject.Key, subject.Binding(), c.Work)
			c.State, c.Err = prism.WorkApplyFailed, redact.Error(about, c.Work.AppliedMessage)
			refusals.Add(c.Cluster, finding.ApplyFailed.On(subject.Template), "The object was not applied in {clusters}: %s", c.Err)
		}
	}
	return delivered, refusals.List()
}
