package apiserver

import (
	"strings"

	"github.com/karmada-io/karmada/pkg/util"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/jsondiff"
)

// keepServerFields returns wanted with what no client can change of stored.
func keepServerFields(wanted, stored *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	delete(wanted.Object, "status")
	if status, has := stored.Object["status"]; has {
		wanted.Object["status"] = status
	}
	wanted.SetUID(stored.GetUID())
	wanted.SetResourceVersion(stored.GetResourceVersion())
	wanted.SetGeneration(stored.GetGeneration())
	wanted.SetCreationTimestamp(stored.GetCreationTimestamp())
	wanted.SetDeletionTimestamp(stored.GetDeletionTimestamp())
	// Karmada's webhook refuses a policy that has lost its ID, so every tool that replaces one keeps it.
	label := policyKinds[stored.GetKind()].idLabel
	if label != "" && isPolicy(model.KeyOfObject(stored)) && wanted.GetLabels()[label] == "" {
		util.MergeLabel(wanted, label, stored.GetLabels()[label])
	}
	return wanted, nil
}

// KeptFields returns the fields in the spec of a stored policy that applying wanted has kept, although
// it leaves them out. Of another kind the defaults are not known, so they cannot be told from those.
func KeptFields(wanted, stored []byte) (fields []string) {
	object, err := Parse(wanted)
	if err != nil || !isPolicy(model.KeyOfObject(object)) {
		return nil
	}
	_, fresh := LatestTaker(wanted, nil)
	if fresh == nil {
		return nil
	}
	for _, difference := range jsondiff.Diff(fresh, stored) {
		if strings.HasPrefix(difference.Path, "/spec/") && difference.Before+difference.After != "{}" {
			fields = append(fields, strings.ReplaceAll(difference.Path[1:], "/", "."))
		}
	}
	return fields
}

// KeptNote introduces the result of KeptFields.
const KeptNote = "Kept, although the new text leaves them out, as this way of applying removes only what it has set itself"
