package place

import (
	"slices"
	"strings"
	"time"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// gains returns the clusters that a binding would gain if it were scheduled again,
// provided that it would lose none. The scheduler does not look again when a
// cluster comes to serve an API.
func gains(r *store.Reader, settings karmada.Settings, b *model.Binding) []string {
	if len(b.Spec.Clusters) > 0 && !alwaysRescheduled(&b.Spec) || ignored(&b.Spec) != "" {
		return nil
	}
	a := schedule(r, settings, b)
	has, would := util.ConvertToClusterNames(b.Spec.Clusters), util.ConvertToClusterNames(a.targets)
	if a.err != nil || !would.IsSuperset(has) {
		return nil
	}
	return sets.List(would.Difference(has))
}

// retry plans to have the object of a CRD scheduled again, once for each set of
// clusters that it stands to gain. A second try would mean that the scheduler
// knows something that Prism does not.
func retry(r *store.Reader, in Input, rejected []prism.RejectedClusters) []plan.Write {
	b := in.Current
	fitsNow := slices.ContainsFunc(rejected, func(c prism.RejectedClusters) bool { return c.Reason == ReasonNotRescheduled })
	if !fitsNow || !in.Claimed || b == nil || b != in.Desired || r.CRD(in.Subject.Key.GroupKind()) == nil {
		return nil
	}
	gained := gains(r, in.Settings, b)
	tried := model.DerivedID(prism.RescheduledAnnotation, strings.Join(gained, ","))
	scheduled := meta.FindStatusCondition(b.Status.Conditions, workv1alpha2.Scheduled)
	if len(gained) == 0 || scheduled == nil || b.Annotations.Get(prism.RescheduledAnnotation) == tried {
		return nil
	}
	// Any change of the spec makes the scheduler look. A time in the past is the one that asks for nothing more.
	past := scheduled.LastTransitionTime
	if earlier := b.Spec.RescheduleTriggeredAt; earlier != nil {
		past = metav1.NewTime(earlier.Add(-time.Second))
	}
	next := *b
	next.Annotations = b.Annotations.With(prism.RescheduledAnnotation, tried)
	next.Spec.RescheduleTriggeredAt = &past
	w := plan.ByAssist(plan.Reschedule, prism.JobScheduling, "%s can take it now, and the scheduler does not look again by itself",
		words.Some(gained))
	w.Wait = plan.Settle
	return []plan.Write{w.Changing(b, &next)}
}
