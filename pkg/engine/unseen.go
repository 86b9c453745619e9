package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/engine/rules"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Scope is what a question is about.
type Scope struct {
	// Namespace is empty for all.
	Namespace string
	// Selectors picks the policies whose objects are all in question. It is nil if only objects that were seen are.
	Selectors func(*model.Policy) bool
}

// AllPolicies is the Selectors of a question about every object that is propagated.
func AllPolicies(p *model.Policy) bool { return p.Propagation != nil }

// Unseen returns the gaps that no view has, as they are about objects that the store lacks. An object that
// no policy can select goes nowhere, so it leaves no gap.
func (e *Engine) Unseen(r *store.Reader, scope Scope) (gaps []prism.Gap) {
	inQuestion, propagating := selectorsIn(r, scope), selectorsIn(r, Scope{scope.Namespace, AllPolicies})
	selected := func(covers func(scopedSelector) bool) bool {
		return slices.ContainsFunc(inQuestion(), covers) && slices.ContainsFunc(propagating(), covers)
	}
	gaps = rules.Gaps(r)
	for _, unread := range r.Unread() {
		key := unread.Key
		selects := func(s scopedSelector) bool { return s.maySelect(key) }
		// A Work is in its cluster's namespace, whichever its object is in.
		inScope := model.Overlap(key.Namespace, scope.Namespace) || key.Kind == karmada.KindWork
		if inScope && key.GroupKind() != model.RuleKind && (unread.Steers || selected(selects)) {
			gaps = append(gaps, unread.Gap)
		}
	}
	if scope.Selectors == nil {
		return gaps
	}
	for _, group := range r.Undiscovered() {
		// The groups of metrics, which are often down, hold nothing that can be propagated.
		skipped := e.Settings.Skips.API(schema.GroupVersionKind{Group: group}) != "" || karmada.OwnsGroup(group) || strings.HasSuffix(group, "metrics.k8s.io")
		if !skipped && selected(func(s scopedSelector) bool { return s.coversGroup(group) }) {
			gaps = append(gaps, notRead(fmt.Sprintf("Discovery fails for the API group %s, of which a policy may select objects.", group)))
		}
	}
	needed := store.PolicyRanges(scope.Namespace)
	for _, kind := range r.Kinds() {
		version := kind.WithVersion(kind.Version)
		inScope := kind.Namespaced || scope.Namespace == ""
		switch {
		case kind.Synced && !r.Partial(), !inScope, !karmada.Watched(version), e.Settings.Skips.API(version) != "":
		case !selected(func(s scopedSelector) bool { return match.Covers(s.Selector, kind) }):
		case kind.Synced:
			needed = append(needed, store.RangeOf(kind.GroupKind, scope.Namespace))
		default:
			gaps = append(gaps, notRead(fmt.Sprintf("Prism has no complete list of the kind %s, which a policy selects.", kind.GroupKind)))
		}
	}
	if refused := r.Refused(needed...); len(refused) > 0 {
		gaps = append(gaps, finding.NotSeen(refused))
	}
	return gaps
}

func notRead(message string) prism.Gap {
	return prism.Gap{Reason: prism.GapNotRead, Message: message, Remedy: finding.KindUnknown.Fix}
}

// scopedSelector is a selector with the namespace that it reaches, which is empty for all.
type scopedSelector struct {
	*model.Selector
	namespace string
}

func (s scopedSelector) maySelect(key model.Key) bool {
	return (model.IsAny(s.Kind) || s.Kind == key.Kind) && model.Overlap(s.Name, key.Name) && model.Overlap(s.namespace, key.Namespace)
}

func (s scopedSelector) coversGroup(group string) bool {
	return model.IsAny(s.APIVersion) || s.GroupVersionKind().Group == group
}

// selectorsIn returns them when first asked, as that reads the whole store.
func selectorsIn(r *store.Reader, scope Scope) func() []scopedSelector {
	return sync.OnceValue(func() (selectors []scopedSelector) {
		if scope.Selectors == nil {
			return nil
		}
		for object := range r.All() {
			p, isPolicy := object.(*model.Policy)
			if !isPolicy || !scope.Selectors(p) {
				continue
			}
			all := p.Selectors
			if len(all) == 0 {
				all = model.CompileSelectors(p.Namespace, []policyv1alpha1.ResourceSelector{{}})
			}
			for i := range all {
				if s := (scopedSelector{&all[i], cmp.Or(p.Namespace, all[i].Namespace)}); model.Overlap(s.namespace, scope.Namespace) {
					selectors = append(selectors, s)
				}
			}
		}
		return selectors
	})
}
