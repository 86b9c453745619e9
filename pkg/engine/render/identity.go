package render

import (
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util/names"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

// unstamped stands in a variant for what differs between its Works, so that
// clusters with equal overrides share one rendering.
const unstamped = "unstamped"

// Identity is what sets one Work of a variant apart.
type Identity struct{ Cluster, BindingID, WorkID string }

// Manifest returns the manifest of one Work, none if rendering failed.
func (v *Variant) Manifest(id Identity) model.Manifest {
	if v.Err != nil {
		return model.Manifest{}
	}
	return v.manifest.
		Stamped(workv1alpha2.WorkNamespaceAnnotation, names.GenerateExecutionSpaceName(id.Cluster)).
		Stamped(karmada.BindingIDLabel(v.inputs.binding.Namespace), id.BindingID).
		Stamped(workv1alpha2.WorkPermanentIDLabel, id.WorkID)
}

// Unstamped returns the manifest with a stand-in for the IDs of a Work.
func (v *Variant) Unstamped() model.Manifest { return v.manifest }
