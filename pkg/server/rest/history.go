package rest

import (
	"time"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/history/archive"
)

// Historian is the part of a backend that knows of the history.
type Historian interface {
	// Coverage is archive.Archive's, with any gaps of the backend's own.
	Coverage(scope archive.Scope) (since time.Time, gaps []prism.Gap)
}

// SetChange serves an entry of the history. Nil removes it.
func (r *Group) SetChange(namespace, name string, entry *prism.PropagationChange) {}
