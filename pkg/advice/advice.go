// Package advice holds the findings that judge a result, or several together.
// They never change a write.
package advice

import (
	"slices"

	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/interpret"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/engine/report"
	"github.com/karmada-prism/prism/pkg/engine/works"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/state"
)

// Input is what the stages made of one object.
type Input struct {
	Settings    karmada.Settings
	Interpreter interpret.Interpreter
	Mode        plan.Mode
	Records     plan.Records
	Subject     state.Subject
	Choice      *match.Choice
	Decision    *bind.Decision
	Copies      []works.Copy
	// Surplus are the Works in clusters that their binding has left.
	Surplus []*state.Work
	Writes  []plan.Write
}

// OnObject returns the advice about one object. What it reads through r is
// recorded, so the advice is made again when that changes.
func OnObject(r *state.Reader, in Input) finding.List {
	return slices.Concat(
		surplusWorks(in),
		lingeringWorks(in.Subject),
		ignoredOverrides(in),
		nearMiss(in),
		invalidOnUnmatch(in.Choice.Holder()),
		heldWrites(r, in),
		unknownIgnores(in.Subject.Meta()),
		autoscalers(r, in),
		syncedNamespace(r, in),
		standaloneWorks(in),
		evictions(in),
	)
}

// PolicyInput is a policy, and the objects that bear on it.
type PolicyInput struct {
	Settings karmada.Settings
	Mode     plan.Mode
	Policy   *state.Policy
	Related  []report.Related
}

// OnPolicy returns the advice about a policy.
func OnPolicy(_ *state.Reader, in PolicyInput) finding.List {
	return slices.Concat(selectorFaults(in.Mode, in.Policy), invalidOnUnmatch(in.Policy), unknownIgnores(&in.Policy.Meta))
}
