package bind

import (
	"slices"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// UnknownFields reports the fields that Prism does not know and that bear on an object: in its policy,
// overrides, bindings and Works, and in its parents' clusters. Prism cannot tell what such a field
// asks for, so it must write nothing for the object.
func UnknownFields(r *store.Reader, mode plan.Mode, s store.Subject, choice *match.Choice, d *Decision) finding.List {
	if mode.AllowUnsupported {
		return nil
	}
	var findings finding.List
	check := func(owner *model.Meta, fields []karmada.UnknownField) {
		for _, field := range fields {
			kind, _ := karmada.InputKindOf(owner.GroupKind())
			var crd []byte
			if t := r.Template(model.CRDKey(kind.CRD())); t != nil {
				crd = t.JSON
			}
			if field.InUse(crd) {
				findings = append(findings, finding.UnknownField.On(s.Meta()).With(owner).Says(
					"{related} sets %s to something that Karmada %s, the latest that Prism knows, does not have. "+
						"So Prism cannot tell what happens to {object}, and writes nothing for it%s. "+
						"Upgrade Prism, or take the field out.", field, karmada.Linked, inFull(mode)))
				return
			}
		}
	}
	for _, p := range decidingPolicies(r, choice, d) {
		check(&p.Meta, p.Unknown)
	}
	for _, b := range s.Bindings {
		check(&b.Meta, b.Unknown)
	}
	for _, work := range s.Works {
		if work.BindingID() != "" {
			check(&work.Meta, work.Unknown)
		}
	}
	for _, parent := range d.Parents {
		elsewhere := func(field karmada.UnknownField) bool { return field.Path[0] != "clusters" }
		check(&parent.Meta, slices.DeleteFunc(slices.Clone(parent.Unknown), elsewhere))
	}
	return findings
}

func inFull(mode plan.Mode) string {
	if mode.Full() {
		return ": in full, its edits reach no cluster"
	}
	return ""
}

// decidingPolicies takes in one that seems to have let go of the object, as a new field may be what selects it.
func decidingPolicies(r *store.Reader, choice *match.Choice, d *Decision) []*model.Policy {
	policies := []*model.Policy{choice.Next(), choice.Claimant}
	if record := d.Current.Record(); record != nil {
		policies = append(policies, r.Policy(model.PolicyKey(record.Policy)))
	}
	if d.Desired != nil || d.Standing() != nil {
		for _, fit := range choice.Overrides {
			policies = append(policies, fit.Policy)
		}
	}
	return slices.DeleteFunc(policies, func(p *model.Policy) bool { return p == nil || len(p.Unknown) == 0 })
}
