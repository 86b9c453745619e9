package engine

import (
	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"

	"github.com/karmada-prism/prism/pkg/engine/depend"
	"github.com/karmada-prism/prism/pkg/engine/interpret"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/engine/render"
	"github.com/karmada-prism/prism/pkg/engine/works"
	"github.com/karmada-prism/prism/pkg/store"
)

// followStanding plans, in full, the Works of a binding that is not what the other stages render.
// Without them a failover would take the object out of one cluster and put it in no other.
func (e *Engine) followStanding(r *store.Reader, in works.Input, forDepend depend.Input, answers interpret.Answers) []plan.Write {
	b := in.Decision.Standing()
	if b == nil || !e.Mode.Full() || !in.Subject.Listed {
		return nil
	}
	preferred := in.Subject.Template
	t := works.TemplateAt(r, preferred, b.Spec.Resource.APIVersion)
	if t == nil {
		return nil
	}
	interpreter, kind := e.interpreter(), t.GroupVersionKind()
	// The interpreter keeps the answers for one version of a template, so two would put each other out for ever.
	if t != preferred && interpreter.Customized(kind, configv1alpha1.InterpreterOperationReviseReplica) &&
		!interpreter.Native(preferred.GroupVersionKind()) {
		return nil
	}
	in.Subject.Template = t
	in.Rendering = render.Render(r, e.renderInput(t, b, nil, interpreter.Revision(kind)), b.Spec.Clusters, false, in.Rendering.Variants)
	writes, runsTemplate := works.Follow(r, in, b)
	// What makes Karmada render an edit also makes its distributor list that edit's dependencies, in a request of its own.
	if runsTemplate && b.Distributes() {
		writes = append(writes, depend.List(r, forDepend, in.Decision.AsStored(t), answers, true).Draft.Writes...)
	}
	for i := range writes {
		writes[i].Interim = in.Decision.Changing
	}
	return writes
}
