// Package works is the stage that holds each cluster's manifest against its Work,
// and plans the writes of Karmada's binding controller.
package works

import (
	"cmp"
	"errors"
	"slices"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util/names"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/guard"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/engine/render"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/store"
)

// Input is what the stage takes.
type Input struct {
	Gates     karmada.Gates
	Mode      plan.Mode
	Subject   store.Subject
	Choice    *match.Choice
	Decision  *bind.Decision
	Rendering render.Rendering
	Preserved guard.Preserved
	// standing is set by Follow.
	standing bool
}

// Comparison is how an object's Works stand against what they should be.
type Comparison struct {
	// Copies are sorted by cluster.
	Copies []Copy
	Writes []plan.Write
	// Surplus are the Works in clusters that their binding has left.
	Surplus []*model.Work
	// MissedEdit is set if a Work shows that the template was edited while the store
	// did not watch, on a binding that only an edit moves.
	MissedEdit bool
	Findings   finding.List
}

// Copy is an object's presence in one cluster.
type Copy struct {
	Cluster string
	// State is Rendered for a Work that is as it should be, whatever the member says.
	State prism.WorkState
	Err   string
	// Work is the real one, or nil.
	Work *model.Work
	// Replicas is the cluster's share, and Variant its rendering. That is nil if
	// the cluster is not among the object's targets, or Prism cannot render it.
	Replicas int32
	Variant  *render.Variant
	// Paths are those at which the Work differs from the variant. They can name a
	// Secret's keys, so views and messages take ShownPaths.
	Paths, ShownPaths []string
}

// Compare returns the object's copies, and the writes that bring its Works in line.
func Compare(r *store.Reader, in Input) Comparison {
	b := in.Decision.ToRender()
	if b == nil {
		return Comparison{Copies: sorted(withUnbound(in.Subject, unrendered(in.Subject)))}
	}
	x := comparer{Input: in, reader: r, binding: b, diffs: map[[2]model.Manifest][]string{}}
	var c Comparison
	if in.Decision.Current != nil {
		c.Surplus, c.Writes = removeSurplus(in.Mode, in.Subject, in.Decision.Current, in.Preserved)
	}

	// A prediction is only shown. What is written follows the real schedule.
	shown := x.copies(in.Rendering.Shown)
	scheduled := shown
	if in.Rendering.Predicted {
		scheduled = x.copies(in.Rendering.Scheduled)
	}
	if !x.writable() {
		scheduled = nil
	}
	prompted := in.Decision.Frozen && (len(c.Surplus) > 0 || slices.ContainsFunc(scheduled, x.promptsKarmada))
	for _, due := range scheduled {
		c.Writes = append(c.Writes, x.writes(due, prompted, c.Writes)...)
		c.MissedEdit = c.MissedEdit || x.showsMissedEdit(due)
	}

	for i := range shown {
		shown[i].State = x.shownState(shown[i], scheduled)
	}
	c.Findings = x.findings(shown)
	c.Copies = sorted(withUnbound(in.Subject, append(shown, x.untargeted()...)))
	return c
}

// Rendered reports whether there are Works, and each has the current template.
func (c *Comparison) Rendered() bool {
	outdated := func(c Copy) bool { return c.Work == nil || len(c.Paths) > 0 }
	return len(c.Copies) > 0 && !slices.ContainsFunc(c.Copies, outdated)
}

// Unknown reports whether the interpreter kept a manifest from being rendered.
func (c *Comparison) Unknown() bool {
	return slices.ContainsFunc(c.Copies, func(c Copy) bool { return c.Variant != nil && c.State == prism.WorkUnknown })
}

func sorted(copies []Copy) []Copy {
	slices.SortStableFunc(copies, func(a, b Copy) int { return cmp.Compare(a.Cluster, b.Cluster) })
	return copies
}

// comparer holds the inputs of one comparison.
type comparer struct {
	Input
	reader  *store.Reader
	binding *model.Binding
	// diffs remembers differences, as most clusters differ in the same way.
	diffs map[[2]model.Manifest][]string
}

// writable reports whether Works may be written now. They wait for a change of
// the binding, and for the end of a direct purge.
func (x comparer) writable() bool {
	current := x.Decision.Current
	if current == nil || x.Decision.Changing {
		return false
	}
	return !slices.ContainsFunc(current.Spec.GracefulEvictionTasks, func(task workv1alpha2.GracefulEvictionTask) bool {
		inCluster := func(work *model.Work) bool { return work.Cluster == task.FromCluster }
		return karmada.PurgesDirectly(task) && slices.ContainsFunc(x.Subject.WorksOf(current), inCluster)
	})
}

func (x comparer) copies(targets []render.Target) []Copy {
	copies := make([]Copy, len(targets))
	for i, target := range targets {
		copies[i] = x.copy(target)
	}
	return copies
}

