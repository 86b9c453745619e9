// Package rest is the REST storage of the karmada-prism.io API.
package rest

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/warning"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/show"
	"github.com/karmada-prism/prism/pkg/history/archive"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/server/watchcache"
)

// Backend computes the answers.
type Backend interface {
	Historian
	// Ready is false until the first sync.
	Ready() bool
	// Gaps returns those that bear on every view in a scope.
	Gaps(scope engine.Scope) []prism.Gap
	// Flush, Sync and SyncName deliver the changes that are due in all views, in
	// one namespace's, or in one EffectiveBinding.
	Flush()
	Sync(namespace string)
	SyncName(namespace, name string)
	// The others answer for the caller in ctx. Manifests and Schedule return nil if there is no such view.
	Manifests(ctx context.Context, namespace, name, cluster string) (*prism.Manifests, error)
	Schedule(ctx context.Context, namespace, name string) (*prism.Schedule, error)
	Preview(ctx context.Context, spec prism.PropagationPreviewSpec) (*prism.PropagationPreview, error)
	Drill(ctx context.Context, spec prism.DrillSpec) (prism.DrillStatus, error)
	Plan(ctx context.Context, spec prism.PlacementPlanSpec) (prism.PlacementPlanStatus, error)
}

// Group holds the views that the API group serves.
type Group struct {
	// Transitions, if set before use, returns those that the history has of an object's conditions.
	Transitions func(model.Key) []archive.Transition
	// MayReadAll, if set before use, refuses a caller who may not have a report on every namespace.
	MayReadAll func(context.Context) error
	// LacksNamespace, if set before use, reports whether one is known not to exist, and the caller may know that.
	LacksNamespace func(ctx context.Context, name string) bool
	// dating keeps SetResult and Redate from undoing each other.
	dating sync.Mutex

	bindings, clusterBindings *resource[binding]
	matches, clusterMatches   *resource[*prism.PolicyMatch]
	clusters                  *resource[*prism.EffectiveCluster]
	settings                  *resource[*prism.EffectiveSetting]
	changes, clusterChanges   *resource[change]
	simulations               map[string]rest.Storage
}

// New returns an empty group. Feed it with SetResult, SetMatch, SetCluster and SetChange. Each resource
// remembers so many changes for watches and paging.
func New(backend Backend, history int) *Group {
	return &Group{
		bindings:        newResource(backend, history, effectiveBindings),
		clusterBindings: newResource(backend, history, clusterEffectiveBindings),
		matches:         newResource(backend, history, policyMatches),
		clusterMatches:  newResource(backend, history, clusterPolicyMatches),
		clusters:        newResource(backend, history, effectiveClusters),
		settings:        newResource(backend, history, effectiveSettings),
		changes:         newResource(backend, history, propagationChanges),
		clusterChanges:  newResource(backend, history, clusterPropagationChanges),
		simulations:     newSimulations(backend),
	}
}

// Storage returns the REST storage by path.
func (r *Group) Storage() map[string]rest.Storage {
	storage := map[string]rest.Storage{
		r.bindings.plural:                       r.bindings,
		r.bindings.plural + "/manifests":        &manifests{r.bindings},
		r.bindings.plural + "/schedule":         &schedule{r.bindings},
		r.clusterBindings.plural + "/schedule":  &schedule{r.clusterBindings},
		r.clusterBindings.plural:                r.clusterBindings,
		r.clusterBindings.plural + "/manifests": &manifests{r.clusterBindings},
		r.matches.plural:                        r.matches,
		r.clusterMatches.plural:                 r.clusterMatches,
		r.clusters.plural:                       r.clusters,
		r.settings.plural:                       r.settings,
		r.changes.plural:                        r.changes,
		r.clusterChanges.plural:                 r.clusterChanges,
		"propagationreports":                    &reports{r, true},
		"clusterpropagationreports":             &reports{r, false},
	}
	for _, parent := range []string{r.changes.plural, r.clusterChanges.plural} {
		storage[parent+"/timeline"] = &timelines{r.changes, r.clusterChanges}
	}
	maps.Copy(storage, r.simulations)
	return storage
}

// SetResult serves an object's new result. Nil, or one with no view, removes it.
func (r *Group) SetResult(key model.Key, result *engine.Result) {
	r.dating.Lock()
	defer r.dating.Unlock()
	store, name := byScope(key, r.bindings, r.clusterBindings)
	if result == nil || result.View == nil {
		store.Delete(name)
		return
	}
	old := store.Get(name)
	if old == nil || old.Value.view != result.View || !slices.Equal(selecting(old.Value.relations), selecting(result.Relations)) {
		store.Put(name, r.dated(key, binding{view: result.View, relations: result.Relations}, old))
	}
}

// selecting leaves out the rivals, as a view lists those itself.
func selecting(relations show.Relations) (policies []selected) {
	for _, r := range relations.Own {
		if r.Selected {
			policies = append(policies, selected{r.Policy, r.Held, r.Lingers})
		}
	}
	return policies
}

// selected is what field selectors read of a relation.
type selected struct {
	policy        model.Key
	held, lingers bool
}

// SetMatch serves a policy's new PolicyMatch. Nil removes it.
func (r *Group) SetMatch(key model.Key, match *prism.PolicyMatch) {
	store, name := byScope(key, r.matches, r.clusterMatches)
	if match == nil {
		store.Delete(name)
		return
	}
	store.Put(name, match)
}

// SetCluster serves a cluster's new EffectiveCluster. Nil removes it.
func (r *Group) SetCluster(name string, view *prism.EffectiveCluster) {
	if view == nil {
		r.clusters.store.Delete(watchcache.Key{Name: name})
		return
	}
	r.clusters.store.Put(watchcache.Key{Name: name}, view)
}

func byScope[T any](key model.Key, namespaced, clusterScoped *resource[T]) (*watchcache.Store[T], watchcache.Key) {
	name := watchcache.Key{Namespace: key.Namespace, Name: key.ViewName()}
	if key.Namespace == "" {
		return clusterScoped.store, name
	}
	return namespaced.store, name
}

// gapsOnceReady refuses a request before the first sync, when an answer would pass for an empty control plane.
// It returns the gaps in the answer, and warns of them too.
func gapsOnceReady(ctx context.Context, backend Backend, scope engine.Scope) ([]prism.Gap, error) {
	if !backend.Ready() {
		return nil, NotReady()
	}
	return warnOf(ctx, backend.Gaps(scope)), nil
}

// warnOf makes warnings of gaps, as a table shows none, and returns them.
func warnOf(ctx context.Context, gaps []prism.Gap) []prism.Gap {
	for _, gap := range gaps {
		warning.AddWarning(ctx, "", oneLine(strings.TrimSuffix(gap.Message, ".")))
	}
	return gaps
}

// NotReady returns the error of a server that is still starting.
func NotReady() error {
	err := apierrors.NewServiceUnavailable("Prism is still reading the control plane: try again shortly")
	err.ErrStatus.Details = &metav1.StatusDetails{RetryAfterSeconds: 1}
	return err
}
