package webhook

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// judgement is what is known of the harm in a change.
type judgement struct {
	// removals and losses count the objects that leave a cluster, and those that lose data. With gaps, they may be too low.
	removals, losses int
	gaps             []prism.Gap
	// breaches counts the objects that come to violate a PlacementRule. breach tells of the first.
	breaches int
	breach   string
	// lines tell of the objects that the caller may get. hidden is set if there are others.
	lines  []string
	hidden bool
	// reviewable is set if a whole preview is worth a try. invalid is set if Karmada's own webhook should refuse the change.
	reviewable, invalid bool
}

// unjudged returns the judgement of a change that could not be simulated.
func unjudged(err error) (j judgement) {
	cause := "it failed"
	switch {
	case errors.Is(err, context.DeadlineExceeded), apierrors.IsTimeout(err), apierrors.IsTooManyRequests(err):
		cause = "it took more than a second"
	case apierrors.IsServiceUnavailable(err):
		cause = "it is not in step with Karmada"
	case apierrors.IsRequestEntityTooLargeError(err):
		cause = "the change is too large"
	case apierrors.IsInvalid(err), apierrors.IsBadRequest(err), apierrors.IsForbidden(err):
		cause, j.invalid = "it expects Karmada to refuse it: "+err.Error(), true
	}
	j.gaps = []prism.Gap{{Reason: prism.GapNotSimulated, Message: cause}}
	return j
}

// cause names the first gap. That of a simulation may be about objects that the caller may not get, so it has only its reason.
func (j judgement) cause() string {
	if j.reviewable && j.gaps[0].Reason != prism.GapRulesUnjudged {
		return "it cannot follow every object: " + string(j.gaps[0].Reason)
	}
	return j.gaps[0].Message
}

// warnings returns some lines, cut to what the API server passes on, and what they leave out.
func (j judgement) warnings(lines []string) (warnings []string) {
	const most = 10
	if len(j.gaps) > 0 && !j.invalid {
		warnings = append(warnings, "Prism could not preview this change, as "+j.cause()+"; see kubectl prism diff")
	}
	warnings = append(warnings, lines[:min(len(lines), most)]...)
	if len(lines) > most {
		warnings = append(warnings, "there is more; kubectl prism diff shows it all")
	}
	if j.hidden {
		warnings = append(warnings, "this puts objects at risk that you may not get")
	}
	return warnings
}
