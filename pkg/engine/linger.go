package engine

import (
	"encoding/json"
	"slices"

	"github.com/karmada-io/karmada/pkg/util"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/state"
)

// reportSurplusWork warns of a deletion that Karmada may never start. It looks for such
// Works once per change of the binding, in a cache that can lack one it has just created.
func (e *evaluation) reportSurplusWork(b *state.Binding, work *state.Work, followsEdits bool) {
	if e.full() {
		return
	}
	remedy := "delete the Work, which also deletes the member's object unless the Work preserves it"
	if followsEdits {
		remedy = "edit the object to make Karmada look again"
	}
	e.findings.Add(finding.SurplusWork, "%s no longer targets %s, but %s is still there. If this lasts, Karmada has missed it: %s.", b.Key, work.Cluster, work.Key, remedy)
}

// reportLingeringWorks warns of deletions that Karmada may never finish. It takes
// its labels off a preserved object and then its finalizer off the Work, and every
// attempt fails if the object is absent, or was released by an attempt that then
// met a conflict. Only the member could tell, so the choice is left to a person.
func (e *evaluation) reportLingeringWorks() {
	for _, work := range e.works {
		i := slices.Index(work.Finalizers, util.ExecutionControllerFinalizer)
		if !work.Terminating || !work.Preserve || i < 0 {
			continue
		}
		// With the UID, the patch cannot hit a later Work of the same name.
		patch, _ := json.Marshal(map[string]any{"metadata": map[string]any{ // Strings always encode.
			"uid": work.UID, "finalizers": slices.Delete(slices.Clone(work.Finalizers), i, i+1),
		}})
		e.findings.Add(finding.PreservingWorkLingers, "%s is being deleted. If this lasts, look at the object in %s. While it has the label %s, Karmada has yet to release it: "+
			"check that the cluster is reachable. If it is absent or lacks the label, Karmada is stuck, and this lets the Work go and deletes nothing there: kubectl patch work %s -n %s --type=merge -p '%s'",
			work.Key, work.Cluster, util.ManagedByKarmadaLabel, work.Name, work.Namespace, patch)
	}
}
