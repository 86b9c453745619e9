package wait

import (
	"context"
	"maps"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/input/kinds"
	"github.com/karmada-prism/prism/pkg/model"
)

// versions holds the metadata that objects had on the control plane after the wait began. Prism's views trail the
// control plane, and count only once they have got that far.
type versions struct {
	objects *connect.Objects

	mu   sync.Mutex
	read map[model.Key]*metav1.PartialObjectMetadata
}

func (v *versions) of(ctx context.Context, key model.Key) (*metav1.PartialObjectMetadata, error) {
	v.mu.Lock()
	object := v.read[key]
	v.mu.Unlock()
	if object != nil {
		return object, nil
	}
	object, err := v.objects.Meta(ctx, key)
	if err != nil {
		return nil, err
	}
	v.remember(map[model.Key]*metav1.PartialObjectMetadata{key: object})
	return object, nil
}

func (v *versions) remember(found map[model.Key]*metav1.PartialObjectMetadata) {
	v.mu.Lock()
	defer v.mu.Unlock()
	maps.Copy(v.read, found)
}

// forget has an object read again, in case it has been deleted or replaced.
func (v *versions) forget(key model.Key) {
	v.mu.Lock()
	defer v.mu.Unlock()
	delete(v.read, key)
}

func describes(view *prism.PolicyMatch, policy metav1.Object) bool {
	return string(view.UID) == model.DerivedID(view.Namespace+"/"+view.Name, string(policy.GetUID())) &&
		view.Status.ObservedGeneration >= policy.GetGeneration()
}

// awaitPolicies returns a policy that can reach the namespaces, and of which Prism does not have the version that was
// there when the wait began. Any of them may have just been applied, whether or not it is waited for.
// One that the caller may not read is no part of the caller's change.
func (w *Waiter) awaitPolicies(ctx context.Context, namespaces []string) (lagging *model.Key, err error) {
	for _, namespace := range namespaces {
		if err := w.listPolicies(ctx, namespace); err != nil {
			return nil, err
		}
	}
	seen, errs := make([]bool, len(w.unseen)), make([]error, len(w.unseen))
	connect.Each(w.unseen, func(i int, key model.Key) { seen[i], errs[i] = w.hasSeen(ctx, key) })
	var unseen []model.Key
	for i, key := range w.unseen {
		switch {
		case apierrors.IsForbidden(errs[i]):
		case errs[i] != nil:
			return nil, errs[i]
		case !seen[i]:
			unseen = append(unseen, key)
		}
	}
	w.unseen = unseen
	if len(unseen) == 0 {
		return nil, nil
	}
	return &unseen[0], nil
}

// listPolicies adds to the unseen policies those of one namespace, or for none, the cluster-wide ones.
func (w *Waiter) listPolicies(ctx context.Context, namespace string) error {
	if w.listed[namespace] {
		return nil
	}
	inScope := slices.DeleteFunc(w.objects.Catalog.All(), func(kind kinds.Kind) bool {
		return !connect.IsPolicy(kind.GroupKind()) || kind.Namespaced != (namespace != "")
	})
	listing := w.objects.List(ctx, inScope, connect.Filter{Namespace: namespace})
	for _, err := range listing.Unlisted {
		if !apierrors.IsForbidden(err) {
			return err
		}
	}
	w.versions.remember(listing.Found)
	w.unseen = append(w.unseen, slices.SortedFunc(maps.Keys(listing.Found), model.Key.Compare)...)
	w.listed[namespace] = true
	return nil
}

func (w *Waiter) hasSeen(ctx context.Context, key model.Key) (bool, error) {
	policy, err := w.versions.of(ctx, key)
	if err != nil {
		return apierrors.IsNotFound(err), unlessNotFound(err)
	}
	view, err := w.answers.Match(ctx, key.Namespace, key.ViewName())
	if err == nil && describes(view, policy) {
		return true, nil
	}
	w.versions.forget(key)
	return false, unlessNotFound(err)
}

// bindingLags reports whether a view is about an earlier binding than was there when the wait began, as just after
// an eviction or a rebalance. seen may be nil. A binding that the caller may not read is no part of the caller's change.
func (w *Waiter) bindingLags(ctx context.Context, seen *prism.BindingReference) (bool, error) {
	if seen == nil || seen.Generation == 0 {
		return false, nil
	}
	key := model.BindingKey(seen.Namespace, seen.Name)
	live, err := w.versions.of(ctx, key)
	switch {
	case apierrors.IsForbidden(err):
		return false, nil
	case err == nil && live.Generation <= seen.Generation:
		return false, nil
	}
	w.versions.forget(key)
	return true, unlessNotFound(err)
}

// deletedPolicy returns a policy that a view still rests on although it is gone.
func (w *Waiter) deletedPolicy(ctx context.Context, status *prism.EffectiveBindingStatus) (*model.Key, error) {
	for _, key := range policiesOf(status) {
		_, err := w.versions.of(ctx, key)
		switch {
		case apierrors.IsNotFound(err):
			return &key, nil
		case err != nil && !apierrors.IsForbidden(err):
			return nil, err
		}
	}
	return nil, nil
}

func unlessNotFound(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
