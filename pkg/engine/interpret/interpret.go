// Package interpret is the stage that asks Karmada's resource interpreter what
// the later stages need to know about a template.
package interpret

import (
	"context"
	"slices"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Interpreter is Karmada's resource interpreter. Its methods are safe for
// concurrent use, and never panic or block for long. One that has no answer yet
// returns an error, and later has store.InterpretationTopic of that template
// invalidated. When the rules for a kind change, store.InterpreterTopic of the
// kind is invalidated.
type Interpreter interface {
	// Revision changes whenever the answers for the kind may have changed.
	Revision(kind schema.GroupVersionKind) uint64
	// Native reports whether only Karmada's own code answers for the kind. That ignores Karmada's labels and annotations.
	Native(kind schema.GroupVersionKind) bool
	HookEnabled(kind schema.GroupVersionKind, operation configv1alpha1.InterpreterOperation) bool
	// Customized reports whether a user's script or webhook answers the operation.
	Customized(kind schema.GroupVersionKind, operation configv1alpha1.InterpreterOperation) bool
	Replicas(t *model.Template) (int32, *workv1alpha2.ReplicaRequirements, error)
	Components(t *model.Template) ([]workv1alpha2.Component, error)
	Dependencies(t *model.Template) ([]configv1alpha1.DependentObjectReference, error)
	// ReviseReplica returns a copy that the caller may change.
	ReviseReplica(t *model.Template, replicas int64) (map[string]any, error)
	// Recount fails unless the result of ReviseReplica has those replicas.
	Recount(t *model.Template, replicas int64) error
	// Healthy judges a member's object. It waits for the answer, so no stage asks it.
	Healthy(ctx context.Context, object *model.Template) (bool, error)
}

// Input is what the stage takes.
type Input struct {
	Interpreter Interpreter
	Version     karmada.Version
	Gates       karmada.Gates
	Subject     store.Subject
	// Policy is the one that holds the object or is next to, or nil.
	Policy *model.Policy
}

// Size is what the interpreter says of a workload's replicas.
type Size struct {
	Replicas     int32
	Requirements *workv1alpha2.ReplicaRequirements
	Components   []workv1alpha2.Component
}

// Answers are the interpreter's, for the questions that had to be asked.
type Answers struct {
	// Revision is that of the rules for the template's kind.
	Revision uint64
	// Size is nil if no policy needs it, and with SizeErr.
	Size    *Size
	SizeErr error
	// Dependencies count only if HasDependencies is set. For a kind without that
	// hook, Karmada leaves the recorded ones alone: the hook may only be late.
	Dependencies    []configv1alpha1.DependentObjectReference
	HasDependencies bool
	DependenciesErr error

	basis basis
}

// basis is what the answers depend on, besides the rules.
type basis struct {
	content            [16]byte
	version            karmada.Version
	components, quotas bool
}

// Ask returns the answers. It takes over previous ones that still hold.
func Ask(r *store.Reader, in Input, previous Answers) Answers {
	t := in.Subject.Template
	if t == nil || !in.Subject.Listed {
		return Answers{}
	}
	r.Note(store.InterpreterTopic(t.GroupKind()))
	r.Note(store.InterpretationTopic(t.Key))
	a := Answers{Revision: in.Interpreter.Revision(t.GroupVersionKind()), basis: basis{
		t.Content, in.Version, in.Gates.Enabled(karmada.MultiplePodTemplatesScheduling), in.Gates.Enabled(karmada.ResourceQuotaEstimate),
	}}
	if in.Interpreter.Native(t.GroupVersionKind()) {
		a.basis.content = t.UserContent // A claim then leaves the answers standing.
	}
	if previous.basis == a.basis && previous.Revision == a.Revision {
		a.Size, a.Dependencies, a.HasDependencies = previous.Size, previous.Dependencies, previous.HasDependencies
	}
	if a.Size == nil && in.Policy != nil {
		a.Size, a.SizeErr = in.size()
	}
	if !a.HasDependencies && in.needsDependencies() {
		a.Dependencies, a.DependenciesErr = in.Interpreter.Dependencies(t)
		a.HasDependencies = a.DependenciesErr == nil
	}
	return a
}

func (in Input) hasHook(operation configv1alpha1.InterpreterOperation) bool {
	return in.Interpreter.HookEnabled(in.Subject.Template.GroupVersionKind(), operation)
}

func (in Input) needsDependencies() bool {
	wanted := in.Policy != nil && in.Policy.Propagation.PropagateDeps && in.Subject.Key.Namespace != "" ||
		slices.ContainsFunc(in.Subject.Bindings, (*model.Binding).Distributes)
	return wanted && in.Gates.Enabled(karmada.PropagateDeps) &&
		in.hasHook(configv1alpha1.InterpreterOperationInterpretDependency)
}

func (in Input) size() (*Size, error) {
	t := in.Subject.Template
	var size Size
	var err error
	switch {
	case in.Gates.Enabled(karmada.MultiplePodTemplatesScheduling) &&
		in.hasHook(configv1alpha1.InterpreterOperationInterpretComponent):
		size.Components, err = in.Interpreter.Components(t)
	case in.hasHook(configv1alpha1.InterpreterOperationInterpretReplica):
		size.Replicas, size.Requirements, err = in.Interpreter.Replicas(t)
	}
	if err != nil {
		return nil, err
	}
	if size.Requirements != nil && size.Requirements.Namespace == "" && in.Gates.Enabled(karmada.ResourceQuotaEstimate) {
		size.Requirements = size.Requirements.DeepCopy()
		size.Requirements.Namespace = t.Namespace
	}
	return &size, nil
}

// Reviser returns the function that sets a template's replicas, nil if its kind has none.
func Reviser(i Interpreter, t *model.Template) func(replicas int64) (map[string]any, error) {
	if !i.HookEnabled(t.GroupVersionKind(), configv1alpha1.InterpreterOperationReviseReplica) {
		return nil
	}
	return func(replicas int64) (map[string]any, error) { return i.ReviseReplica(t, replicas) }
}
