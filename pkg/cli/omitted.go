package cli

import (
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/model"
)

// unreadPolicies returns a finding for each policy that was passed over, so that CI shows it.
func unreadPolicies(omitted []files.Omission) (findings []display.ReportedFinding) {
	for _, o := range omitted {
		if o.Warning != "" {
			policy := &model.Meta{Key: model.Key{Kind: o.Kind, Name: o.Name}}
			findings = append(findings, display.ReportedFinding{
				Finding:  finding.PolicyUnread.On(policy).Says("%s.", o.Warning),
				Resource: policy.Reference(), Source: o.At.String(), Position: o.At,
			})
		}
	}
	return findings
}

// edited returns the omissions that a change brings or edits, and if it prunes, those that it takes away.
func edited(before, after []files.Omission, prunes bool) []files.Omission {
	identity := func(o files.Omission) [2]string { return [2]string{o.Text, o.Name} }
	setOf := func(omissions []files.Omission) sets.Set[[2]string] {
		set := sets.New[[2]string]()
		for _, o := range omissions {
			set.Insert(identity(o))
		}
		return set
	}
	inBefore, inAfter := setOf(before), setOf(after)
	var found []files.Omission
	for _, o := range after {
		if !inBefore.Has(identity(o)) {
			found = append(found, o)
		}
	}
	for _, o := range before {
		if prunes && !inAfter.Has(identity(o)) {
			found = append(found, o)
		}
	}
	return found
}

// leaveOut makes the answer say that it does not cover what was passed over.
func (c *change) leaveOut(omitted []files.Omission) {
	for _, o := range omitted {
		c.gaps = append(c.gaps, connect.UnreadGap(o))
	}
}