func (x comparer) copy(target render.Target) Copy {
	key, v := x.Subject.Key, target.Variant
	c := Copy{Cluster: target.Name, Replicas: target.Replicas, Variant: v}
	name := v.WorkName
	if name == "" {
		name = names.GenerateWorkName(key.Kind, key.Name, key.Namespace)
	}
	workKey := model.WorkKey(names.GenerateExecutionSpaceName(target.Name), name)
	work := x.Subject.Work(workKey)
	c.Work = work
	// An override can rename a manifest, and so give two objects the same Work name.
	foreign := work == nil && x.reader.Work(workKey) != nil
	switch _, uninterpreted := errors.AsType[*render.InterpreterError](v.Err); {
	case uninterpreted:
		c.State, c.Err = prism.WorkUnknown, v.Err.Error()
	case v.Err != nil:
		c.State, c.Err = prism.WorkRenderFailed, v.Err.Error()
	case foreign:
		c.State, c.Err = prism.WorkRenderFailed, "the Work's name belongs to another object"
	case work == nil:
		c.State = prism.WorkMissing
	case work.Terminating:
		c.State = prism.WorkRemoving
	case work.BindingID() != x.binding.ID() && work.BindingID() != "" && x.reader.HasBindingID(work.BindingID()):
		// Another binding has this Work, and taking it would start a fight.
		c.State = prism.WorkHeld
	default:
		c.Paths = x.differences(c)
		if len(c.Paths) > 0 {
			c.ShownPaths = redact.Paths(redact.Source(key, x.Decision.Current, work), c.Paths)
		}
		c.State = comparedState(c)
	}
	return c
}

func comparedState(c Copy) prism.WorkState {
	switch {
	case len(c.Paths) > 0:
		return prism.WorkDrifted
	case c.Work.Suspended:
		return prism.WorkSuspended
	}
	return prism.WorkRendered
}

// shownState tells a Work that has drifted from one that differs for a reason.
func (x comparer) shownState(c Copy, scheduled []Copy) prism.WorkState {
	due := func(other Copy) bool { return other.Cluster == c.Cluster && other.Variant == c.Variant }
	switch {
	case c.State != prism.WorkDrifted:
		return c.State
	case x.Decision.Frozen:
		return prism.WorkHeld
	case !slices.ContainsFunc(scheduled, due):
		return prism.WorkOutdated
	}
	return prism.WorkDrifted
}

// untargeted shows the Works outside the targets.
func (x comparer) untargeted() []Copy {
	targeted := make(map[string]bool, len(x.Rendering.Shown))
	for _, target := range x.Rendering.Shown {
		targeted[target.Name] = true
	}
	var copies []Copy
	for _, work := range x.Subject.Works {
		switch {
		case targeted[work.Cluster] || work.BindingID() == "":
		case work.BindingID() != x.binding.ID():
			copies = append(copies, bare(work, prism.WorkHeld))
		case Evicting(x.binding, work.Cluster):
			copies = append(copies, bare(work, prism.WorkEvicting))
		default:
			copies = append(copies, bare(work, prism.WorkRemoving))
		}
	}
	return copies
}

// Evicting reports whether a binding keeps its Work in a cluster until a graceful eviction ends.
func Evicting(b *model.Binding, cluster string) bool {
	return b.Spec.ClusterInGracefulEvictionTasks(cluster) && karmada.KeptClusters(b.Spec).Has(cluster)
}

func unrendered(subject store.Subject) []Copy {
	var copies []Copy
	for _, work := range subject.Works {
		if work.BindingID() != "" {
			copies = append(copies, bare(work, prism.WorkUnknown))
		}
	}
	return copies
}

// bare returns the copy of a Work that no rendering is held against.
func bare(work *model.Work, workState prism.WorkState) Copy {
	if work.Terminating {
		workState = prism.WorkRemoving
	}
	return Copy{Cluster: work.Cluster, State: workState, Work: work}
}

// Overrides returns the rules that were applied for the cluster, in order.
func (c Copy) Overrides() []prism.AppliedOverride {
	if c.Variant == nil {
		return nil
	}
	var applied []prism.AppliedOverride
	for _, step := range c.Variant.Steps {
		applied = append(applied, prism.AppliedOverride{Policy: step.Policy.Ref(), Rule: int32(step.Rule)})
	}
	return applied
}

// Identity returns what sets the copy's Work apart. Karmada's webhook keeps a
// permanent ID that a Work brings along, so the manifest is known before the Work exists.
func (c Copy) Identity(b *model.Binding) render.Identity {
	id := render.Identity{Cluster: c.Cluster, BindingID: cmp.Or(b.ID(), "unassigned")}
	if c.Work != nil {
		id.WorkID = c.Work.Labels.Get(workv1alpha2.WorkPermanentIDLabel)
	}
	if id.WorkID == "" {
		id.WorkID = model.DerivedID(id.BindingID, c.Cluster)
	}
	return id
}
