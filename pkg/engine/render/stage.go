package render

import (
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Input is what the stage takes.
type Input struct {
	Version  karmada.Version
	Gates    karmada.Gates
	Template *model.Template
	// Claim is a policy whose claim is due on the template, or nil.
	Claim *model.Policy
	// Binding is nil if there is nothing to render.
	Binding *model.Binding
	// Revise sets the replicas of a workload. It is nil if there is no hook.
	Revise func(replicas int64) (map[string]any, error)
	// Revision is that of the interpreter behind Revise.
	Revision uint64
	// Wildcards lets overrides apply through wildcard selectors.
	Wildcards bool
	// Substitute, if set, returns the override that applies in the place of one.
	Substitute func(*model.Policy) *model.Policy
}

// Target is a cluster with what it gets.
type Target struct {
	workv1alpha2.TargetCluster
	Variant *Variant
}

// Rendering is what each cluster gets.
type Rendering struct {
	// Shown are the clusters that the object is going to, its parents' included.
	Shown []Target
	// Predicted is set if the binding has other clusters so far. Scheduled are those.
	Predicted bool
	Scheduled []Target
	// Variants are all that are in use, for the next rendering to use again.
	Variants []*Variant
}

// Render renders the template for a schedule, and if that is predicted, for the binding's own as well.
func Render(r *store.Reader, in Input, schedule model.Shares, predicted bool, previous []*Variant) Rendering {
	if in.Binding == nil {
		return Rendering{}
	}
	x := renderer{Input: in, reader: r, previous: previous}
	rendering := Rendering{Shown: x.all(schedule), Predicted: predicted}
	if predicted {
		rendering.Scheduled = x.all(in.Binding.Spec.Clusters)
	}
	rendering.Variants = x.variants
	return rendering
}

// One renders the template for one target of a schedule.
func One(
	r *store.Reader, in Input, schedule model.Shares, target workv1alpha2.TargetCluster, previous []*Variant,
) *Variant {
	x := renderer{Input: in, reader: r, previous: previous, targets: in.Binding.Targets(schedule)}
	return x.variant(target)
}

func (x *renderer) all(schedule model.Shares) []Target {
	x.targets = x.Binding.Targets(schedule)
	rendered := make([]Target, len(x.targets))
	for i, target := range x.targets {
		rendered[i] = Target{target, x.variant(target)}
	}
	return rendered
}
