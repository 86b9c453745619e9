package apiserver

import (
	"strings"

	"github.com/karmada-io/karmada/pkg/util"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/karmada-prism/prism/pkg/text/jsondiff"
)

// keepServerFields returns wanted with what no client can change of live.
func keepServerFields(wanted, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	delete(wanted.Object, "status")
	if status, has := live.Object["status"]; has {
		wanted.Object["status"] = status
	}
	wanted.SetUID(live.GetUID())
	wanted.SetResourceVersion(live.GetResourceVersion())
	wanted.SetGeneration(live.GetGeneration())
	wanted.SetCreationTimestamp(live.GetCreationTimestamp())
	wanted.SetDeletionTimestamp(live.GetDeletionTimestamp())
	// Karmada's webhook refuses a policy that has lost its ID, so every tool that replaces one keeps it.
	if label := policyKinds[live.GetKind()].idLabel; label != "" && isPolicy(KeyOf(live)) && wanted.GetLabels()[label] == "" {
		util.MergeLabel(wanted, label, live.GetLabels()[label])
	}
	return wanted, nil
}

// KeptFields returns the fields in the spec of a stored policy that applying wanted has kept, although
// it leaves them out. Of another kind the defaults are not known, so they cannot be told from those.
func KeptFields(wanted, stored []byte) (fields []string) {
	object, err := Parse(wanted)
	if err != nil || !isPolicy(KeyOf(object)) {
		return nil
	}
	_, fresh := LatestTaker(wanted, nil)
	if fresh == nil {
		return nil
	}
	for _, difference := range jsondiff.Diff(fresh, stored) {
		if strings.HasPrefix(difference.Path, "/spec/") {
			fields = append(fields, strings.ReplaceAll(difference.Path[1:], "/", "."))
		}
	}
	return fields
}

// KeptNote introduces the result of KeptFields.
const KeptNote = "Kept, although the new text leaves them out, as this way of applying removes only what it has set itself"
