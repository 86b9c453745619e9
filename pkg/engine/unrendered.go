package engine

import (
	"slices"

	"github.com/karmada-prism/prism/pkg/engine/advice"
	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/cleanup"
	"github.com/karmada-prism/prism/pkg/engine/depend"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/interpret"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/engine/rules"
	"github.com/karmada-prism/prism/pkg/engine/show"
	"github.com/karmada-prism/prism/pkg/store"
)

// placeOnly ends an evaluation with the stages that decide bindings. Their cost does not grow with the
// object's content, and their outcome does not depend on what an override writes.
func (e *Engine) placeOnly(r *store.Reader, in depend.Input, decision bind.Decision, answers interpret.Answers) *Result {
	subject, choice := in.Subject, in.Choice
	listing := depend.List(r, in, decision, answers, false)
	decision.Draft = listing.Draft
	leftBehind := cleanup.Plan(r, cleanup.Input{Subject: subject, Choice: choice, Decision: &decision, Unknown: listing.Unknown})
	writes, blockers := e.unlessBlocked(r, subject, choice, &decision, plan.Order(e.Mode, decision.Writes, leftBehind.Writes))
	var judged finding.List
	if len(rules.Selecting(r.Rules(), subject)) > 0 {
		judged = advice.Silence(r, subject.Meta(), rules.Judge(r, rules.Input{
			Settings: e.Settings, Subject: subject, Choice: choice, Decision: &decision,
			Schedule: e.place(r, subject, choice, &decision), Unrendered: true,
		}))
	}
	shown := show.Object(show.Input{
		Subject: subject, Choice: choice, Contests: e.Contests, Decision: &decision, Listing: &listing, Cleanup: leftBehind,
		Findings: slices.Concat(blockers, decision.Findings, listing.Findings, judged),
	})
	result := decided(subject, choice, &decision, writes, shown)
	result.Unrendered, result.reuse = true, reusable{answers: answers}
	return result
}
