package engine

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	workv1alpha1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/events"
	"github.com/karmada-io/karmada/pkg/util"
	"github.com/karmada-io/karmada/pkg/util/names"
	"k8s.io/apimachinery/pkg/labels"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/compare"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/state"
)

// Paths of the Work itself have this prefix; those of its manifest have none.
const (
	workPath     = "work:"
	suspendPath  = workPath + "/spec/suspendDispatching"
	preservePath = workPath + "/spec/preserveResourcesOnDeletion"
)

var overrideAnnotations = []string{util.AppliedClusterOverrides, util.AppliedOverrides}

func (e *evaluation) preserves(cluster string) bool {
	return bind.Preserves(e.Desired) || e.cleanupPreserves(e.Desired, cluster)
}

// differences returns the paths at which a Work is not what Karmada would write.
func (e *evaluation) differences(c *Copy) []string {
	var paths []string
	work := c.Work
	if due := c.variant.Manifest(c.identity(e.Desired)); due != work.Manifest {
		// Under a Lazy policy, changes of Karmada's own keys wait too.
		waiting := e.lazy() && !e.missesHandover(work)
		for _, path := range e.diff(work.Manifest, due) {
			if !waiting || !isKarmadasKey(path) {
				paths = append(paths, path)
			}
		}
	}
	differs := func(path string, different bool) {
		if different {
			paths = append(paths, path)
		}
	}
	differs(workPath+"/spec/workload/manifests", work.Extra > 0)
	differs(suspendPath, work.Suspended != bind.Suspends(e.Desired, c.Cluster))
	differs(preservePath, work.Preserve != e.preserves(c.Cluster))
	differs(workPath+"/metadata/labels", work.BindingID() != e.Desired.ID())
	for key, value := range c.variant.Annotations {
		if work.Annotations[key] != value {
			return append(paths, workPath+"/metadata/annotations")
		}
	}
	return paths
}

// diff returns the paths at which two manifests differ. Most clusters differ in
// the same way, which is worked out once.
func (e *evaluation) diff(actual, due state.Manifest) []string {
	if actual.StampedLike(due) {
		actual, due = actual.Unstamped(), due.Unstamped()
	}
	pair := [2]state.Manifest{actual, due}
	paths, known := e.diffs[pair]
	if !known {
		for _, d := range compare.Diff(actual.JSON(), due.JSON()) {
			paths = append(paths, d.Path)
		}
		if e.diffs == nil {
			e.diffs = map[[2]state.Manifest][]string{}
		}
		e.diffs[pair] = paths
	}
	return paths
}

// missesHandover reports whether the binding has gone to the holder, and the Work has not.
func (e *evaluation) missesHandover(work *state.Work) bool {
	p := e.holder.Policy
	return match.ClaimOn(e.Desired.Labels, e.Desired.Annotations).Of(p) && !bytes.Contains(work.Manifest.JSON(), []byte(p.ID()))
}

func isKarmadasKey(path string) bool {
	for _, prefix := range []string{"/metadata/labels/", "/metadata/annotations/"} {
		if key, ok := strings.CutPrefix(path, prefix); ok {
			return state.IsKarmadas(strings.ReplaceAll(key, "~1", "/"))
		}
	}
	return false
}

func overridesChanged(c *Copy) bool {
	return slices.ContainsFunc(overrideAnnotations, func(key string) bool { return c.Work.Annotations[key] != c.variant.Annotations[key] })
}

// isScheduled reports whether the schedule, and not the template, sets a path.
func isScheduled(path string) bool {
	return path == "/spec/replicas" || path == "/spec/parallelism" || path == "/spec/completions"
}

// promptsRendering reports whether a held copy shows something that makes
// Karmada render the binding after all: a new schedule or a changed override.
func (e *evaluation) promptsRendering(c Copy) bool {
	if c.State != "" || c.Work == nil {
		return c.State == ""
	}
	rescaled := e.Desired.Spec.IsWorkload() && slices.ContainsFunc(c.paths, isScheduled)
	return rescaled || len(c.paths) > 0 && overridesChanged(&c)
}

// betraysEdit reports whether a Work suggests that the template was edited while
// Prism was away, on a binding that only an edit moves.
func (e *evaluation) betraysEdit(c *Copy) bool {
	if e.holder == nil || !e.writesBinding() || e.Binding.Spec.Resource.ResourceVersion == e.Template.ResourceVersion {
		return false
	}
	inManifest := slices.ContainsFunc(c.paths, func(path string) bool { return !strings.HasPrefix(path, workPath) && !isScheduled(path) })
	if e.lazy() {
		sameGeneration := bytes.Contains(c.Work.Manifest.JSON(), fmt.Appendf(nil, `%q:"%d"`, workv1alpha2.ResourceTemplateGenerationAnnotationKey, e.Template.Generation))
		return inManifest && !e.Template.Edited && !sameGeneration && !overridesChanged(c)
	}
	return inManifest && !e.full()
}

