package direct

import (
	"context"
	"errors"
	"slices"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/whatif"
	"github.com/karmada-prism/prism/pkg/whatif/preview"
)

// namespacesOf returns those that a change is confined to. The empty one stands for the whole control plane.
func namespacesOf(spec prism.PropagationPreviewSpec, kinds []model.Kind) sets.Set[string] {
	if spec.Reconcile != "" {
		return sets.New("")
	}
	spec, _, _ = preview.WithoutSource(spec) // The preview says what is wrong with it.
	var keys []model.Key
	for _, object := range slices.Concat(spec.Apply, spec.Replace) {
		identity := gjson.GetManyBytes(object.Raw, "apiVersion", "kind", "metadata.namespace")
		keys = append(keys, model.KeyOf(identity[0].Str, identity[1].Str, identity[2].Str, ""))
	}
	for _, ref := range spec.Delete {
		keys = append(keys, model.KeyOf(ref.APIVersion, ref.Kind, ref.Namespace, ""))
	}
	namespaces := sets.New[string]()
	for _, key := range keys {
		changed := store.RangeOf(key.GroupKind(), key.Namespace)
		if key.Namespace == "" || !slices.Contains(reachOf(key.Namespace, kinds), changed) {
			return sets.New("")
		}
		namespaces.Insert(key.Namespace)
	}
	return namespaces
}

// preparePreview reads all that a change can affect. It refuses a user who could not tell how that is now.
func (b *backend) preparePreview(ctx context.Context, spec prism.PropagationPreviewSpec) error {
	kinds := b.source.Kinds()
	var essential, templates []store.Range
	var affected []question
	for namespace := range namespacesOf(spec, kinds) {
		essential = slices.Concat(essential, inputsOf(namespace), bindingsIn(namespace), []store.Range{allWorks})
		templates = append(templates, templatesIn(namespace, kinds)...)
		affected = append(affected, question{namespaced: true, namespace: namespace, labels: labels.Everything()})
		if namespace == "" {
			affected = append(affected, question{labels: labels.Everything()})
		}
	}
	if err := b.require(ctx, essential); err != nil {
		return err
	}
	if err := b.read(ctx, templates); err != nil {
		return err
	}
	for _, q := range affected {
		if err := b.complete(ctx, q); err != nil {
			return err
		}
	}
	return nil
}

// Preview runs again if the change makes objects depend on something that has not been read.
func (b *backend) Preview(ctx context.Context, spec prism.PropagationPreviewSpec) (*prism.PropagationPreview, error) {
	defer b.progress.working()()
	err := b.preparePreview(ctx, spec)
	for err == nil {
		answer, unread := &prism.PropagationPreview{}, &preview.UnreadError{}
		answer.Status, err = b.simulator.Preview(ctx, whatif.Caller{May: b.mayList}, spec)
		if !errors.As(err, &unread) {
			b.found.Load().Annotate(answer)
			return answer, err
		}
		err = b.read(ctx, unread.Ranges)
	}
	return nil, err
}

// prepareAll reads all that any change could affect.
func (b *backend) prepareAll(ctx context.Context) error {
	return b.preparePreview(ctx, prism.PropagationPreviewSpec{Reconcile: prism.ModeObserve})
}

func (b *backend) Drill(ctx context.Context, spec prism.DrillSpec) (prism.DrillStatus, error) {
	defer b.progress.working()()
	if err := b.prepareAll(ctx); err != nil {
		return prism.DrillStatus{}, err
	}
	return b.simulator.Drill(ctx, whatif.Caller{}, spec)
}

func (b *backend) Plan(ctx context.Context, spec prism.PlacementPlanSpec) (prism.PlacementPlanStatus, error) {
	defer b.progress.working()()
	if err := b.prepareAll(ctx); err != nil {
		return prism.PlacementPlanStatus{}, err
	}
	return b.simulator.Plan(ctx, whatif.Caller{}, spec)
}

// mayList is false for an object of which it cannot be told whether it exists.
func (b *backend) mayList(key model.Key) bool {
	return !slices.ContainsFunc(b.gapsIn([]store.Range{{Key: key}}), func(gap store.Gap) bool { return !isUnread(gap) })
}
