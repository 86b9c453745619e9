package preview

import (
	"context"
	"slices"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
)

// comparison holds the two settled states.
type comparison struct {
	*request
	before, after viewedState
	// evaluated holds the results that the change had made anew, and preserved the Works whose objects stayed.
	evaluated map[model.Key]*engine.Result
	preserved map[model.Key]bool
}

func (q *request) compare(before, after *memo.Views) *comparison {
	return &comparison{
		request: q,
		before:  viewedState{before, redact.Viewer{May: q.May}, controllers.UndecidedIn(before)},
		after:   viewedState{after, redact.Viewer{May: q.May, Supplied: q.supplied}, controllers.UndecidedIn(after)},
	}
}

// effects returns those that the caller may see, and notes the gaps of the objects that the change reaches.
func (c *comparison) effects(ctx context.Context, wasUnsettled, unsettled map[model.Key]bool) (effects []*effect, err error) {
	c.noteUnviewed()
	c.addNamespaces()
	orderRisks, err := c.orderRisks(ctx)
	if err != nil {
		return nil, err
	}
	for key := range orderRisks {
		c.evaluated[key] = c.after.views.Result(key)
	}
	for _, key := range sorted(c.evaluated) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if c.hidesRule(key) {
			continue
		}
		before, after := c.before.views.Result(key), c.evaluated[key]
		gaps, blind := c.gapsOf(before, after)
		if unsettled[key] {
			gaps, blind = []prism.Gap{controllers.Unsettled.On(key.Reference())}, true
		}
		reached := unsettled[key] && !wasUnsettled[key] || len(gaps) > 0 && (c.reaches(before) || c.reaches(after))
		if !c.visible(key) {
			if reached || orderRisks[key].message != "" || c.mayAffectHidden(before, after) ||
				len(newViolations(before, after)) > 0 {
				c.noteHidden(key)
			}
			continue
		}
		var e *effect
		if !blind {
			e = c.withBrokenRules(c.effectOn(key, before, after, orderRisks[key]), before, after)
		}
		if e != nil {
			effects = append(effects, e)
		}
		if e != nil || reached {
			c.gaps = append(c.gaps, gaps...)
		}
	}
	return effects, nil
}

// gapsOf returns those of an object. It is blind if they leave nothing that could be shown.
func (c *comparison) gapsOf(before, after *engine.Result) (gaps []prism.Gap, blind bool) {
	for i, result := range []*engine.Result{before, after} {
		if result == nil || result.View == nil || c.LossesOnly && result.AwaitsBody && result.Binding == nil {
			continue
		}
		undecided := []controllers.Undecided{c.before.undecided, c.after.undecided}[i]
		gaps = slices.Concat(gaps, undecided.Gaps(result))
		blind = blind || undecided.Unplaced[result.Key] || result.Undecided()
		// A change of a script is there to mend what the old one could not tell.
		if i > 0 || c.newInterpreter == nil {
			gaps = append(gaps, verdict.OnOutcome(&result.View.Status)...)
		}
	}
	return gaps, blind
}

// reaches reports whether the change is to an object, to a policy that selects it, or to the like of its parents.
// An object with a gap shows no effect, as no write is planned for it, but has one as soon as the gap closes.
func (c *comparison) reaches(result *engine.Result) bool {
	if c.reachesDirectly(result) {
		return true
	}
	return result != nil && result.View != nil && slices.ContainsFunc(result.View.Status.RequiredBy, func(parent prism.ObjectReference) bool {
		return c.reachesDirectly(c.before.views.Result(model.KeyFor(parent))) || c.reachesDirectly(c.after.views.Result(model.KeyFor(parent)))
	})
}

func (c *comparison) reachesDirectly(result *engine.Result) bool {
	if result == nil {
		return false
	}
	for relation := range result.Relations.All() {
		harmless := c.LossesOnly && karmada.IsOverride(relation.Policy.Kind) && (result.Unrendered || result.Binding == nil)
		if relation.Selected && c.changed[relation.Policy] && !harmless {
			return true
		}
	}
	placed := result.Policy != nil || result.Binding != nil
	return c.changed[result.Key] || result.Policy != nil && c.changed[result.Policy.Key] ||
		placed && (c.steersAll() || slices.Contains(c.reinterpreted, result.Key))
}

// changes reports whether the request changes one of Karmada's objects of these kinds.
func (q *request) changes(kinds ...string) bool {
	return slices.ContainsFunc(kinds, func(kind string) bool { return q.changedKinds[kind] })
}

// steersAll reports whether the change can move any object, or judge it anew.
func (q *request) steersAll() bool {
	return q.switches || q.changes(karmada.KindCluster, model.RuleKind.Kind)
}
