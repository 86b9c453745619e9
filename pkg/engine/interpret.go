package engine

import (
	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	"github.com/karmada-io/karmada/pkg/features"
	"k8s.io/apimachinery/pkg/runtime/schema"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/render"
	"github.com/karmada-prism/prism/pkg/state"
)

// memo carries the costly parts of a result to the next evaluation, which uses
// them only if their inputs are unchanged.
type memo struct {
	content      [16]byte
	revision     uint64
	size         *bind.Size
	dependencies *[]configv1alpha1.DependentObjectReference
	variants     []*render.Variant
}

func kindOf(t *state.Template) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(t.APIVersion, t.Kind)
}

func (e *evaluation) recall(previous *Result) {
	e.r.Note(state.InterpreterTopic(e.Key.GroupKind()))
	e.r.Note(state.InterpretationTopic(e.Key))
	e.memo = memo{content: e.Template.Content, revision: e.Interpreter.Revision(kindOf(e.Template))}
	if previous != nil && previous.memo.content == e.memo.content && previous.memo.revision == e.memo.revision {
		e.memo = previous.memo
	}
}

func (e *evaluation) hook(operation configv1alpha1.InterpreterOperation) bool {
	return e.Interpreter.HookEnabled(kindOf(e.Template), operation)
}

func (e *evaluation) interpreterFailed(question string, err error) {
	e.reach(prism.StateUnknown)
	e.findings.Add(finding.InterpreterFailed, "The resource interpreter has not told the %s of %s: %v. If this lasts, check the customization or webhook for %s.",
		question, e.Key, err, e.Key.Kind)
}

func (e *evaluation) size() (size bind.Size, known bool) {
	if e.memo.size != nil {
		return *e.memo.size, true
	}
	var err error
	switch {
	case features.FeatureGate.Enabled(features.MultiplePodTemplatesScheduling) && e.hook(configv1alpha1.InterpreterOperationInterpretComponent):
		size.Components, err = e.Interpreter.Components(e.Template)
	case e.hook(configv1alpha1.InterpreterOperationInterpretReplica):
		size.Replicas, size.Requirements, err = e.Interpreter.Replicas(e.Template)
	}
	if err != nil {
		e.interpreterFailed("replicas", err)
		return size, false
	}
	if size.Requirements != nil && size.Requirements.Namespace == "" && features.FeatureGate.Enabled(features.ResourceQuotaEstimate) {
		size.Requirements = size.Requirements.DeepCopy()
		size.Requirements.Namespace = e.Key.Namespace
	}
	e.memo.size = &size
	return size, true
}

// dependencies is not known for a kind without a hook. Like Karmada, Prism then
// leaves the recorded ones alone: the hook may only be late.
func (e *evaluation) dependencies() (dependencies []configv1alpha1.DependentObjectReference, known bool) {
	if e.memo.dependencies != nil {
		return *e.memo.dependencies, true
	}
	if !e.hook(configv1alpha1.InterpreterOperationInterpretDependency) {
		return nil, false
	}
	dependencies, err := e.Interpreter.Dependencies(e.Template)
	if err != nil {
		e.interpreterFailed("dependencies", err)
		return nil, false
	}
	e.memo.dependencies = &dependencies
	return dependencies, true
}

func (e *Engine) renderer(r *state.Reader, result *Result) *render.Renderer {
	t := result.Template
	renderer := &render.Renderer{
		Reader: r, Template: t, Claim: result.claim, Binding: result.Desired, Targets: result.targets,
		Revision: result.memo.revision, Wildcards: e.Mode == prism.ModeFull,
	}
	if result.Desired.Spec.IsWorkload() && e.Interpreter.HookEnabled(kindOf(t), configv1alpha1.InterpreterOperationReviseReplica) {
		renderer.Revise = func(replicas int64) (map[string]any, error) { return e.Interpreter.ReviseReplica(t, replicas) }
	}
	return renderer
}
