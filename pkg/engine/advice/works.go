package advice

import (
	"encoding/json"
	"slices"

	"github.com/karmada-io/karmada/pkg/util"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/store"
)

// surplusWorks warns of deletions that Karmada may never start. It looks for such
// Works once per change of the binding, in a cache that can lack one it has just created.
func surplusWorks(in Input) finding.List {
	if in.Mode.Full() {
		return nil
	}
	var findings finding.List
	for _, work := range in.Surplus {
		remedy := "delete the Work, which also deletes the member's object unless the Work preserves it"
		if b := in.Decision.ToRender(); b != nil && b.ID() == work.BindingID() && !in.Decision.Frozen {
			remedy = "edit the object to make Karmada look again"
		}
		findings = append(findings, finding.SurplusWork.On(work).With(work.BindingKey()).In(work.Cluster).Says(
			"{related} no longer targets {clusters}, but {object} is still there. If this lasts, Karmada has missed it: %s.", remedy))
	}
	return findings
}

// lingeringWorks warns of deletions that Karmada may never finish. It takes its
// labels off a preserved object and then its finalizer off the Work, and every
// attempt fails if the object is absent, or was released by an attempt that then
// met a conflict. Only the member could tell, so the choice is left to a person.
func lingeringWorks(subject store.Subject) finding.List {
	var findings finding.List
	for _, work := range subject.Works {
		i := slices.Index(work.Finalizers, util.ExecutionControllerFinalizer)
		if !work.Terminating || !work.Preserve || i < 0 {
			continue
		}
		// With the UID, the patch cannot hit a later Work of the same name.
		patch, _ := json.Marshal(map[string]any{"metadata": map[string]any{ // Strings always encode.
			"uid": work.UID, "finalizers": slices.Delete(slices.Clone(work.Finalizers), i, i+1),
		}})
		findings = append(findings, finding.PreservingWorkLingers.On(work).In(work.Cluster).Says(
			"{object} is being deleted. If this lasts, look at the object in {clusters}. "+
				"While it has the label %s, Karmada has yet to release it: check that the cluster is reachable. "+
				"If it is absent or lacks the label, Karmada is stuck, and this lets the Work go and deletes nothing there: "+
				"kubectl patch work %s -n %s --type=merge -p '%s'", util.ManagedByKarmadaLabel, work.Name, work.Namespace, patch))
	}
	return findings
}
