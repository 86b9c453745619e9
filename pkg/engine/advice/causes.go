package advice

import (
	"cmp"
	"slices"
	"strings"
	"time"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/events"
	"k8s.io/utils/ptr"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/store"
)

// Refusals returns the cause that Karmada, or Prism's own loop, gave in a Warning
// Event for a write that is still due.
func Refusals(r *store.Reader, in Input) finding.List {
	t := in.Subject.Template
	i := slices.IndexFunc(in.Writes, func(w plan.Write) bool {
		return w.Stock() || w.Job == prism.JobWorks || in.Mode.Allows(&w, in.Subject.Key)
	})
	if t == nil || i < 0 {
		return nil
	}
	// A quota's refusal is foreseen, and says more than its Event.
	if i := slices.IndexFunc(in.Schedule.Findings, finding.OneOf(finding.QuotaExceeded)); i >= 0 && in.Decision.Changing {
		return in.Schedule.Findings[i : i+1]
	}
	warnings := r.WarningsOn(&t.Meta)
	// The distributor reports a dependency's binding on the parent's.
	for _, parent := range in.Decision.Parents {
		warnings = append(warnings, slices.DeleteFunc(r.WarningsOn(&parent.Meta), func(w *model.Warning) bool {
			return w.Reason != events.EventReasonSyncScheduleResultToDependenciesFailed || !strings.Contains(w.Message, in.Decision.Key.Name)
		})...)
	}
	if len(warnings) == 0 {
		return nil
	}
	last := slices.MaxFunc(warnings, func(a, b *model.Warning) int { return cmp.Compare(a.Version(), b.Version()) })
	if last.Version() < lastChange(in) {
		return nil
	}
	due := &in.Writes[i]
	return finding.List{finding.WriteRefused.On(t).With(due.Target()).Says(
		"{related} cannot be written for {object}. The Event %s says: %s. Remove that cause; the write is retried, "+
			"and an edit of the object retries it at once.", last.Reason, strings.TrimSuffix(redact.Error(t.Key, last.Message), "."))}
}

// lastChange is the resource version before which a failure says nothing about the write that is due now.
func lastChange(in Input) uint64 {
	var version uint64
	if t := in.Subject.Template; t.Edited {
		version = t.EditedAt
	}
	if holder := in.Choice.Holder(); holder != nil && holder.Changed {
		version = max(version, holder.ChangedAt)
	}
	for _, fit := range in.Choice.Overrides {
		if fit.Policy.Changed {
			version = max(version, fit.Policy.ChangedAt)
		}
	}
	if b := in.Decision.Current; b != nil {
		version = max(version, model.Version(b.Spec.Resource.ResourceVersion))
	}
	return version
}

// WithoutGuesses drops the findings that guess why a write is still due, if there is a refusal that says.
func WithoutGuesses(findings, refusals finding.List) finding.List {
	if len(refusals) == 0 {
		return findings
	}
	isGuess := finding.OneOf(finding.BindingAwaitsEdit, finding.WorkDrifted)
	return append(slices.DeleteFunc(findings, isGuess), refusals...)
}

// evictions passes on what a binding says of each eviction under way.
func evictions(in Input) finding.List {
	b := in.Decision.Current
	if b == nil {
		return nil
	}
	var findings finding.ByCluster
	for _, task := range b.Spec.GracefulEvictionTasks {
		why := task.Reason
		if task.Message != "" {
			why += " (" + redact.Error(in.Subject.Key, task.Message) + ")"
		}
		if task.CreationTimestamp != nil {
			why += ", since " + task.CreationTimestamp.UTC().Format(time.RFC3339)
		}
		findings.Add(task.FromCluster, finding.Evicting.On(in.Subject.Meta()).With(b),
			"%s is evicting {object} from {clusters}: %s. %s. To bring it back, mend that cause, and once the task is gone from "+
				"{related}, have it scheduled again with a WorkloadRebalancer.", task.Producer, why, evictionEnd(task))
	}
	return findings.List()
}

func evictionEnd(task workv1alpha2.GracefulEvictionTask) string {
	switch {
	case ptr.Deref(task.SuppressDeletion, false):
		return "The old copy stays until you set suppressDeletion to false on the task"
	case karmada.PurgesDirectly(task):
		return "The old copy is deleted before a new one is made"
	}
	return "The old copy goes once the new ones are healthy, or the grace period ends"
}
