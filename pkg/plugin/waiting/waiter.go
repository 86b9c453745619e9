// Package waiting tells whether objects, as they now stand on the control plane, have got as far as a pipeline wants.
package waiting

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/plugin/backend"
	"github.com/karmada-prism/prism/pkg/state"
)

// ErrOldServer is for a server whose views do not say which version of an object they describe.
var ErrOldServer = errors.New("this Prism server is too old to wait on, as its views have no health: upgrade it")

// Options say what to wait for.
type Options struct {
	Goal Goal
	// Keys name objects and policies. A policy stands for the objects that it acts on.
	Keys []state.Key
	// Selector, if set, picks them instead.
	Selector *backend.Filter
	// AllowUnmatched exempts the objects that no policy selects.
	AllowUnmatched bool
	// ReadMembers allows a look into members where Karmada's reports name no version.
	ReadMembers bool
}

// Report is how things stand at one time.
type Report struct {
	// Items are sorted by key.
	Items []Item
	// Obstacle is what keeps the wait from passing, whatever the items say.
	Obstacle string
	// Assumptions are what a pass rests on.
	Assumptions []string
}

// Count returns how many items have a standing.
func (r Report) Count(standing Standing) int {
	count := 0
	for i := range r.Items {
		if r.Items[i].Standing == standing {
			count++
		}
	}
	return count
}

// Passes reports whether the wait is over.
func (r Report) Passes() bool {
	return r.Obstacle == "" && r.Count(Behind) == 0 && r.Count(Reached) > 0
}

// Waiter checks the same objects again and again.
type Waiter struct {
	answers backend.Backend
	objects *backend.Objects
	options Options

	versions versions
	// listed has the namespaces whose policies have been listed, and unseen those of them that Prism has yet to see.
	listed      map[string]bool
	unseen      []state.Key
	assumptions map[string]bool
}

// New returns a waiter that has asked nothing yet.
func New(answers backend.Backend, objects *backend.Objects, options Options) *Waiter {
	return &Waiter{
		answers: answers, objects: objects, options: options,
		versions: versions{objects: objects, read: map[state.Key]*metav1.PartialObjectMetadata{}},
		listed:   map[string]bool{}, assumptions: map[string]bool{},
	}
}

// Check says how things stand now.
func (w *Waiter) Check(ctx context.Context) (Report, error) {
	ctx, gaps := backend.CollectGaps(ctx)
	report, err := w.check(ctx)
	if backend.CutOff(gaps()) {
		return Report{Obstacle: "Prism is cut off from the Karmada API server, so all that it says may be old."}, nil
	}
	report.Assumptions = slices.Sorted(maps.Keys(w.assumptions))
	return report, err
}

func (w *Waiter) check(ctx context.Context) (Report, error) {
	if err := w.selectOnce(ctx); err != nil {
		return Report{}, err
	}
	if len(w.options.Keys) == 0 {
		return Report{Obstacle: "No object matches the selector."}, nil
	}
	// Views are read only after the policies, so that they take them into account.
	lagging, err := w.awaitPolicies(ctx, namespacesOf(w.options.Keys))
	if err != nil {
		return Report{}, err
	}
	if lagging != nil {
		return Report{Obstacle: fmt.Sprintf("Prism has not yet seen the current version of %s.", *lagging)}, nil
	}
	keys, listed, err := w.expand(ctx)
	if err != nil {
		return Report{}, err
	}
	items, views, errs := make([]Item, len(keys)), make([]*prism.EffectiveBinding, len(keys)), make([]error, len(keys))
	backend.Each(keys, func(i int, key state.Key) { items[i], views[i], errs[i] = w.checkOne(ctx, key, listed[key]) })
	if err := cmp.Or(errs...); err != nil {
		return Report{}, err
	}
	report := Report{Items: items}
	// A cluster-wide policy may have led into more namespaces.
	unlisted := slices.DeleteFunc(namespacesOf(keys), func(namespace string) bool { return w.listed[namespace] })
	switch {
	case len(unlisted) > 0:
		if _, err := w.awaitPolicies(ctx, unlisted); err != nil {
			return Report{}, err
		}
		return w.check(ctx)
	case report.Count(Exempt) == len(items):
		report.Obstacle = "None of these goes to a cluster, so there is nothing to wait for."
	case report.Passes() && w.options.Goal != Rendered:
		backend.Each(views, func(i int, view *prism.EffectiveBinding) {
			if items[i].Standing == Reached {
				items[i], errs[i] = w.checkDependencies(ctx, items[i], view)
			}
		})
		if err := cmp.Or(errs...); err != nil {
			return Report{}, err
		}
		w.confirmInMembers(ctx, items, views)
	}
	return report, nil
}

// selectOnce turns the selector into keys, as soon as it matches something.
func (w *Waiter) selectOnce(ctx context.Context) error {
	if w.options.Selector == nil || len(w.options.Keys) > 0 {
		return nil
	}
	listing, err := w.objects.Select(ctx, w.answers, *w.options.Selector)
	if err != nil {
		return err
	}
	w.versions.remember(listing.Found)
	w.options.Keys = slices.Collect(maps.Keys(listing.Found))
	return nil
}

