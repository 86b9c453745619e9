package interpreter

import (
	"context"
	"slices"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-prism/prism/pkg/model"
)

// interpreter implements engine.Interpreter. Its uses differ only in how they
// wait for users' scripts and webhooks.
type interpreter struct {
	rules func() *rules
	// custom may return an answer that it shares with other callers.
	custom func(*rules, *model.Template, question) answer
}

func (i interpreter) answer(t *model.Template, q question) answer {
	r := i.rules()
	if !r.custom(kindOf(t), q.first()) {
		// A bundled script that ran out of time is worth retrying, like a user's.
		a := r.ask(context.Background(), t, q)
		if a.limit == nil {
			return a
		}
	}
	a := i.custom(r, t, q)
	if a.Revised != nil {
		a.Revised = runtime.DeepCopyJSON(a.Revised)
	}
	return a
}

// Revision implements engine.Interpreter.
func (i interpreter) Revision(kind schema.GroupVersionKind) uint64 { return i.rules().revision(kind) }

// Native implements engine.Interpreter.
func (i interpreter) Native(kind schema.GroupVersionKind) bool {
	r := i.rules()
	return !slices.ContainsFunc([]operation{opReplicas, opComponents, opDependencies}, func(op operation) bool {
		return r.custom(kind, op) || bundled().HookEnabled(kind, op)
	})
}

// HookEnabled implements engine.Interpreter.
func (i interpreter) HookEnabled(kind schema.GroupVersionKind, op operation) bool {
	return i.rules().enabled(kind, op)
}

// Customized implements engine.Interpreter.
func (i interpreter) Customized(kind schema.GroupVersionKind, op operation) bool {
	return i.rules().custom(kind, op)
}

// Replicas implements engine.Interpreter.
func (i interpreter) Replicas(t *model.Template) (int32, *workv1alpha2.ReplicaRequirements, error) {
	a := i.answer(t, question{op: opReplicas})
	return a.Replicas, a.Requirements.DeepCopy(), a.err
}

// Components implements engine.Interpreter.
func (i interpreter) Components(t *model.Template) ([]workv1alpha2.Component, error) {
	a := i.answer(t, question{op: opComponents})
	return append([]workv1alpha2.Component(nil), a.Components...), a.err
}

// Dependencies implements engine.Interpreter.
func (i interpreter) Dependencies(t *model.Template) ([]configv1alpha1.DependentObjectReference, error) {
	a := i.answer(t, question{op: opDependencies})
	return append([]configv1alpha1.DependentObjectReference(nil), a.Dependencies...), a.err
}

// ReviseReplica implements engine.Interpreter.
func (i interpreter) ReviseReplica(t *model.Template, replicas int64) (map[string]any, error) {
	a := i.answer(t, question{op: opRevise, replicas: replicas})
	return a.Revised, a.err
}

// Recount implements engine.Interpreter.
func (i interpreter) Recount(t *model.Template, replicas int64) error {
	return i.answer(t, question{op: opRecount, replicas: replicas}).err
}

// Healthy implements engine.Interpreter. Answers are remembered without regard to the status, so this one is not.
func (i interpreter) Healthy(ctx context.Context, t *model.Template) (bool, error) {
	a := i.rules().ask(ctx, t, question{op: opHealth})
	return a.Healthy, a.err
}
