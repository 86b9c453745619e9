package settings

import (
	"fmt"
	"maps"
	"slices"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util"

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

// evidenceIn returns the first evidence of each setting among the bindings of a store.
func evidenceIn(r *store.Reader) (found []evidence) {
	type sighting struct {
		binding *model.Binding
		by      string
	}
	first := map[string]sighting{}
	for object := range r.All() {
		b, isBinding := object.(*model.Binding)
		if !isBinding {
			continue
		}
		shownBy(b, func(setting, by string) {
			if earlier, seen := first[setting]; !seen || b.Compare(earlier.binding.Key) < 0 {
				first[setting] = sighting{b, by}
			}
		})
	}
	for _, setting := range slices.Sorted(maps.Keys(first)) {
		found = append(found, evidence{
			setting: setting, value: "true", message: sentence(first[setting].binding, first[setting].by),
			outlasts: setting == string(karmada.PropagateDeps),
		})
	}
	return found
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
	if slices.ContainsFunc(b.Spec.GracefulEvictionTasks, func(task workv1alpha2.GracefulEvictionTask) bool {
		return task.Producer == workv1alpha2.EvictionProducerTaintManager
	}) {
		show(string(karmada.Failover), "an eviction for a taint")
		show(karmada.EvictionFlag, "an eviction for a taint")
	}
}

func sentence(b *model.Binding, by string) string {
	return fmt.Sprintf("%s was seen with %s, which is written only with this on.", b.Key, by)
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
