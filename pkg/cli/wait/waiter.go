package wait

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/drift"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

// Options say what to wait for.
type Options struct {
	Goal Goal
	// Keys name objects and policies. A policy stands for the objects that it acts on.
	Keys []model.Key
	// Selector, if set, picks them instead.
	Selector *connect.Filter
	// AllowUnmatched exempts the objects that no policy selects.
	AllowUnmatched bool
	// ReadMembers allows a look into members where no record shows what they have, and for the causes of a failure.
	ReadMembers bool
}

// Waiter checks the same objects again and again.
type Waiter struct {
	answers connect.Views
	objects *connect.Objects
	options Options

	versions versions
	finished finishedJobs
	// listed has the namespaces whose policies have been listed, and unseen those of them that Prism has yet to see.
	listed map[string]bool
	unseen []model.Key
	// selected is set once the selector has picked all that it covers.
	selected bool
}

// New returns a waiter that has asked nothing yet.
func New(answers connect.Views, objects *connect.Objects, options Options) *Waiter {
	return &Waiter{
		answers: answers, objects: objects, options: options,
		versions: versions{objects: objects, read: map[model.Key]*metav1.PartialObjectMetadata{}},
		listed:   map[string]bool{}, finished: finishedJobs{},
	}
}

// Check says how things stand now.
func (w *Waiter) Check(ctx context.Context) (Status, error) {
	ctx, collected := connect.CollectGaps(ctx)
	unselected, err := w.selectOnce(ctx)
	if err != nil {
		return Status{}, err
	}
	status, err := w.check(ctx)
	gaps := verdict.Merge(verdict.ButRules(collected()), unselected)
	switch {
	case connect.CutOff(gaps):
		// All that Prism says may be old.
		return Status{Unseen: gaps}, nil
	case len(gaps) > 0 || status.Obstacle != "":
		status.Unseen = gaps
	case len(status.Items) == 0:
		status.Obstacle = "No object matches the selector."
	case status.Count(Exempt) == len(status.Items):
		status.Obstacle = "None of these goes to a cluster, so there is nothing to wait for."
	}
	return status, err
}

func (w *Waiter) check(ctx context.Context) (Status, error) {
	if len(w.options.Keys) == 0 {
		return Status{}, nil
	}
	// Views are read only after the policies, so that they take them into account.
	lagging, err := w.awaitPolicies(ctx, namespacesOf(w.options.Keys))
	if err != nil {
		return Status{}, err
	}
	if lagging != nil {
		return Status{Obstacle: fmt.Sprintf("Prism has not yet seen the current version of %s.", *lagging)}, nil
	}
	keys, listed, err := w.expand(ctx)
	if err != nil {
		return Status{}, err
	}
	items, views, errs := make([]Item, len(keys)), make([]*prism.EffectiveBinding, len(keys)), make([]error, len(keys))
	connect.Each(keys, func(i int, key model.Key) { items[i], views[i], errs[i] = w.checkOne(ctx, key, listed[key]) })
	if err := cmp.Or(errs...); err != nil {
		return Status{}, err
	}
	// A cluster-wide policy may have led into more namespaces.
	if unlisted := slices.DeleteFunc(namespacesOf(keys), func(namespace string) bool { return w.listed[namespace] }); len(unlisted) > 0 {
		if _, err := w.awaitPolicies(ctx, unlisted); err != nil {
			return Status{}, err
		}
		return w.check(ctx)
	}
	connect.Each(views, func(i int, view *prism.EffectiveBinding) {
		if view != nil && (items[i].Standing == Reached || items[i].Standing == Unknown) {
			errs[i] = w.checkDependencies(ctx, &items[i], view)
		}
	})
	if err := cmp.Or(errs...); err != nil {
		return Status{}, err
	}
	w.settleDoubts(ctx, items)
	for i := range items {
		w.finished.note(&items[i], views[i])
		items[i].sumUp(w.options.Goal)
	}
	return Status{Items: items}, nil
}

// selectOnce turns the selector into keys, as soon as it matches something and has no gaps.
func (w *Waiter) selectOnce(ctx context.Context) ([]prism.Gap, error) {
	if w.options.Selector == nil || w.selected {
		return nil, nil
	}
	ctx, collected := connect.CollectGaps(ctx)
	listing, gaps, err := drift.Select(ctx, w.answers, w.objects, *w.options.Selector)
	if err != nil {
		return nil, err
	}
	gaps = append(gaps, verdict.ButRules(collected())...)
	w.versions.remember(listing.Found)
	w.options.Keys = slices.Collect(maps.Keys(listing.Found))
	w.selected = len(w.options.Keys) > 0 && len(gaps) == 0
	return gaps, nil
}

// namespacesOf returns those of the keys, and the empty one, whose policies reach all.
func namespacesOf(keys []model.Key) []string {
	namespaces := []string{""}
	for _, key := range keys {
		namespaces = append(namespaces, key.Namespace)
	}
	slices.Sort(namespaces)
	return slices.Compact(namespaces)
}

