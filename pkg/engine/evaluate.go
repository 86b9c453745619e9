package engine

import (
	"fmt"
	"slices"

	"k8s.io/klog/v2"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/advice"
	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/cleanup"
	"github.com/karmada-prism/prism/pkg/engine/depend"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/guard"
	"github.com/karmada-prism/prism/pkg/engine/interpret"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/engine/place"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/engine/render"
	"github.com/karmada-prism/prism/pkg/engine/rules"
	"github.com/karmada-prism/prism/pkg/engine/show"
	"github.com/karmada-prism/prism/pkg/engine/works"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/store"
)

// Evaluate says what happens to one object and why. It returns nil if nothing
// is about that key. previous, if any, is the key's last result; it saves work
// and never changes the answer. The view lacks what members report: see AddReports.
func (e *Engine) Evaluate(r *store.Reader, key model.Key, previous *Result) (result *Result) {
	subject, found := r.Subject(key)
	if !found {
		return nil
	}
	defer func() {
		if cause := recover(); cause != nil {
			klog.ErrorS(nil, "Evaluation panicked", "object", key.String(), "cause", redact.Error(key, fmt.Sprint(cause)))
			result = resultOf(subject, show.Failure(subject))
		}
	}()
	if t := subject.Template; t != nil && !t.HasBody() && e.NeedsBody(r, &t.Meta) {
		return e.awaitBody(r, subject)
	}
	if own := e.controlPlaneObject(r, subject); own != nil {
		return own
	}
	if rule := e.placementRule(r, subject); rule != nil {
		return rule
	}
	var reuse reusable
	if previous != nil {
		reuse = previous.reuse
	}
	result, missedEdit := e.runStages(r, subject, reuse, false)
	// Only the Works can show an edit that was made while Prism was away, and it changes what bind decides.
	if missedEdit {
		result, _ = e.runStages(r, subject, result.reuse, true)
	}
	r.Need(store.InterpreterRanges()...)
	result.Gaps, result.ObserveOnly = r.Gaps(), e.Mode.Name == prism.ModeObserve
	return result
}

