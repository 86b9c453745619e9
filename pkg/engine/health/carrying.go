package health

import (
	"cmp"
	"slices"
	"strings"
	"time"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	"github.com/karmada-io/karmada/pkg/events"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
)

// Karmada tells only in Events that it fails to carry a status from a member to the template.

// In seconds: a failure counts once it has lasted for lasting, and Karmada may hold an Event back for eventPause.
const lasting, eventPause = 5, 300

// leastAttempts is fewer than Karmada makes in that time, and tells a lasting failure from two brief ones.
const leastAttempts = 6

// recurring returns the newest Warning of a failure that goes on, or nil. A success leaves no sign if it has nothing
// new to write. But Karmada doubles its pause with each retry, so a failure that is overdue has ended.
func (x *reading) recurring(object *model.Meta, reason string) *model.Warning {
	warnings := slices.DeleteFunc(x.reader.StatusWarningsOn(object, reason), func(w *model.Warning) bool {
		return w.Version() < model.Version(object.ResourceVersion)
	})
	last := newest(warnings)
	if last == nil {
		return nil
	}
	first := slices.MinFunc(warnings, func(a, b *model.Warning) int { return cmp.Compare(a.FirstAt, b.FirstAt) })
	lasted := last.LastAt - first.FirstAt
	var attempts int64
	for _, w := range warnings {
		attempts += w.Count
	}
	if lasted < lasting || attempts < leastAttempts || !x.before(last.LastAt, time.Duration(min(2*lasted, longestRetry)+eventPause)*time.Second) {
		return nil
	}
	return last
}

func newest(warnings []*model.Warning) *model.Warning {
	if len(warnings) == 0 {
		return nil
	}
	return slices.MaxFunc(warnings, func(a, b *model.Warning) int { return cmp.Compare(a.Version(), b.Version()) })
}

// notCollected is for a member's object on which the interpreter fails. warning is nil if the Event is gone.
func (x *reading) notCollected(work *model.Work, task string, warning *model.Warning) verdict {
	lack := "Karmada's interpreter fails to " + task
	if warning != nil {
		lack += ": " + x.masked(work, warning.Message)
	}
	x.findings.Add(work.Cluster, finding.StatusNotCollected.On(x.Template),
		"Nothing is known of {object} in {clusters}, as %s. Correct the script or webhook for its kind.", lack)
	return unknown(lack)
}

// notWritten reports a template whose status Karmada cannot bring up to date.
func (x *reading) notWritten(template *model.Template) finding.List {
	failure := x.recurring(&template.Meta, events.EventReasonAggregateStatusFailed)
	if failure == nil {
		return nil
	}
	customized := x.customized(configv1alpha1.InterpreterOperationAggregateStatus)
	fix := "Add a ResourceInterpreterCustomization whose statusAggregation gives a valid status"
	switch {
	case customized:
		fix = "Correct the script or webhook that aggregates the status of its kind"
	case template.GroupKind() == jobKind:
		fix = "So the Job never ends on the control plane. Install " + aboutRolloutStatus
	}
	return finding.List{finding.StatusNotWritten.On(x.Template).Says(
		"Karmada cannot write the status of {object}, so it does not say what the members report. The Event %s says: %s. %s.",
		failure.Reason, strings.TrimSuffix(redact.Error(template.Key, failure.Message), "."), fix)}
}
