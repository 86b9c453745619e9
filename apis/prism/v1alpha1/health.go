package v1alpha1

import (
	"crypto/sha256"
	"encoding/hex"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
)

// Health says whether an object runs, going by what members report.
type Health string

// Values of Health, the worst first. More may be added.
const (
	// HealthUnhealthy means that a member refused the object, or reports on this
	// generation and is judged unhealthy.
	HealthUnhealthy Health = "Unhealthy"
	// HealthUnknown means that nothing current can be known, as of a cluster that is not ready.
	HealthUnknown Health = "Unknown"
	// HealthProgressing means that a member has not reported on this manifest, or is rolling it out.
	HealthProgressing Health = "Progressing"
	// HealthUnchecked means applied, and of a kind whose status no interpreter judges.
	HealthUnchecked Health = "Unchecked"
	// HealthHealthy means applied, and judged healthy, or a Job that is complete, or of a kind with no status.
	HealthHealthy Health = "Healthy"
)

// Rank orders healths: the worse, the higher. No health at all is 0, and a value
// that this version does not know ranks with Unknown.
func (h Health) Rank() int {
	switch h {
	case "":
		return 0
	case HealthHealthy:
		return 1
	case HealthUnchecked:
		return 2
	case HealthProgressing:
		return 3
	case HealthUnhealthy:
		return 5
	}
	return 4
}

// ObservedVersion is the version of a template that a view describes.
type ObservedVersion struct {
	// UID tells the template from an earlier one of the same name.
	// +optional
	UID types.UID `json:"uid,omitempty"`
	// Generation is absent for kinds that have none, such as ConfigMap.
	// +optional
	Generation int64 `json:"generation,omitempty"`
	// ResourceVersion is the newest that Prism has seen. It also covers what moves no
	// generation, such as a label.
	// +optional
	ResourceVersion string `json:"resourceVersion,omitempty"`
	// LabelsDigest stands in for resourceVersion while the object is Unmatched and in no
	// cluster. Only its labels can change that, so its other edits send no event.
	// +optional
	LabelsDigest string `json:"labelsDigest,omitempty"`
}

// DigestLabels returns the value of LabelsDigest for an object's labels.
func DigestLabels(objectLabels map[string]string) string {
	sum := sha256.Sum256([]byte(labels.Set(objectLabels).String()))
	return hex.EncodeToString(sum[:8])
}

// Covers reports whether the view describes that very object, as it was read or later.
func (v *ObservedVersion) Covers(object metav1.Object) bool {
	if v == nil || v.UID != object.GetUID() {
		return false
	}
	if v.LabelsDigest != "" {
		return v.LabelsDigest == DigestLabels(object.GetLabels())
	}
	order, err := resourceversion.CompareResourceVersion(v.ResourceVersion, object.GetResourceVersion())
	return err == nil && order >= 0
}
