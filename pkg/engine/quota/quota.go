// Package quota says what a FederatedResourceQuota limits, and which writes to a binding Karmada's webhook
// refuses for it. The webhook's own code cannot be asked what it would do with a gate that is off.
package quota

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"github.com/karmada-io/karmada/pkg/util/lifted"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Excess is a quota, and the resources of which its namespace requests too much.
type Excess struct {
	Quota     *model.Template
	Resources []string
}

// Refusal returns the quota that refuses a binding's change from old to next while enforcement is on, or nil.
// old may be nil. A change that asks for less is refused too, unless it ends within the limits.
func Refusal(r *store.Reader, old, next *model.Binding) *Excess {
	for _, t := range Counting(r, old, next) {
		stored, after := r.Binding(next.Key).Usage(), next.Usage()
		used := func(name corev1.ResourceName) int64 { return r.Usage(t.Namespace, name) - stored[name] + after[name] }
		if over := exceeded(Spec(t).Overall, used); len(over) > 0 {
			return &Excess{t, over}
		}
	}
	return nil
}

// Counting returns the quotas that limit a resource of which a change requests more or less.
func Counting(r *store.Reader, old, next *model.Binding) (quotas []*model.Template) {
	before, after := old.Usage(), next.Usage()
	if maps.Equal(before, after) {
		return nil
	}
	changes := func(name corev1.ResourceName) bool { return before[name] != after[name] }
	for _, listed := range r.Templates(karmada.QuotaKind, next.Namespace) {
		if t := r.Template(listed.Key); slices.ContainsFunc(slices.Collect(maps.Keys(Spec(t).Overall)), changes) {
			quotas = append(quotas, t)
		}
	}
	return quotas
}

// Overdrawn returns the resources of which a quota's namespace requests too much as it is.
func Overdrawn(r *store.Reader, t *model.Template) []string {
	return exceeded(Spec(t).Overall, func(name corev1.ResourceName) int64 { return r.Usage(t.Namespace, name) })
}

func exceeded(limits corev1.ResourceList, used func(corev1.ResourceName) int64) (over []string) {
	for name, limit := range limits {
		// A limit that stands for none may not fit the unit of an amount.
		amount := resource.NewQuantity(used(name), resource.DecimalSI)
		if name == corev1.ResourceCPU {
			amount.SetMilli(used(name))
		}
		if amount.Cmp(limit) > 0 {
			over = append(over, string(name))
		}
	}
	slices.Sort(over)
	return over
}

// Spec decodes a quota.
func Spec(t *model.Template) policyv1alpha1.FederatedResourceQuotaSpec {
	var quota policyv1alpha1.FederatedResourceQuota
	_ = json.Unmarshal(t.JSON, &quota) // The API server has checked the types.
	return quota.Spec
}

// Counted reports whether enforcement counts a key. It knows only the names under which a pod requests.
func Counted(name corev1.ResourceName) bool {
	if name == corev1.ResourceCPU || name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage {
		return true
	}
	key := string(name)
	return lifted.IsScalarResourceName(name) && !strings.HasPrefix(key, "limits.") &&
		!strings.HasPrefix(key, "count/") &&
		!strings.Contains(key, ".storageclass.storage.k8s.io/")
}
