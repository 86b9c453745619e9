// Package engine is the pure function at Prism's heart: from the control
// plane's state to what happens to one object, why, and which writes are due.
// It has no client, clock or lock.
package engine

import (
	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"k8s.io/apimachinery/pkg/runtime/schema"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/state"
)

// Engine evaluates objects. Feature gates are read from Karmada's process-wide
// features.FeatureGate, because its libraries read them there.
type Engine struct {
	// Scope mirrors the controller manager's skip flags.
	Scope match.Scope
	// Mode decides whether wildcard overrides apply.
	Mode        prism.Mode
	Interpreter Interpreter
}

// Interpreter is Karmada's resource interpreter. Its methods are safe for
// concurrent use, and never panic or block for long. One that has no answer yet
// returns an error, and later has state.InterpretationTopic of that template
// invalidated. When the rules for a kind change, state.InterpreterTopic of the
// kind is invalidated.
type Interpreter interface {
	// Revision changes whenever the answers for the kind may have changed.
	Revision(kind schema.GroupVersionKind) uint64
	HookEnabled(kind schema.GroupVersionKind, operation configv1alpha1.InterpreterOperation) bool
	Replicas(t *state.Template) (int32, *workv1alpha2.ReplicaRequirements, error)
	Components(t *state.Template) ([]workv1alpha2.Component, error)
	Dependencies(t *state.Template) ([]configv1alpha1.DependentObjectReference, error)
	// ReviseReplica returns a copy that the caller may change.
	ReviseReplica(t *state.Template, replicas int64) (map[string]any, error)
}
