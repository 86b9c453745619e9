package advice

import (
	"cmp"

	"github.com/tidwall/gjson"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/store"
)

// delayedWrites says why the reconcile loop does not make a write that is due.
func delayedWrites(r *store.Reader, in Input) finding.List {
	var due, braked *plan.Write
	for i := range in.Writes {
		if w := &in.Writes[i]; in.Mode.Allows(w, in.Subject.Key) {
			due = cmp.Or(due, w)
			if w.Brake != plan.Unbraked {
				braked = cmp.Or(braked, w)
			}
		}
	}
	if due == nil || in.Records.Namespace == "" {
		return nil
	}
	var findings finding.List
	if braked != nil && r.Template(in.Records.Brake()) != nil {
		findings = append(findings, finding.HeldByBrake.On(in.Subject.Meta()).Says(
			"The brake is on, so %s waits for {object}: %s. Undo the cause, or run `kubectl prism actions`, "+
				"which lists all that waits and says how to lift the brake.", braked.Type, braked.Message))
	}
	if fights := r.Template(in.Records.Fights()); fights != nil {
		if fight := gjson.GetBytes(fights.JSON, "data."+plan.Entry(in.Subject.Key)).Str; fight != "" {
			findings = append(findings, finding.WriteStopped.On(in.Subject.Meta()).Says(
				"%s Prism has stopped making this write. To have it try again, run: kubectl delete configmap %s -n %s",
				fight, fights.Name, fights.Namespace))
		}
	}
	return findings
}
