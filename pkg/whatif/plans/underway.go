package plans

import (
	"fmt"
	"slices"

	"k8s.io/utils/ptr"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/words"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
)

// The code here is for the evictions of an earlier plan that has stopped halfway: it finishes them, or calls them off.

// judgeUnderWay finishes none unless all replacements can be confirmed, as an old copy that stays may need the others.
func (d *drain) judgeUnderWay(phase *prism.PlanPhase) {
	evicted, _ := d.byRole(d.underWay)
	unfinished := false
	for _, result := range evicted {
		replacements, why := model.Shares(result.Binding.Spec.Clusters), ""
		switch {
		case !d.follows(result):
			unfinished = true
		case refusalOf(result) != "":
			why = "no other cluster takes it: " + refusalOf(result)
		case len(replacements) == 0, replacements.Has(d.cluster.Name):
			why = "the scheduler has not placed it elsewhere"
		case stateOf(result) != prism.StatePropagated:
			why = "it is " + string(stateOf(result))
		case !d.awaitable(result.Key, replacements):
			why = "it is not healthy in " + words.Some(d.ailing(result.Key))
		}
		if why != "" {
			unfinished = true
			phase.Stuck = append(phase.Stuck, unmoved(result,
				"Its eviction is under way, and "+why+". All old copies of that drain stay until you mend this, or call it off."))
		}
	}
	if !unfinished {
		d.finishing = d.underWay
	}
}

// callingOff starts from where the objects are now, so that their old copies never stop.
func (d *drain) callingOff() (phase prism.PlanPhase, err error) {
	home, err := d.play(d.start, d.reopen(), d.playCallOff, d.endTasks(d.underWay))
	if err != nil {
		return phase, err
	}
	evicted, carried := d.byRole(d.underWay)
	phase.Moves = d.movesBetween(d.start, home, nil)
	phase.Steps = withCommands(append(reopening(d.cluster, max(0, slices.IndexFunc(d.cluster.Object.Spec.Taints, isCordon))),
		prism.PlanStep{Title: "Call off the evictions", Commands: each(evicted, d.callOff)},
		prism.PlanStep{Title: "Let go of their dependencies, once those follow again", Commands: d.releaseCarried(evicted, carried)}))
	return phase, nil
}

// byRole parts the objects that are under way into those that were evicted, and the dependencies that are held for them.
func (d *drain) byRole(underWay []*engine.Result) (evicted, carried []*engine.Result) {
	for _, result := range underWay {
		if b := result.Binding; b.Spec.GracefulEvictionTasks[d.ownTask(b)].ClustersBeforeFailover == nil {
			carried = append(carried, result)
		} else {
			evicted = append(evicted, result)
		}
	}
	return evicted, carried
}

// releaseCarried waits for the parents first, as a dependency that is let go before it follows them again is deleted.
func (d *drain) releaseCarried(parents, carried []*engine.Result) []prism.PlanCommand {
	if len(carried) == 0 {
		return nil
	}
	return append(waitUntil("rendered", parents), each(carried, d.release)...)
}

// playCallOff plays callOff, but for the end of the tasks of dependencies.
func (d *drain) playCallOff(s *controllers.Simulation) {
	s.EditBindings(bindingsOf(d.underWay), func(b *model.Binding) {
		if former := d.formerClusters(b); former != nil {
			b.Spec.Clusters, b.Status.SchedulerObservedAffinityName = former, firstTerm(b)
			b.Spec.GracefulEvictionTasks = slices.DeleteFunc(b.Spec.GracefulEvictionTasks, d.isOwn)
		}
	})
}

// formerClusters returns those of an evicted object less its replacements, and with the cluster's share. The
// scheduler evens out what is too much. For a dependency it returns nil.
func (d *drain) formerClusters(b *model.Binding) (former model.Shares) {
	task := b.Spec.GracefulEvictionTasks[d.ownTask(b)]
	for _, name := range task.ClustersBeforeFailover {
		share := workv1alpha2.TargetCluster{Name: name, Replicas: b.Spec.AssignedReplicasForCluster(name)}
		if name == d.cluster.Name {
			share.Replicas = ptr.Deref(task.Replicas, 0)
		}
		former = append(former, share)
	}
	return former
}

// callOff hands the cluster its share back in the patch that ends the task, so that the old copy stays.
func (d *drain) callOff(b *model.Binding) []prism.PlanCommand {
	stillOwn := test(fmt.Sprintf("%s/%d/producer", tasksPath, d.ownTask(b)), producer)
	return append(
		setTerm(b, firstTerm(b), stillOwn),
		patch(b.Key, append(d.removeTask(b), add(clustersPath, d.formerClusters(b)))...),
	)
}

func firstTerm(b *model.Binding) string {
	if b.Spec.Placement == nil || len(b.Spec.Placement.ClusterAffinities) == 0 {
		return b.Status.SchedulerObservedAffinityName
	}
	return b.Spec.Placement.ClusterAffinities[0].AffinityName
}