// namespacesOf returns those of the keys, and the empty one, whose policies reach all.
func namespacesOf(keys []state.Key) []string {
	namespaces := []string{""}
	for _, key := range keys {
		namespaces = append(namespaces, key.Namespace)
	}
	slices.Sort(namespaces)
	return slices.Compact(namespaces)
}

// expand returns the keys with those of the objects that their policies act on, and the views that it read for that.
func (w *Waiter) expand(ctx context.Context) ([]state.Key, map[state.Key]*prism.EffectiveBinding, error) {
	keys, listed := slices.Clone(w.options.Keys), map[state.Key]*prism.EffectiveBinding{}
	byNamespace, lenient := map[string][]state.Key{}, map[state.Key]bool{}
	for _, key := range w.options.Keys {
		if !backend.IsPolicy(key.GroupKind()) {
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
		views, err := w.answers.Bindings(ctx, backend.Filter{Namespace: namespace})
		if err != nil {
			return nil, nil, err
		}
		for i := range views {
			resource := views[i].Spec.Resource
			key := state.KeyOf(resource.APIVersion, resource.Kind, resource.Namespace, resource.Name)
			listed[key] = &views[i]
			covers := func(policy state.Key) bool {
				return actsOn(policy, &views[i].Status) || !lenient[policy] && selectsInVain(policy, &views[i].Status)
			}
			if slices.ContainsFunc(policies, covers) {
				keys = append(keys, key)
			}
		}
	}
	slices.SortFunc(keys, state.Key.Compare)
	return slices.Compact(keys), listed, nil
}

// checkOne judges an object or a policy. It reads the view unless it is given one, and returns that of an object.
func (w *Waiter) checkOne(
	ctx context.Context, key state.Key, view *prism.EffectiveBinding,
) (Item, *prism.EffectiveBinding, error) {
	live, err := w.versions.of(ctx, key)
	resource, _ := w.objects.Resource(key.GroupKind())
	switch gone := apierrors.IsNotFound(err) || err == nil && live.DeletionTimestamp != nil; {
	case gone && (w.options.Selector != nil || !slices.Contains(w.options.Keys, key)):
		return exempt(key, "deleted"), nil, nil
	case gone:
		w.versions.forget(key)
		return behind(key, "not found on the control plane, or being deleted"), nil, nil
	case err != nil:
		return Item{}, nil, err
	case backend.IsPolicy(key.GroupKind()):
		item, err := w.checkPolicy(ctx, key, live)
		return item, nil, err
	case karmada.NeverPropagated(resource.GroupVersion().WithKind(key.Kind)):
		return exempt(key, "it stays on the control plane"), nil, nil
	}
	if view == nil {
		view, err = w.answers.Binding(ctx, key.Namespace, key.ViewName())
	}
	switch {
	case apierrors.IsNotFound(err):
		w.versions.forget(key)
		return judgeUnshown(key, live), nil, nil
	case apierrors.IsForbidden(err) && isNamespace(key):
		return exempt(key, leftToKarmada), nil, nil
	case err != nil:
		return Item{}, nil, err
	case view.Status.Observed == nil && meta.FindStatusCondition(view.Status.Conditions, prism.ConditionHealthy) == nil:
		return Item{}, nil, ErrOldServer
	case !view.Status.Observed.Covers(live):
		w.versions.forget(key)
		return behind(key, "Prism has not yet seen its current version"), nil, nil
	}
	deleted, err := w.deletedPolicy(ctx, &view.Status)
	if deleted != nil {
		return behind(key, "Prism has not yet seen that %s is deleted", *deleted), nil, nil
	}
	return judge(key, &view.Status, w.options), view, err
}

// checkDependencies holds an object up while something that it takes along has failed.
func (w *Waiter) checkDependencies(ctx context.Context, item Item, view *prism.EffectiveBinding) (Item, error) {
	for _, dependency := range view.Status.Dependencies {
		needed := dependency.Resource
		if dependency.Missing || needed.Name == "" || needed.Namespace != view.Namespace {
			continue
		}
		key := state.KeyOf(needed.APIVersion, needed.Kind, needed.Namespace, needed.Name)
		other, err := w.answers.Binding(ctx, key.Namespace, key.ViewName())
		if unlessNotFound(err) != nil {
			return item, err
		}
		if err == nil && other.Status.State == prism.StateFailed {
			held := behind(item.Key, "its dependency %s has failed", key)
			held.Findings = other.Status.Findings
			return held, nil
		}
	}
	return item, nil
}

func (w *Waiter) checkPolicy(ctx context.Context, key state.Key, live metav1.Object) (Item, error) {
	view, err := w.answers.Match(ctx, key.Namespace, key.ViewName())
	if err != nil || !describes(view, live) {
		w.versions.forget(key)
		return behind(key, "Prism has not yet seen its current version"), unlessNotFound(err)
	}
	return judgePolicy(key, &view.Status), nil
}

// judgeUnshown is about an object without a view. It is new to Prism, or Karmada skips it and no policy selects it.
// The two look alike, so only the object's own word that it is skipped exempts it.
func judgeUnshown(key state.Key, live metav1.Object) Item {
	if ignoresSkips(live) {
		return exempt(key, skipIgnored)
	}
	return behind(key, "no view: Prism has not yet seen it, or Karmada skips it and no policy selects it")
}
