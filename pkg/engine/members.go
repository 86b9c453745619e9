package engine

import (
	"cmp"
	"time"

	"github.com/karmada-prism/prism/pkg/engine/advice"
	"github.com/karmada-prism/prism/pkg/engine/health"
	"github.com/karmada-prism/prism/pkg/engine/show"
	"github.com/karmada-prism/prism/pkg/store"
)

// AddReports returns a result whose view has what members report now. It runs no stage and renders
// nothing. now is zero where no member reports, and there is then no health. recheck, unless it is
// zero, is when the answer changes by itself.
func (e *Engine) AddReports(r *store.Reader, result *Result, now time.Time) (_ *Result, recheck time.Time) {
	if result == nil {
		return nil, time.Time{}
	}
	result = cmp.Or(result.assumed, result)
	if result.View == nil {
		return result.withGaps(nil), time.Time{}
	}
	source, template := result.basis.Source, r.Reported(result.Key)
	reports := health.Read(r, health.Input{
		Settings: e.Settings, Interpreter: e.interpreter(), Records: e.Records,
		Template: source, Latest: template, Binding: result.Binding, Copies: result.Copies, Now: now,
		Awaited: result.awaited, AskedAt: result.askedAt(),
	})
	reports.Findings = advice.Silence(r, source, reports.Findings)
	reported := *result
	reported.HasHealth = !now.IsZero()
	reported.View = show.WithMembers(result.View, result.basis, show.Members{
		Copies: result.Copies, Reports: reports, HasHealth: reported.HasHealth, Template: template,
	})
	return reported.withGaps(r.Gaps()), reports.Recheck
}

// WithoutHealth returns the result as it is where no member reports.
func (r *Result) WithoutHealth() *Result {
	if r == nil || !r.HasHealth {
		return r
	}
	quiet := *r
	quiet.View, quiet.HasHealth = show.WithoutHealth(show.WithRefuted(r.View, r.basis)), false
	return &quiet
}

// askedAt is when Karmada was last given something to do for the object, in Unix seconds.
func (r *Result) askedAt() int64 {
	if r.Template == nil || r.Policy == nil {
		return 0
	}
	return max(r.Template.WrittenAt, r.Policy.WrittenAt)
}
