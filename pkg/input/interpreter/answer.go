package interpreter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/resourceinterpreter/customized/webhook/request"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	stage "github.com/karmada-prism/prism/pkg/engine/interpret"
	"github.com/karmada-prism/prism/pkg/input/worker"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
)

const (
	// callTimeout is the longest timeoutSeconds that a webhook may have.
	callTimeout    = 30 * time.Second
	maxErrorLength = 400
)

type question struct {
	op       operation
	replicas int64
}

// first returns the operation with which the answer starts.
func (q question) first() operation {
	if q.op == opRecount {
		return opRevise
	}
	return q.op
}

// values has the fields of one operation. They are exported to travel from a worker.
type values struct {
	Replicas     int32
	Requirements *workv1alpha2.ReplicaRequirements
	Components   []workv1alpha2.Component
	Dependencies []configv1alpha1.DependentObjectReference
	Revised      map[string]any
	Healthy      bool
}

// answer has the values of its question's operation, or err.
type answer struct {
	values
	err error
	// limit is set beside err if the call reached one. It never quotes the object.
	limit error
}

func (a answer) pending() bool { return errors.Is(a.err, ErrPending) }

func kindOf(t *model.Template) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(t.APIVersion, t.Kind)
}

// ask puts the question to the first interpreter that takes it, and waits.
func (r *rules) ask(ctx context.Context, t *model.Template, q question) (a answer) {
	if q.op == opRecount {
		return r.recount(ctx, t, q.replicas)
	}
	var source string
	defer func() {
		if cause := recover(); cause != nil {
			a.err = fmt.Errorf("panic: %v", cause)
		}
		if a.err != nil {
			a = answer{err: describe(t, source, q, a.err), limit: limitIn(a.err)}
		}
	}()
	switch kind := kindOf(t); {
	case r.scripts.HookEnabled(kind, q.op):
		source = "the Lua script"
		a = r.askCustomization(ctx, t, q)
	case r.hooked(kind, q.op):
		source = "an interpreter webhook"
		a = r.askHook(ctx, t.Object(), q)
	case bundled().HookEnabled(kind, q.op):
		source = "Karmada's bundled Lua script"
		a = askScript(bundled(), t.Object(), q)
	default:
		source = "Karmada's native interpreter"
		a = askNative(t.Object(), q)
	}
	// Karmada collects dependencies in sets, so their order is otherwise random.
	slices.SortFunc(a.Dependencies, func(x, y configv1alpha1.DependentObjectReference) int {
		return cmp.Or(cmp.Compare(x.APIVersion, y.APIVersion), cmp.Compare(x.Kind, y.Kind), cmp.Compare(x.Namespace, y.Namespace),
			cmp.Compare(x.Name, y.Name), cmp.Compare(metav1.FormatLabelSelector(x.LabelSelector), metav1.FormatLabelSelector(y.LabelSelector)))
	})
	return a
}

// describe redacts the cause, because a script or a webhook can put any part of
// the object into its error.
func describe(t *model.Template, source string, q question, err error) error {
	described := fmt.Errorf("%s failed in %s: %s", source, q.op, redact.Error(t.Key, firstLine(err)))
	if fault := (*stage.Fault)(nil); errors.As(err, &fault) {
		return &stage.Fault{Script: fault.Script, Err: described}
	}
	return described
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	if len(line) > maxErrorLength {
		return strings.ToValidUTF8(line[:maxErrorLength], "") + "..."
	}
	return line
}

// limitIn returns the limit that a failed call reached, or nil.
func limitIn(err error) error {
	for _, limit := range []error{worker.ErrTime, worker.ErrMemory, worker.ErrCrashed, errAnswerSize} {
		if errors.Is(err, limit) {
			return limit
		}
	}
	// Karmada passes on only the text of its own timeouts.
	if strings.Contains(err.Error(), context.DeadlineExceeded.Error()) {
		return context.DeadlineExceeded
	}
	return nil
}

type scripts interface {
	GetReplicas(*unstructured.Unstructured) (int32, *workv1alpha2.ReplicaRequirements, bool, error)
	GetComponents(*unstructured.Unstructured) ([]workv1alpha2.Component, bool, error)
	GetDependencies(*unstructured.Unstructured) ([]configv1alpha1.DependentObjectReference, bool, error)
	ReviseReplica(*unstructured.Unstructured, int64) (*unstructured.Unstructured, bool, error)
	InterpretHealth(*unstructured.Unstructured) (bool, bool, error)
}

func askScript(s scripts, object *unstructured.Unstructured, q question) (a answer) {
	switch q.op {
	case opReplicas:
		a.Replicas, a.Requirements, _, a.err = s.GetReplicas(object)
	case opComponents:
		a.Components, _, a.err = s.GetComponents(object)
	case opDependencies:
		a.Dependencies, _, a.err = s.GetDependencies(object)
	case opHealth:
		a.Healthy, _, a.err = s.InterpretHealth(object)
	default:
		changed, _, err := s.ReviseReplica(object, q.replicas)
		return revision(changed, err)
	}
	return a
}

func (r *rules) askHook(ctx context.Context, object *unstructured.Unstructured, q question) (a answer) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	call := &request.Attributes{Operation: q.op, Object: object, ReplicasSet: int32(q.replicas)} //nolint:gosec // Scheduled replicas are int32.
	switch q.op {
	case opReplicas:
		a.Replicas, a.Requirements, _, a.err = r.hooks.GetReplicas(ctx, call)
	case opComponents:
		a.Components, _, a.err = r.hooks.GetComponents(ctx, call)
	case opDependencies:
		a.Dependencies, _, a.err = r.hooks.GetDependencies(ctx, call)
	case opHealth:
		a.Healthy, _, a.err = r.hooks.InterpretHealth(ctx, call)
	default:
		changed, _, err := r.hooks.Patch(ctx, call)
		return revision(changed, err)
	}
	return a
}

func askNative(object *unstructured.Unstructured, q question) (a answer) {
	switch q.op {
	case opReplicas:
		a.Replicas, a.Requirements, a.err = builtIn().GetReplicas(object)
	case opComponents:
		a.err = errors.New("it does not interpret components")
	case opDependencies:
		a.Dependencies, a.err = builtIn().GetDependencies(object)
	case opHealth:
		a.Healthy, a.err = builtIn().InterpretHealth(object)
	default:
		return revision(builtIn().ReviseReplica(object, q.replicas))
	}
	return a
}

func revision(changed *unstructured.Unstructured, err error) answer {
	if err != nil {
		return answer{err: err}
	}
	return answer{values: values{Revised: changed.Object}}
}
