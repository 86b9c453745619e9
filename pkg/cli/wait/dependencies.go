package wait

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
)

// checkDependencies holds an object up until what it takes along has reached the goal in its clusters.
func (w *Waiter) checkDependencies(ctx context.Context, item *Item, parent *prism.EffectiveBinding) error {
	for _, dependency := range parent.Status.Dependencies {
		needed, err := w.checkDependency(ctx, dependency, parent)
		if err != nil {
			return err
		}
		if needed.Standing < item.Standing {
			item.Summary = fmt.Sprintf("its dependency %s: %s", needed.Key, needed.Summary)
			item.Standing, item.Lacks, item.Findings = needed.Standing, needed.Lacks, needed.Findings
			item.holdUp = needed.holdUp
		}
		item.gaps, item.mayClear = append(item.gaps, needed.gaps...), item.mayClear || needed.mayClear
		item.doubts = append(item.doubts, needed.doubts...)
	}
	return nil
}

func (w *Waiter) checkDependency(ctx context.Context, dependency prism.Dependency, parent *prism.EffectiveBinding) (Item, error) {
	resource := dependency.Resource
	key := model.KeyFor(resource)
	// Members may have their own of what the control plane lacks.
	absent := exempt(key, "not on the control plane")
	if _, served := w.objects.Catalog.Get(key.GroupKind()); key.Name == "" || !served {
		return absent, nil
	}
	// As with policies, one that the caller may not read is no part of the caller's change, so any view of it will do.
	live, err := w.versions.of(ctx, key)
	switch hidden := apierrors.IsForbidden(err); {
	case apierrors.IsNotFound(err), hidden && dependency.Missing:
		return absent, nil
	case err != nil && !hidden:
		return Item{}, err
	}
	view, lag, err := w.currentView(ctx, key, live, nil)
	switch {
	case apierrors.IsForbidden(err):
		item := Item{Key: key, Standing: Unknown, Summary: "you may not get its view"}
		item.addGap(prism.Gap{
			Reason: prism.GapNotVisible, Message: "You may not get the views of these dependencies.", Remedy: "Ask for get on their views.",
		}.On(resource), true)
		return item, nil
	case apierrors.IsNotFound(err):
		return behind(key, "Prism has not yet seen it"), nil
	case err != nil || lag != "":
		return behind(key, "%s", lag), err
	}
	var shared []prism.TargetCluster
	for _, wanted := range parent.Status.Clusters {
		at := slices.IndexFunc(view.Status.Clusters, func(c prism.TargetCluster) bool { return c.Name == wanted.Name && c.Health != "" })
		switch {
		case wanted.Health == "":
			// The parent is leaving it.
		case at >= 0:
			shared = append(shared, view.Status.Clusters[at])
		case view.Status.State != prism.StateUnknown:
			item := behind(key, "%s", view.Status.State)
			item.Lacks, item.Findings = []Lack{{Cluster: wanted.Name, Summary: "it does not go there yet"}}, view.Status.Findings
			return item, nil
		}
	}
	return judgeIn(key, view, shared, w.options.Goal), nil
}
