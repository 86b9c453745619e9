package settings

import (
	"fmt"
	"maps"
	"slices"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util"
	"github.com/tidwall/gjson"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// evidence is something that Karmada wrote, and that shows the value of a setting.
type evidence struct {
	setting, value, message string
	// outlasts is set if it would still be there after the setting was changed, and so contradicts no flag.
	outlasts bool
}

// evidenceIn returns the first evidence of each setting among the bindings and quotas of a store.
func evidenceIn(r *store.Reader) (found []evidence) {
	type sighting struct {
		object model.Key
		by     string
	}
	first := map[string]sighting{}
	for object := range r.All() {
		key := object.Metadata().Key
		show := func(setting, by string) {
			if earlier, seen := first[setting]; !seen || key.Compare(earlier.object) < 0 {
				first[setting] = sighting{key, by}
			}
		}
		switch object := object.(type) {
		case *model.Binding:
			shownBy(object, show)
		case *model.Template:
			if key.GroupKind() == karmada.QuotaKind && countsBindings(object) {
				show(string(karmada.FederatedQuotaEnforcement), "a status.overallUsed that no member reported")
			}
		}
	}
	for _, setting := range slices.Sorted(maps.Keys(first)) {
		found = append(found, evidence{
			setting: setting, value: "true", message: sentence(first[setting].object, first[setting].by),
			outlasts: slices.Contains(outlasting, karmada.Gate(setting)),
		})
	}
	return found
}

// outlasting are the gates whose marks nothing removes once they are off.
var outlasting = []karmada.Gate{karmada.PropagateDeps, karmada.MultiClusterService, karmada.FederatedQuotaEnforcement}

// countsBindings reports whether a quota has a usage that cannot be the sum of its members' ResourceQuotas.
func countsBindings(quota *model.Template) bool {
	status := gjson.GetBytes(quota.JSON, "status")
	return len(status.Get("overallUsed").Map()) > 0 && len(status.Get("aggregatedStatus").Array()) == 0
}

// shownBy calls show for each setting that must have been on for Karmada to write a binding as it is.
func shownBy(b *model.Binding, show func(setting, by string)) {
	// On a binding without a claim, another controller may have written these fields.
	if b.Claim() != nil && !b.Terminating {
		for gate, field := range karmada.ShownGates(&b.Spec) {
			show(string(gate), field)
		}
	}
	if b.Distributes() && slices.Contains(b.Finalizers, util.BindingDependenciesDistributorFinalizer) {
		show(string(karmada.PropagateDeps), "the finalizer of the dependencies distributor")
	}
	if b.OverQuota() {
		show(string(karmada.FederatedQuotaEnforcement), "the reason "+workv1alpha2.BindingReasonQuotaExceeded)
	}
	if b.Labels.Get(workv1alpha2.BindingManagedByLabel) == util.MultiClusterServiceKind {
		show(string(karmada.MultiClusterService), "the label of a MultiClusterService")
	}
	if slices.ContainsFunc(b.Spec.GracefulEvictionTasks, func(task workv1alpha2.GracefulEvictionTask) bool {
		return task.Producer == workv1alpha2.EvictionProducerTaintManager
	}) {
		show(string(karmada.Failover), "an eviction for a taint")
		show(karmada.EvictionFlag, "an eviction for a taint")
	}
}

func sentence(object model.Key, by string) string {
	return fmt.Sprintf("%s was seen with %s, which is written only with this on.", object, by)
}

// weigh takes evidence where nobody has stated a value, and otherwise holds it against that value.
func (all values) weigh(e evidence) {
	switch v := all[e.setting]; {
	case v.Source == prism.SourceDefault:
		v.EffectiveSettingStatus = prism.EffectiveSettingStatus{Value: e.value, Source: prism.SourceEvidence, Message: e.message}
	case v.Value != e.value && !e.outlasts:
		v.Problem = fmt.Sprintf("%s Set it to %s for Prism, or leave it out to have it found.", e.message, e.value)
	}
}
