// Package place says which clusters a binding goes to, and why not the others.
// It reports the real schedule where there is one, and otherwise predicts it
// with Karmada's scheduler core and its general capacity estimator.
package place

import (
	"fmt"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/quota"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Placement is where a binding goes.
type Placement struct {
	// Clusters may be shared with the binding; do not change them. When scheduling
	// fails they are those that Karmada leaves in place.
	Clusters model.Shares
	// Predicted is true when the scheduler has yet to reach this outcome.
	Predicted bool
	Rejected  []prism.RejectedClusters
	// Failure says why the binding cannot be scheduled.
	Failure string
	// Refused is set if the scheduler failed for a cause that Prism cannot see, such as a webhook.
	Refused bool
	// Quota is set if that is what refuses the binding.
	Quota *quota.Excess
	// Waiting says why the default scheduler does not act on a change that is due.
	Waiting string
}

// Plan places desired, which must have a placement. current is the real
// binding, or nil.
func Plan(r *store.Reader, settings karmada.Settings, current, desired *model.Binding) (p Placement) {
	defer func() {
		if cause := recover(); cause != nil {
			p = Placement{Clusters: desired.Spec.Clusters, Failure: panicked(cause).Error()}
		}
	}()
	// The detector's write comes first, and counts new requests against the clusters that the binding has.
	if excess := QuotaRefusal(r, settings, current, desired); excess != nil {
		return refusedBy(excess, observe(r, settings, desired))
	}
	applied := current != nil && !placementChanged(desired, equality.Semantic.DeepEqual)
	handed := current != nil && sameRequest(&current.Spec, &desired.Spec)
	var refusal *metav1.Condition
	if handed {
		refusal = current.Refusal()
	}

	// The scheduler does not retry when no cluster fits, so that outcome is final.
	if applied && refusal != nil && refusal.Reason == workv1alpha2.BindingReasonNoClusterFit && len(desired.Spec.Clusters) == 0 {
		return Placement{Failure: refusal.Message, Rejected: observe(r, settings, desired).rejected(nil, unmoved)}
	}
	due := !applied || mustMove(r, desired) ||
		alwaysRescheduled(&desired.Spec) && (!handed || current.OverQuota() || current.Generation != current.Status.SchedulerObservedGeneration)
	if !due {
		a := observe(r, settings, desired)
		return Placement{Clusters: desired.Spec.Clusters, Rejected: a.rejected(desired.Spec.Clusters, a.passedOver())}
	}
	if reason := ignored(&desired.Spec); reason != "" {
		return Placement{Clusters: desired.Spec.Clusters, Waiting: reason, Rejected: observe(r, settings, desired).rejected(desired.Spec.Clusters, unmoved)}
	}

	a := schedule(r, settings, desired)
	p = Placement{Clusters: a.targets, Rejected: a.rejected(a.targets, a.unchosen)}
	unchanged := a.targets.Equal(desired.Spec.Clusters)
	if a.err != nil {
		p.Failure, p.Predicted = a.err.Error(), refusal == nil || !unchanged
		return p
	}
	if excess := QuotaRefusal(r, settings, desired, scheduledTo(desired, a.targets)); excess != nil {
		return refusedBy(excess, a)
	}
	p.Predicted = !applied || !unchanged
	switch {
	case !p.Predicted || refusal == nil:
		return p
	case refusal.Reason == workv1alpha2.BindingReasonNoClusterFit:
		p.Waiting = "the scheduler's last attempt failed: " + refusal.Message
		return p
	}
	kept := desired.Spec.Clusters
	return Placement{Clusters: kept, Failure: refusal.Message, Refused: true, Rejected: a.rejected(kept, refused)}
}

func refusedBy(excess *quota.Excess, a *attempt) Placement {
	kept := a.spec.Clusters
	return Placement{Clusters: kept, Failure: excess.Quota.String() + " refuses it", Quota: excess, Rejected: a.rejected(kept, refused)}
}

func panicked(cause any) error {
	return fmt.Errorf("the scheduler panics on this placement: %v", cause)
}

// ignored says why the default scheduler leaves the binding alone, if it does.
func ignored(spec *workv1alpha2.ResourceBindingSpec) string {
	switch {
	case spec.SchedulingSuspended():
		return "scheduling is suspended by the binding's spec.suspension.scheduling"
	case spec.SchedulerName != "" && spec.SchedulerName != corev1.DefaultSchedulerName:
		return fmt.Sprintf("it is left to the scheduler %q", spec.SchedulerName)
	}
	return ""
}

func sameRequest(a, b *workv1alpha2.ResourceBindingSpec) bool {
	return a.Replicas == b.Replicas && a.IsWorkload() == b.IsWorkload() &&
		equality.Semantic.DeepEqual(a.Placement, b.Placement)
}
