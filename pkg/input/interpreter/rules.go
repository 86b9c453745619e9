// Package interpreter asks Karmada's resource interpreters about templates, in
// Karmada's order: Lua customizations, webhooks, the bundled third-party
// scripts, and then the native code.
package interpreter

import (
	"cmp"
	"encoding/json"
	"hash/fnv"
	"slices"
	"sync"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	"github.com/karmada-io/karmada/pkg/resourceinterpreter/customized/declarative"
	"github.com/karmada-io/karmada/pkg/resourceinterpreter/customized/webhook"
	"github.com/karmada-io/karmada/pkg/resourceinterpreter/default/native"
	"github.com/karmada-io/karmada/pkg/resourceinterpreter/default/thirdparty"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

type operation = configv1alpha1.InterpreterOperation

const (
	opReplicas     = configv1alpha1.InterpreterOperationInterpretReplica
	opComponents   = configv1alpha1.InterpreterOperationInterpretComponent
	opDependencies = configv1alpha1.InterpreterOperationInterpretDependency
	opRevise       = configv1alpha1.InterpreterOperationReviseReplica
	opHealth       = configv1alpha1.InterpreterOperationInterpretHealth
	// opRecount is Prism's own: opRevise, and then opReplicas of the result.
	opRecount operation = "Recount"
)

var (
	bundled = sync.OnceValue(thirdparty.NewConfigurableInterpreter)
	builtIn = sync.OnceValue(native.NewDefaultInterpreter)
)

// rules is one immutable state of the users' interpreter configuration.
type rules struct {
	// scripts only says which operations have a script. Workers run the customizations.
	scripts        *declarative.ConfigurableInterpreter
	customizations map[schema.GroupVersionKind][]*customization
	scriptDigests  map[schema.GroupVersionKind]uint64
	// hooks is nil when there are no webhooks.
	hooks      *webhook.CustomizedInterpreter
	hookDigest uint64
}

func (r rules) withScripts(customizations []*customization) *rules {
	r.scripts = declarative.NewConfigurableInterpreter(nil)
	customizations = slices.SortedFunc(slices.Values(customizations), func(a, b *customization) int {
		return cmp.Compare(a.Name, b.Name)
	})
	r.scripts.LoadConfig(customizations)
	r.scriptDigests = map[schema.GroupVersionKind]uint64{}
	r.customizations = map[schema.GroupVersionKind][]*customization{}
	for _, c := range customizations {
		kind := schema.FromAPIVersionAndKind(c.Spec.Target.APIVersion, c.Spec.Target.Kind)
		r.scriptDigests[kind] += digest(c.Name, c.Spec)
		// Every call carries these, so they lose the metadata that repeats the scripts.
		bare := &customization{Spec: c.Spec}
		bare.Name = c.Name
		r.customizations[kind] = append(r.customizations[kind], bare)
	}
	return &r
}

func digest[T any](name string, content T) uint64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(name))
	_ = json.NewEncoder(h).Encode(content) // An API type always encodes.
	return h.Sum64()
}

func (r *rules) hooked(kind schema.GroupVersionKind, op operation) bool {
	return r.hooks != nil && r.hooks.HookEnabled(kind, op)
}

// custom reports whether a user's script or webhook answers the operation.
func (r *rules) custom(kind schema.GroupVersionKind, op operation) bool {
	return r.scripts.HookEnabled(kind, op) || r.hooked(kind, op)
}

func (r *rules) enabled(kind schema.GroupVersionKind, op operation) bool {
	return builtIn().HookEnabled(kind, op) || bundled().HookEnabled(kind, op) || r.custom(kind, op)
}

func (r *rules) revision(kind schema.GroupVersionKind) uint64 {
	for _, op := range []operation{opReplicas, opComponents, opDependencies, opRevise} {
		if r.hooked(kind, op) {
			return r.scriptDigests[kind] + r.hookDigest
		}
	}
	return r.scriptDigests[kind]
}
