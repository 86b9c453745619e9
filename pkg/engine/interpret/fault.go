package interpret

import (
	"cmp"
	"errors"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/render"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

// Fault is the error of a user's script or webhook that ran to its end and is wrong, as it is for Karmada too.
// Any other error says only that Prism has no answer.
type Fault struct {
	// Script is nil for a webhook.
	Script *Script
	// Misrevised is set if ReviseReplica gave an answer, and that lacks the replicas.
	Misrevised bool
	Err        error
}

func (f *Fault) Error() string { return f.Err.Error() }

// Script says where one is written.
type Script struct{ Customization, Field string }

// Reference names the customization.
func (s *Script) Reference() prism.ObjectReference {
	return model.Key{Group: configv1alpha1.GroupName, Kind: karmada.KindCustomization, Name: s.Customization}.Reference()
}

// Failure reports a question about a template that has no answer.
func Failure(t *model.Template, question string, err error) prism.Finding {
	if fault := (*Fault)(nil); errors.As(err, &fault) && fault.Script != nil {
		return finding.ScriptFailed.On(fault.Script).At("%s", fault.Script.Field).With(t).Says(
			"{object} cannot tell Karmada the %s of {related}: %v. Mend {field}.", question, err)
	}
	return finding.InterpreterFailed.On(t).Says("The resource interpreter has not told the %s of {object}: %v. "+
		"If this lasts, check the customization or webhook for %s.", question, err, t.Kind)
}

// CheckRevisions reports the clusters to which a user's ReviseReplica gives other replicas than are scheduled, and
// whether there are any. Karmada sends such a manifest all the same, so this changes no write.
func CheckRevisions(i Interpreter, t *model.Template, targets []render.Target) (findings finding.List, wrong bool) {
	if len(targets) == 0 || !i.Customized(t.GroupVersionKind(), configv1alpha1.InterpreterOperationReviseReplica) ||
		!i.HookEnabled(t.GroupVersionKind(), configv1alpha1.InterpreterOperationInterpretReplica) {
		return nil, false
	}
	var first *Fault
	var clusters []string
	for _, target := range targets {
		// A script that is right may keep a replica that does not scale, such as a Ray cluster's head.
		if target.Variant.Err != nil || !target.Variant.Sized() || target.Replicas == 0 {
			continue
		}
		var fault *Fault
		switch err := i.Recount(t, int64(target.Replicas)); {
		case errors.As(err, &fault) && fault.Misrevised:
			first, clusters = cmp.Or(first, fault), append(clusters, target.Name)
		case err != nil:
			findings = append(findings, Failure(t, "replicas", err))
		}
	}
	switch {
	case first == nil:
		return findings, false
	case first.Script == nil:
		return append(findings, finding.ReplicasNotRevised.On(t).In(clusters...).Says(
			"The interpreter webhook does not give {object} its scheduled replicas in {clusters}: %v. Mend its ReviseReplica.", first)), true
	}
	return append(findings, finding.ReplicasNotRevised.On(first.Script).At("%s", first.Script.Field).With(t).In(clusters...).Says(
		"{object} does not give {related} its scheduled replicas in {clusters}: %v. Have {field} set what GetReplicas reads.", first)), true
}
