package place

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/scheduler/framework"
	"github.com/karmada-io/karmada/pkg/util"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

var errOverQuota = errors.New("refuses it")

// Reschedule returns the binding as Karmada's scheduler would leave it on being
// handed b, or b itself if it would change nothing.
func Reschedule(r *store.Reader, settings karmada.Settings, b *model.Binding) *model.Binding {
	if b.Spec.Placement == nil || b.Terminating || ignored(&b.Spec) != "" {
		return b
	}
	next := *b
	if placementChanged(b, reflect.DeepEqual) || mustMove(r, b) || alwaysRescheduled(&b.Spec) {
		a := schedule(r, settings, b)
		if a.err == nil {
			if excess := QuotaRefusal(r, settings, b, scheduledTo(b, a.targets)); excess != nil {
				a.err = fmt.Errorf("%s %w", excess.Quota.Key, errOverQuota)
			}
		}
		record(&next, a)
	} else {
		next.Status.SchedulerObservedGeneration = b.Generation
	}
	if reflect.DeepEqual(&next, b) {
		return b
	}
	return &next
}

// record writes an attempt into a shallow copy of its binding.
func record(b *model.Binding, a *attempt) {
	if a.err == nil || errors.Is(a.err, errNoFit) {
		placement, _ := json.Marshal(b.Spec.Placement) // An API type always encodes.
		b.Annotations = b.Annotations.With(util.PolicyPlacementAnnotation, string(placement))
		if !a.targets.Equal(b.Spec.Clusters) {
			b.Spec.Clusters = a.targets
		}
	}
	condition := outcome(a.err)
	if old := meta.FindStatusCondition(b.Status.Conditions, workv1alpha2.Scheduled); old == nil || old.Reason != condition.Reason {
		b.Status.Conditions = []metav1.Condition{condition}
	}
	if a.err != nil {
		return
	}
	b.Status.SchedulerObservedGeneration = b.Generation
	b.Status.SchedulerObservedAffinityName = a.status.SchedulerObservedAffinityName
	// There is no clock here. The time only has to answer the request to reschedule.
	if asked := b.Spec.RescheduleTriggeredAt; asked != nil && (b.Status.LastScheduledTime == nil || asked.After(b.Status.LastScheduledTime.Time)) {
		b.Status.LastScheduledTime = asked
	}
}

func outcome(err error) metav1.Condition {
	if err == nil {
		return metav1.Condition{Type: workv1alpha2.Scheduled, Status: metav1.ConditionTrue, Reason: workv1alpha2.BindingReasonSuccess}
	}
	reason := workv1alpha2.BindingReasonSchedulerError
	var full *framework.UnschedulableError
	switch {
	case errors.Is(err, errNoFit):
		reason = workv1alpha2.BindingReasonNoClusterFit
	case errors.Is(err, errOverQuota):
		reason = workv1alpha2.BindingReasonQuotaExceeded
	case errors.As(err, &full):
		reason = workv1alpha2.BindingReasonUnschedulable
	}
	return metav1.Condition{Type: workv1alpha2.Scheduled, Status: metav1.ConditionFalse, Reason: reason, Message: err.Error()}
}