func (e *evaluation) writeWork(c *Copy, prompted bool) {
	next := e.desiredWork(c)
	w := assist(ActionCreateWork, prism.JobWorks, "the Work is missing")
	w.Cluster, w.New, w.Wait, w.Repair = c.Cluster, next, e.settle(), !e.full()
	if c.Work != nil {
		w.Type, w.Old, w.Message = ActionUpdateWork, c.Work, "the Work differs at "+someOf(c.paths)
	}
	if !e.full() {
		w.Evidence = e.renderedFrom(c)
	}
	lowersPreserve := c.Work != nil && c.Work.Preserve && !next.Preserve
	switch {
	case e.held && !prompted:
		w.Mode, w.Job = "", ""
		e.updateFlags(c, next)
	// A Namespace shares its Work with Karmada's namespace controller.
	case e.held, e.leftOver(), e.status.State == prism.StateBlocked, match.IsNamespace(e.Key), lowersPreserve && len(c.paths) == 1:
		w.Mode, w.Job = prism.ModeFull, ""
	case lowersPreserve && e.Mode == prism.ModeAssist:
		next.Preserve = true
	}
	if e.full() {
		// This is Karmada's routine, unless a cluster's labels or a hand caused it.
		w.Stock = w.Mode != ""
		synced := "Wrote the Work for " + c.Cluster
		w.Events = []Event{normal(&e.Template.Meta, events.EventReasonSyncWorkSucceed, synced), normal(&e.Binding.Meta, events.EventReasonSyncWorkSucceed, synced)}
		for _, step := range c.variant.Steps {
			w.Events = append(w.Events, normal(&e.Template.Meta, events.EventReasonApplyOverridePolicySucceed, "Applied "+step.Policy.String()+" for "+c.Cluster))
		}
	}
	// One write to a Work at a time: a cleanup's comes first.
	if c.Work == nil || w.Mode == "" || !e.writes(c.Work) {
		e.Writes = append(e.Writes, w)
	}
}

// renderedFrom lists the inputs of a Work. If the store lags on one, it is the
// Work that is right.
func (e *evaluation) renderedFrom(c *Copy) []state.Key {
	inputs := []state.Key{e.Key, e.bindingKey, {Group: clusterv1alpha1.GroupName, Kind: state.KindCluster, Name: c.Cluster}}
	for _, step := range c.variant.Steps {
		inputs = append(inputs, step.Policy.Key)
	}
	if c.Work != nil {
		inputs = append(inputs, e.overridesOn(c.Work)...)
	}
	slices.SortFunc(inputs, state.Key.Compare)
	return slices.Compact(inputs)
}

func (e *evaluation) writes(work *state.Work) bool {
	return slices.ContainsFunc(e.Writes, func(w Write) bool { return w.Old == state.Object(work) })
}

// updateFlags lets a held Work follow its binding's switches, and nothing else.
func (e *evaluation) updateFlags(c *Copy, next *state.Work) {
	if !e.full() || c.Work.Suspended == next.Suspended && c.Work.Preserve == next.Preserve || e.writes(c.Work) {
		return
	}
	flagged := *c.Work
	flagged.Suspended, flagged.Preserve = next.Suspended, next.Preserve
	w := stock(ActionUpdateWork, "follow the binding's suspension and preservation")
	w.Cluster, w.Old, w.New = c.Cluster, c.Work, &flagged
	e.Writes = append(e.Writes, w)
}

func (e *evaluation) preserveWork(w Write, work *state.Work) {
	preserved := *work
	preserved.Preserve = true
	w.Type, w.Cluster, w.Old, w.New = ActionPreserveWork, work.Cluster, work, &preserved
	e.Writes = append(e.Writes, w)
}

func (e *evaluation) desiredWork(c *Copy) *state.Work {
	work := state.Work{
		Meta:    state.Meta{Key: state.WorkKey(names.GenerateExecutionSpaceName(c.Cluster), c.variant.WorkName), APIVersion: workv1alpha1.GroupVersion.String()},
		Cluster: c.Cluster,
	}
	if c.Work != nil {
		work = *c.Work
	}
	id := c.identity(e.Desired)
	work.Labels = labels.Merge(work.Labels, labels.Set{state.BindingIDLabel(e.Desired.Namespace): id.BindingID, workv1alpha2.WorkPermanentIDLabel: id.WorkID})
	work.Annotations = labels.Merge(work.Annotations, c.variant.Annotations)
	for _, key := range overrideAnnotations {
		// Karmada leaves these behind. Alone, Prism keeps them true.
		if e.full() && c.variant.Annotations[key] == "" {
			delete(work.Annotations, key)
		}
	}
	// A fleet-wide change plans every Work at once, so equal maps are shared.
	if maps.Equal(work.Annotations, c.variant.Annotations) {
		work.Annotations = c.variant.Annotations
	}
	if c.Work != nil && maps.Equal(work.Labels, c.Work.Labels) {
		work.Labels = c.Work.Labels
	}
	bind.AddFinalizer(&work.Meta, util.ExecutionControllerFinalizer)
	work.Subject, work.SubjectVersion = c.variant.Subject, e.Template.APIVersion
	work.Manifest, work.Extra = c.variant.Manifest(id), 0
	work.Suspended, work.Preserve = bind.Suspends(e.Desired, c.Cluster), e.preserves(c.Cluster)
	return &work
}

// someOf joins the first few of a list.
func someOf(items []string) string {
	const shown = 3
	if len(items) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
	}
	return strings.Join(items, ", ")
}
