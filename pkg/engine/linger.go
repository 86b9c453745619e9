package engine

import (
	"encoding/json"
	"slices"

	"github.com/karmada-io/karmada/pkg/util"

	"github.com/karmada-prism/prism/pkg/engine/finding"
)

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
		e.findings.Add(finding.PreservingWorkLingers, "%s is being deleted, which Karmada cannot finish if the object in %s is absent or no longer has the label %s. "+
			"If this lasts, let the Work go, which deletes nothing in the cluster: kubectl patch work %s -n %s --type=merge -p '%s'",
			work.Key, work.Cluster, util.ManagedByKarmadaLabel, work.Name, work.Namespace, patch)
	}
}
