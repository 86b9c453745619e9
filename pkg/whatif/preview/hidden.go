package preview

import (
	"cmp"
	"slices"

	"github.com/karmada-io/karmada/pkg/util"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/guard"
	"github.com/karmada-prism/prism/pkg/engine/works"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
)

// The code here keeps an answer from depending on what its caller may not get. Such an object is placed and never
// rendered, and such an override is rendered with stand-ins for its values.

// renders is the engine's Renders.
func (q *request) renders(subject store.Subject) bool {
	switch {
	case q.ctx.Err() != nil:
		return false
	case q.LossesOnly:
		return q.mayLoseDataByScaling(subject) || q.mayBreakRuleByScaling(subject)
	}
	return q.visible(subject.Key)
}

// mayLoseDataByScaling picks the objects of which only the manifests say whether they lose data.
func (q *request) mayLoseDataByScaling(subject store.Subject) bool {
	if subject.Template == nil {
		return false
	}
	kind := subject.Key.GroupKind()
	if guard.DataLoss(kind, subject.Template.JSON, guard.WhenClusterLost) == "" {
		return false
	}
	byOverride := func(w *model.Work) bool {
		overridden := cmp.Or(w.Annotations.Get(util.AppliedOverrides), w.Annotations.Get(util.AppliedClusterOverrides)) != ""
		return overridden && dataLoss(w, guard.WhenScaled) != ""
	}
	return guard.DataLoss(kind, subject.Template.JSON, guard.WhenScaled) != "" ||
		q.changes(karmada.KindOverridePolicy, karmada.KindClusterOverridePolicy) || slices.ContainsFunc(subject.Works, byOverride)
}

// substitute is the engine's Substitute.
func (q *request) substitute(p *model.Policy) *model.Policy {
	if q.visible(p.Key) {
		return p
	}
	standIn, made := q.standIns.Load(p)
	if !made {
		standIn, _ = q.standIns.LoadOrStore(p, redact.StandIn(p, redact.FirstSeries))
	}
	return standIn.(*model.Policy)
}

// hasStandIns reports whether an override that the caller may not get selects an object. The result may be nil.
func (q *request) hasStandIns(v *memo.Views, result *engine.Result) bool {
	return q.May != nil && result != nil && slices.ContainsFunc(v.TemplateOf(result).Overrides, func(key model.Key) bool { return !q.visible(key) })
}

// forgetWithheld has the Works in question rendered anew with stand-ins, on both sides of the change.
func (q *request) forgetWithheld(before, after *controllers.Simulation) error {
	var keys []model.Key
	for key, result := range after.Evaluated() {
		if (q.hasStandIns(after.Views(), result) || q.hasStandIns(before.Views(), before.Views().Result(key))) && q.visible(key) {
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 {
		return nil
	}
	for _, s := range []*controllers.Simulation{before, after} {
		s.Prompt(keys)
		if _, err := s.Converge(q.ctx); err != nil {
			return err
		}
	}
	return nil
}

// opaque reports whether a Work still holds the real values of an override that the caller may not get,
// as when Karmada leaves it as it is.
func (c *comparison) opaque(s side, cluster string) bool {
	w := s.works[cluster]
	if w == nil || c.May == nil {
		return false
	}
	byCluster := func(planned works.Copy, name string) int { return cmp.Compare(planned.Cluster, name) }
	if i, found := slices.BinarySearchFunc(s.result.Copies, cluster, byCluster); found {
		planned := s.result.Copies[i]
		rendered := planned.Variant != nil && planned.Variant.Err == nil
		if rendered && len(planned.Paths) == 0 && planned.Work != nil && planned.Work.Manifest == w.Manifest {
			return false
		}
	}
	return redact.Viewer{May: c.May}.Withholds(s.result.Key, w)
}

// withoutStandIns returns the findings less those that only a stand-in may have caused.
func (q *request) withoutStandIns(findings []prism.Finding) []prism.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f prism.Finding) bool {
		withheld := f.Details != nil && karmada.IsOverride(f.Details.Object.Kind) && !q.visible(model.KeyFor(f.Details.Object))
		return f.Reason != finding.OverrideFailed.Code && (withheld || redact.MayHoldStandIn(f.Message))
	})
}

var restsOnWithheld = prism.Gap{
	Reason: prism.GapNotVisible, Message: "What becomes of these depends on the values of an override that you may not get.",
	Remedy: "Ask for the right to get it.",
}

// mayAffectHidden reports whether the change can reach an object that was not rendered.
func (c *comparison) mayAffectHidden(before, after *engine.Result) bool {
	generation := func(result *engine.Result) int64 {
		if result == nil || result.Binding == nil {
			return 0
		}
		return result.Binding.Generation
	}
	overridden := func(v *memo.Views, result *engine.Result) bool {
		return result != nil && result.Binding != nil && slices.ContainsFunc(v.TemplateOf(result).Overrides, func(key model.Key) bool {
			return c.changed[key] || c.steersAll()
		})
	}
	newlyWanted := after != nil && after.AwaitsBody && (before == nil || !before.AwaitsBody)
	return newlyWanted || !footingOf(before).equal(footingOf(after)) || generation(before) != generation(after) ||
		overridden(c.before.views, before) || overridden(c.after.views, after)
}

// noteHidden says that there are other objects only where the caller's views show them anyway.
func (q *request) noteHidden(key model.Key) {
	where := "namespace " + key.Namespace
	if key.Namespace == "" || !q.seesViews(key.Namespace) {
		if where = "no namespace"; !q.seesViews("") {
			return
		}
	}
	q.gaps = append(q.gaps, prism.Gap{
		Reason: prism.GapNotVisible, Message: "The change may also affect objects in " + where + " that you may not get.", Remedy: askForObjects,
	})
}

const askForObjects = "Ask for the right to get them, or have someone who may run this."

// noteUnviewed says, where the caller has no views, that there may be other objects, whether or not there are.
func (q *request) noteUnviewed() {
	gap := prism.Gap{Reason: prism.GapNotVisible, Message: "What the change does to objects that you may not get is left out.", Remedy: askForObjects}
	for _, key := range sorted(q.named) {
		if !q.seesViews(key.Namespace) {
			q.leaveOut(key, gap)
		}
	}
	if q.switches && !q.seesViews("") {
		q.gaps = append(q.gaps, gap)
	}
}

func (q *request) seesViews(namespace string) bool {
	return q.May.Allows(model.Key{Group: prism.GroupName, Kind: "EffectiveBinding", Namespace: namespace})
}