// runStages also reports whether the Works show a missed edit.
func (e *Engine) runStages(r *store.Reader, subject store.Subject, reuse reusable, missedEdit bool) (*Result, bool) {
	gates := e.Settings.Gates

	// Who holds the object, and what its binding should be.
	choice := match.Match(r, e.Settings, subject)
	answers := interpret.Ask(r, interpret.Input{
		Interpreter: e.interpreter(), Version: e.Settings.Version, Gates: gates, Subject: subject, Policy: choice.Next(),
	}, reuse.answers)
	decision := bind.Decide(r, bind.Input{
		Settings: e.Settings, Mode: e.Mode, Subject: subject, Choice: &choice, Answers: answers, MissedEdit: missedEdit,
	})
	preserved := guard.Preserve(r, e.Mode, subject, choice.Holder() != nil)
	forDepend := depend.Input{
		Version: e.Settings.Version, Gates: gates, Mode: e.Mode, Subject: subject, Choice: &choice, Preserved: preserved,
	}
	decision, notices := depend.Attach(r, forDepend, decision)
	decision.Draft = cleanup.Record(&choice, decision)

	if decision.ToRender() != nil && e.Renders != nil && !e.Renders(subject) {
		return e.placeOnly(r, forDepend, decision, answers), false
	}

	// Where it goes, what each cluster gets, and how the Works stand against that.
	schedule := e.place(r, subject, &choice, &decision)
	forRender := e.renderInput(subject.Template, decision.ToRender(), decision.Claim, answers.Revision)
	rendering := render.Render(r, forRender, schedule.Clusters, schedule.Predicted, reuse.variants)
	forWorks := works.Input{
		Gates: gates, Mode: e.Mode, Subject: subject, Choice: &choice, Decision: &decision, Rendering: rendering, Preserved: preserved,
	}
	comparison := works.Compare(r, forWorks)
	idle := works.Idle(r, forWorks)

	// What it takes along, which for a frozen object follows its Works, and what is left behind.
	listing := depend.List(r, forDepend, decision, answers, comparison.Rendered())
	decision.Draft = listing.Draft
	leftBehind := cleanup.Plan(r, cleanup.Input{
		Subject: subject, Choice: &choice, Decision: &decision, Unknown: listing.Unknown || comparison.Unknown(),
	})

	// A Work that cannot be written must not hold up the binding's own writes, so those come first.
	standing := e.followStanding(r, forWorks, forDepend, answers)
	writes := plan.Order(e.Mode, decision.Writes, schedule.Writes, comparison.Writes, standing, leftBehind.Writes, idle.Writes)
	writes, blockers := e.unlessBlocked(r, subject, &choice, &decision, writes)

	// From here on nothing decides a write.
	copies := comparison.Copies
	forAdvice := advice.Input{
		Mode: e.Mode, Records: e.Records, Subject: subject, Choice: &choice, Decision: &decision,
		Copies: copies, Surplus: slices.Concat(comparison.Surplus, idle.Surplus), Writes: writes,
		Settings: e.Settings, Interpreter: e.interpreter(), Schedule: schedule, Listing: &listing,
		Reviews: advice.Review(subject.Template, rendering.Variants, reuse.reviews),
	}
	revisions, misrevised := interpret.CheckRevisions(e.interpreter(), subject.Template, rendering.Shown)
	refusals := advice.Refusals(r, forAdvice)
	findings := slices.Concat(blockers, choice.Findings, decision.Findings, schedule.Findings, comparison.Findings, revisions,
		listing.Findings, leftBehind.Findings, idle.Findings, advice.OnObject(r, forAdvice),
		rules.OnRule(r, subject.Template), rules.Judge(r, rules.Input{
			Settings: e.Settings, Subject: subject, Choice: &choice, Decision: &decision, Schedule: schedule, Copies: copies,
			Dependencies: listing.Dependencies,
		}))
	shown := show.Object(show.Input{
		Subject: subject, Choice: &choice, Contests: e.Contests, Decision: &decision, Schedule: schedule, Copies: copies,
		Listing: &listing, Cleanup: leftBehind, Writes: writes, SetsReplicas: forRender.Revise != nil,
		Refused: len(refusals) > 0 || misrevised, Assumptions: advice.Assumptions(forAdvice),
		Unknown:  slices.ContainsFunc(blockers, finding.OneOf(finding.UnknownField)),
		Findings: advice.Silence(r, subject.Meta(), advice.WithoutGuesses(findings, refusals)),
	})

	result := decided(subject, &choice, &decision, writes, shown)
	result.Notices, result.Copies = notices, copies
	result.awaited = advice.Awaited(forAdvice, slices.Concat(findings, refusals))
	result.reuse = reusable{
		answers: answers, variants: rendering.Variants, reviews: forAdvice.Reviews,
		claim: decision.Claim, clusters: schedule.Clusters,
	}
	return result, comparison.MissedEdit
}

func (e *Engine) place(r *store.Reader, subject store.Subject, choice *match.Choice, d *bind.Decision) place.Schedule {
	return place.Place(r, place.Input{
		Settings: e.Settings, Subject: subject, Current: d.Current, Desired: d.ToRender(),
		Claimed: choice.Holder() != nil, Everywhere: works.Synced(e.Settings, subject.Template),
	})
}

// unlessBlocked returns the writes, or else the findings for which Prism makes none for an object.
func (e *Engine) unlessBlocked(
	r *store.Reader, subject store.Subject, choice *match.Choice, decision *bind.Decision, writes []plan.Write,
) ([]plan.Write, finding.List) {
	blockers := slices.Concat(bind.Contradictions(e.Settings.Gates, choice, decision), bind.UnknownFields(r, e.Mode, subject, choice, decision))
	if len(blockers) > 0 {
		return nil, blockers
	}
	return writes, nil
}

func (e *Engine) renderInput(t *model.Template, b *model.Binding, claim *model.Policy, revision uint64) render.Input {
	in := render.Input{
		Version: e.Settings.Version, Gates: e.Settings.Gates, Wildcards: e.Mode.Full(),
		Template: t, Claim: claim, Binding: b, Revision: revision, Substitute: e.Substitute,
	}
	if b != nil && b.Spec.IsWorkload() && (b.Spec.Replicas > 0 || !in.Version.Behavior().RevisesOnlyWithReplicas) {
		in.Revise = interpret.Reviser(e.interpreter(), t)
	}
	return in
}
