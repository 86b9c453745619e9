// Package archive keeps the history on the control plane, in a ring of ConfigMaps, and reads it back.
package archive

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
)

// Batch is what is added to the archive at one time. Adding it twice changes nothing.
type Batch struct {
	Parts     []Part
	Baselines []*Baseline
	Authors   []Author
}

// Part is some of an entry's effects in one namespace, which is empty for cluster-scoped objects.
// The parts of one name and namespace are read as one PropagationChange.
type Part struct {
	Namespace, Name string
	prism.PropagationChangeStatus
}

// Baseline is where an object was last known to stand. It outlasts the entries, and tells the next Prism what has
// changed in between. It is immutable, and the newest of an object counts.
type Baseline struct {
	Key        model.Key
	APIVersion string
	At         time.Time
	// Standing is nil once the object is gone.
	Standing *prism.Standing
	// Revision is a digest of the UIDs and generations of its Works.
	Revision    uint64
	Transitions []Transition
}

// Transition is when a condition of a view came to have its status, in Unix seconds.
type Transition struct {
	Type   string
	Status metav1.ConditionStatus
	At     int64
}

// Author is the user whom one replica's webhook saw make an edit. It is stored so that the leader can read it.
type Author struct {
	// Edit is a digest of the change.
	Edit string
	User string
	At   time.Time
}
