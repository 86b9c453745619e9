package direct

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/server/rest"
	"github.com/karmada-prism/prism/pkg/store"
)

// pendingViews keeps changed views from the registry until all that they depend on
// has been read, so that no watch sees one that is only half made.
type pendingViews struct {
	mu       sync.Mutex
	results  map[model.Key]*engine.Result
	matches  map[model.Key]memo.Change
	clusters map[string]*prism.EffectiveCluster
	// policies has the labels of every policy's view.
	policies map[model.Key]labels.Set
	// served has the objects whose views are in the registry.
	served sets.Set[model.Key]
}

func newPendingViews(v *memo.Views) *pendingViews {
	p := &pendingViews{
		results: map[model.Key]*engine.Result{}, matches: map[model.Key]memo.Change{},
		clusters: map[string]*prism.EffectiveCluster{}, policies: map[model.Key]labels.Set{}, served: sets.New[model.Key](),
	}
	v.Subscribe(func(c memo.Change) {
		p.mu.Lock()
		defer p.mu.Unlock()
		switch {
		case c.NewMatch != nil:
			p.matches[c.Key], p.policies[c.Key] = c, c.NewMatch.Labels
		case c.OldMatch != nil:
			p.matches[c.Key] = c
			delete(p.policies, c.Key)
		default:
			p.results[c.Key] = c.New
		}
	})
	v.SubscribeClusters(func(c memo.ClusterChange) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.clusters[c.Name] = c.New
	})
	return p
}

// namespacesOfPolicies returns those of the policies in question. The empty one stands for the cluster-wide ones.
func (p *pendingViews) namespacesOfPolicies(q question) sets.Set[string] {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.namespacesOf(q, func(model.Key) bool { return true })
}

func (p *pendingViews) namespacesOf(q question, include func(policy model.Key) bool) sets.Set[string] {
	namespaces := sets.New[string]()
	for key := range p.policies {
		if p.asksForPolicy(q, key) && include(key) {
			namespaces.Insert(key.Namespace)
		}
	}
	return namespaces
}

func (p *pendingViews) asksForPolicy(q question, key model.Key) bool {
	return q.family == policies && q.covers(key) && q.labels.Matches(p.policies[key])
}

func (p *pendingViews) asksForObject(q question, result *engine.Result) bool {
	if q.family != objects || !q.covers(result.Key) {
		return q.family == clusters
	}
	// The registry may have a view from a time when its labels matched.
	return result.View == nil || q.labels.Matches(labels.Set(result.View.Labels)) || p.served.Has(result.Key)
}

// release hands the complete views to the registry, and returns what those in question still need.
func (p *pendingViews) release(q question, to *rest.Group) []store.Range {
	p.mu.Lock()
	defer p.mu.Unlock()
	unread := sets.New[store.Range]()
	need := func(gaps []store.Gap) {
		for _, gap := range gaps {
			if isUnread(gap) {
				unread.Insert(gap.Range)
			}
		}
	}
	// Only a Work shows that an object still has the changes of an override that let go of it.
	var overridden sets.Set[string]
	if q.family == policies {
		overridden = p.namespacesOf(q, isOverridePolicy)
	}
	for key, result := range p.results {
		switch {
		case result == nil || !slices.ContainsFunc(result.Gaps, isUnread):
			to.SetResult(key, result)
			delete(p.results, key)
			p.served.Insert(key)
			if result == nil {
				p.served.Delete(key)
			}
		case p.asksForObject(q, result) || result.Binding != nil && overridden.HasAny(key.Namespace, ""):
			need(result.Gaps)
		}
	}
	for key, change := range p.matches {
		switch {
		case !slices.ContainsFunc(change.MatchGaps, isUnread):
			to.SetMatch(key, change.NewMatch)
			delete(p.matches, key)
		case p.asksForPolicy(q, key):
			need(change.MatchGaps)
		}
	}
	if q.family == clusters && len(unread) == 0 {
		for name, view := range p.clusters {
			to.SetCluster(name, view)
		}
		clear(p.clusters)
	}
	return unread.UnsortedList()
}

func isUnread(gap store.Gap) bool { return gap.Cause == "" }

func isOverridePolicy(key model.Key) bool {
	return karmada.IsOverride(key.Kind)
}
