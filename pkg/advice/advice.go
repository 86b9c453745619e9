// Package advice holds the findings that judge a result, or several together.
// They never change a write.
package advice

import (
	"slices"

	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/engine/works"
	"github.com/karmada-prism/prism/pkg/state"
)

// Input is what the stages made of one object.
type Input struct {
	Mode     plan.Mode
	Records  plan.Records
	Subject  state.Subject
	Choice   *match.Choice
	Decision *bind.Decision
	Copies   []works.Copy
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
	)
}

// OnPolicy returns the advice about a policy by itself.
func OnPolicy(mode plan.Mode, p *state.Policy) finding.List {
	return slices.Concat(selectorFaults(mode, p), invalidOnUnmatch(p))
}
