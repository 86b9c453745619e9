package wait

import (
	"context"
	"fmt"
	"slices"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/drift"
	"github.com/karmada-prism/prism/pkg/input/inquiry"
	"github.com/karmada-prism/prism/pkg/input/members"
	"github.com/karmada-prism/prism/pkg/model"
)

// doubt is a copy that has reached the goal if its last report is about its present manifest, which no record shows.
type doubt struct {
	view    *prism.EffectiveBinding
	cluster prism.TargetCluster
}

// settleDoubts reads the members where that can decide the wait.
func (w *Waiter) settleDoubts(ctx context.Context, items []Item) {
	decisive := !slices.ContainsFunc(items, func(item Item) bool { return item.Standing <= Behind })
	open := map[string]bool{}
	for i := range items {
		for _, d := range items[i].doubts {
			if _, asked := open[d.cluster.Name]; !asked {
				open[d.cluster.Name] = decisive && w.mayRead(ctx, d.cluster.Name)
			}
		}
	}
	checker := drift.NewChecker(w.answers, w.objects, members.Patience)
	connect.Each(items, func(i int, item Item) {
		for _, d := range item.doubts {
			read := drift.Result{Outcome: drift.Unknown, Lasting: true}
			for _, result := range checker.Check(ctx, d.view, func(c prism.TargetCluster) bool { return c.Name == d.cluster.Name && open[c.Name] }) {
				read = result
			}
			items[i].weigh(d, read, w.options.Goal)
		}
	})
}

// mayRead is false if clusters/proxy is known not to reach a member.
func (w *Waiter) mayRead(ctx context.Context, name string) bool {
	return w.options.ReadMembers && !w.objects.LacksProxy(ctx, name)
}

// addCauses asks members about what holds up a wait that has ended. It changes no standing.
func (w *Waiter) addCauses(ctx context.Context, items []Item) {
	if !w.options.ReadMembers || w.options.Goal != Healthy {
		return
	}
	var views []*prism.EffectiveBinding
	var heldUp []*Item
	// What has failed for good comes first, as only so many are asked about.
	for _, standing := range []Standing{Failed, Behind, Unknown} {
		for i := range items {
			if items[i].Standing == standing && items[i].holdUp != nil {
				views, heldUp = append(views, items[i].holdUp), append(heldUp, &items[i])
			}
		}
	}
	found := inquiry.Ask(ctx, w.answers, w.objects.Access, members.Patience, views)
	for _, item := range heldUp {
		item.InMembers = found[model.KeyFor(item.holdUp.Spec.Resource)]
	}
}

// weigh takes in what a read of the member says of a doubt.
func (item *Item) weigh(d doubt, read drift.Result, goal Goal) {
	lack, resource, standing := lackIn(d.cluster), d.view.Spec.Resource, Behind
	switch reported := d.cluster.UnconfirmedGeneration; {
	case read.Outcome == drift.InSync && (goal == Applied || reported == 0 || reported == read.Generation):
		return
	case read.Outcome == drift.InSync:
		lack.Cause = "the member has this manifest, and has not reported on it yet"
	case read.Outcome == drift.Drifted && len(read.Differences) > 0:
		lack.Summary, lack.Cause = "differs from its manifest", "The first difference is at "+read.Differences[0].Path+"."
	case read.Outcome != drift.Unknown:
		lack.Summary, lack.Cause = "not there yet", read.Message
	case d.cluster.Health != prism.HealthProgressing:
		// Karmada's record is not about to come.
		standing = Unknown
		if read.Message != "" {
			lack.Cause += "; " + read.Message
		}
		item.gaps, item.mayClear = append(item.gaps, prism.Gap{
			Reason:  prism.GapNoEvidence,
			Message: fmt.Sprintf("Neither Karmada's records nor a read of %s show that it runs the present manifests of these.", d.cluster.Name),
			Remedy: "Check that Karmada's controller manager, or the cluster's agent, runs. " +
				"Then wait with get on clusters/proxy, or change an annotation of the object, so that Karmada sends it again.",
		}.On(resource)), item.mayClear || !read.Lasting
	}
	if key := model.KeyFor(resource); key != item.Key {
		lack.Summary = fmt.Sprintf("its dependency %s: %s", key, lack.Summary)
		if item.Standing == Reached {
			item.Summary = "its dependencies are not confirmed"
		}
	}
	item.worsen(standing)
	item.Lacks = append(item.Lacks, lack)
}