// expand returns the keys with those of the objects that their policies act on, and the views that it read for that.
func (w *Waiter) expand(ctx context.Context) ([]model.Key, map[model.Key]*prism.EffectiveBinding, error) {
	keys, listed := slices.Clone(w.options.Keys), map[model.Key]*prism.EffectiveBinding{}
	byNamespace, lenient := map[string][]model.Key{}, map[model.Key]bool{}
	for _, key := range w.options.Keys {
		if !connect.IsPolicy(key.GroupKind()) {
			continue
		}
		byNamespace[key.Namespace] = append(byNamespace[key.Namespace], key)
		policy, err := w.versions.of(ctx, key)
		if unlessNotFound(err) != nil {
			return nil, nil, err
		}
		lenient[key] = err == nil && ignoresSkips(policy)
	}
	for namespace, policies := range byNamespace {
		views, err := w.answers.Bindings(ctx, connect.Filter{Namespace: namespace})
		if err != nil {
			return nil, nil, err
		}
		for i := range views {
			key := model.KeyFor(views[i].Spec.Resource)
			listed[key] = &views[i]
			covers := func(policy model.Key) bool {
				return actsOn(policy, &views[i].Status) || !lenient[policy] && selectsInVain(policy, &views[i].Status)
			}
			if slices.ContainsFunc(policies, covers) {
				keys = append(keys, key)
			}
		}
	}
	slices.SortFunc(keys, model.Key.Compare)
	return slices.Compact(keys), listed, nil
}

// checkOne judges an object or a policy. It reads the view unless it is given one, and returns that of an object.
func (w *Waiter) checkOne(
	ctx context.Context, key model.Key, view *prism.EffectiveBinding,
) (Item, *prism.EffectiveBinding, error) {
	if w.finished[key] != nil {
		// Its view falls behind once it is being deleted, which only a new read tells from an edit.
		w.versions.forget(key)
	}
	live, err := w.versions.of(ctx, key)
	resource, _ := w.objects.Resource(key.GroupKind())
	switch gone := apierrors.IsNotFound(err) || err == nil && live.DeletionTimestamp != nil; {
	case gone && w.finished[key] != nil:
		return Item{Key: key, Standing: Reached}, nil, nil
	case gone && (w.options.Selector != nil || !slices.Contains(w.options.Keys, key)):
		return exempt(key, "deleted"), nil, nil
	case gone:
		w.versions.forget(key)
		return behind(key, "not found on the control plane, or being deleted"), nil, nil
	case err != nil:
		return Item{}, nil, err
	case w.finished[key] != nil && w.finished[key].Status.Observed.UID != live.UID:
		item := behind(key, "it was made anew")
		item.madeAnew = true
		return item, nil, nil
	case connect.IsPolicy(key.GroupKind()):
		item, err := w.checkPolicy(ctx, key, live)
		return item, nil, err
	case karmada.NeverPropagated(resource.GroupVersion().WithKind(key.Kind)):
		return exempt(key, "it stays on the control plane"), nil, nil
	}
	view, lag, err := w.currentView(ctx, key, live, view)
	switch {
	case apierrors.IsNotFound(err):
		return judgeUnshown(key, live), nil, nil
	case apierrors.IsForbidden(err) && key.IsNamespace():
		return exempt(key, leftToKarmada), nil, nil
	case err != nil:
		return Item{}, nil, err
	case lag != "":
		return behind(key, "%s", lag), nil, nil
	case view.Status.State == prism.StateControlPlane:
		return exempt(key, "it stays on the control plane"), nil, nil
	case view.Status.State == prism.StateUnmatched && w.finished.needed(key):
		return exempt(key, "only a Job that has finished needed it"), nil, nil
	}
	return judge(key, view, w.options), view, nil
}

// currentView returns an object's view, which it reads unless it is given one, or else says in what that lags.
// live is nil for an object that the caller may not read.
func (w *Waiter) currentView(
	ctx context.Context, key model.Key, live *metav1.PartialObjectMetadata, view *prism.EffectiveBinding,
) (_ *prism.EffectiveBinding, lag string, err error) {
	if view == nil {
		if view, err = w.answers.Binding(ctx, key.Namespace, key.ViewName()); err != nil {
			w.versions.forget(key)
			return nil, "", err
		}
	}
	// A view that could not be made has no version, and its gaps say why.
	unmade := view.Status.State == prism.StateUnknown && view.Status.Observed == nil
	if live != nil && !unmade && !view.Status.Observed.Covers(live) {
		w.versions.forget(key)
		return nil, "Prism has not yet seen its current version", nil
	}
	if lags, err := w.bindingLags(ctx, view.Status.Binding); lags || err != nil {
		return nil, "Prism has not yet seen the current version of its binding", err
	}
	deleted, err := w.deletedPolicy(ctx, &view.Status)
	if deleted != nil {
		return nil, fmt.Sprintf("Prism has not yet seen that %s is deleted", *deleted), nil
	}
	return view, "", err
}

func (w *Waiter) checkPolicy(ctx context.Context, key model.Key, live metav1.Object) (Item, error) {
	view, err := w.answers.Match(ctx, key.Namespace, key.ViewName())
	if err != nil || !describes(view, live) {
		w.versions.forget(key)
		return behind(key, "Prism has not yet seen its current version"), unlessNotFound(err)
	}
	return judgePolicy(key, &view.Status), nil
}

// judgeUnshown is about an object without a view. It is new to Prism, or Karmada skips it and no policy selects it.
// The two look alike, so only the object's own word that it is skipped exempts it.
func judgeUnshown(key model.Key, live metav1.Object) Item {
	if ignoresSkips(live) {
		return exempt(key, skipIgnored)
	}
	return behind(key, "no view: Prism has not yet seen it, or Karmada skips it and no policy selects it")
}
