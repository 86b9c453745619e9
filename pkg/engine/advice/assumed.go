package advice

import (
	"slices"
	"strings"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/karmada"
)

// Assumptions says which gates decide what happens to an object, although nothing told their value.
// It leaves out those for which its policy has the finding SettingAssumed.
func Assumptions(in Input) (assumed []string) {
	holder, t := in.Choice.Holder(), in.Subject.Template
	decides := func(gate karmada.Gate, does bool) {
		if does && in.Settings.AssumesGate(gate) {
			assumed = append(assumed, in.Settings.GateAssumption(gate))
		}
	}
	decides(karmada.PropagateDeps, len(in.Listing.Dependencies)+len(in.Decision.Parents) > 0)
	if holder == nil {
		return assumed
	}
	decides(karmada.PriorityBasedScheduling,
		holder.Propagation.SchedulePriority != nil && in.Settings.Gates.Enabled(karmada.PriorityBasedScheduling))
	decides(karmada.MultiplePodTemplatesScheduling, t.Group != "" &&
		in.Interpreter.HookEnabled(t.GroupVersionKind(), configv1alpha1.InterpreterOperationInterpretComponent))
	return assumed
}

// Awaited returns the finding for an object whose claim or binding Karmada has yet to write, in case
// that lasts. What Karmada leaves undone proves nothing of its flags, so it names the possible causes.
func Awaited(in Input, findings finding.List) *prism.Finding {
	i := slices.IndexFunc(in.Writes, func(w plan.Write) bool {
		return w.By == plan.Karmada && (w.Type == plan.Claim || w.Type == plan.UpdateBinding)
	})
	explained := finding.OneOf(finding.WriteRefused, finding.BindingAwaitsEdit, finding.QuotaExceeded)
	if i < 0 || in.Mode.Full() || in.Choice.Holder() == nil || slices.ContainsFunc(findings, explained) {
		return nil
	}
	const behind = "karmada-controller-manager may be stopped or behind"
	facts := finding.AwaitingKarmada.On(in.Subject.Meta()).With(in.Choice.Holder())
	if due := &in.Writes[i]; due.Type == plan.Claim {
		return new(facts.Says("{related} selects {object}, and Karmada has not claimed it. "+behind+", or may skip this "+
			"namespace or kind. If it does, give Prism its --%s and --%s.", karmada.SkippedNamespacesFlag, karmada.SkippedAPIsFlag))
	} else if assumed := Assumptions(in); len(assumed) > 0 {
		return new(facts.Says("Karmada has not had the binding of {object} %s. "+behind+", or may have a gate off. %s",
			due.Message, strings.Join(assumed, " ")))
	}
	return nil
}
