package engine

import (
	"time"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// patience is how long Karmada may take to act on an object. It looks for new kinds twice in that time.
const patience = time.Minute

// awaited is the finding for a write that Karmada has yet to make. It is shown only if the wait lasts.
type awaited struct {
	finding *prism.Finding
	// since is zero until the first look at the clock.
	since time.Time
}

// after dates the wait. Of an object that is new to the store, only its age and its policy's tell.
func (a awaited) after(previous, result *Result) awaited {
	switch {
	case a.finding == nil:
	case previous != nil:
		a.since = previous.awaited.since
	case result.Template.Created.Before(&result.Policy.Created):
		a.since = result.Policy.Created.Time
	default:
		a.since = result.Template.Created.Time
	}
	return a
}

// at starts the wait if it has no date, and returns when its finding is due. That is zero if there is none.
func (a *awaited) at(now time.Time) (due time.Time) {
	if a.finding == nil || now.IsZero() {
		return time.Time{}
	}
	if a.since.IsZero() {
		a.since = now
	}
	return a.since.Add(patience)
}
