package interpret

import (
	"slices"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-prism/prism/pkg/karmada"
)

// OnVersion returns the interpreter without the bundled scripts that a version lacks.
func OnVersion(i Interpreter, version karmada.Version) Interpreter {
	if missing := version.Behavior().MissingScripts; len(missing) > 0 {
		return withoutScripts{i, missing}
	}
	return i
}

type withoutScripts struct {
	Interpreter
	kinds []schema.GroupKind
}

func (i withoutScripts) HookEnabled(kind schema.GroupVersionKind, operation configv1alpha1.InterpreterOperation) bool {
	if slices.Contains(i.kinds, kind.GroupKind()) {
		return i.Customized(kind, operation)
	}
	return i.Interpreter.HookEnabled(kind, operation)
}
