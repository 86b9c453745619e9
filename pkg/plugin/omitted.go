package plugin

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/files"
	"github.com/karmada-prism/prism/pkg/plugin/backend"
	"github.com/karmada-prism/prism/pkg/plugin/display"
	"github.com/karmada-prism/prism/pkg/state"
)

// unreadPolicies returns a finding for each policy that was passed over, so that CI shows it.
func unreadPolicies(answers backend.Backend) (findings []display.ReportedFinding) {
	offline, isOffline := answers.(*backend.Offline)
	if !isOffline {
		return nil
	}
	omitted, _ := offline.Omitted()
	for _, o := range omitted {
		if o.Warning != "" {
			policy := &state.Meta{Key: state.Key{Kind: o.Kind, Name: o.Name}}
			findings = append(findings, display.ReportedFinding{
				Finding:  finding.PolicyUnread.On(policy).Says("%s.", o.Warning),
				Resource: policy.Reference(), Source: o.At.String(), Position: o.At,
			})
		}
	}
	return findings
}

// unseen returns the omissions that a change may bear on: those that it edits, and if it steers, those that are objects.
func unseen(before, after []files.Omission, prunes, steers bool) []files.Omission {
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
		if prunes && !inAfter.Has(identity(o)) || steers && o.Kind != "" {
			found = append(found, o)
		}
	}
	return found
}

// steers reports whether the change has one of Karmada's own objects, which can move others.
func (c *change) steers() bool {
	isKarmadas := func(apiVersion string) bool { return strings.Contains(apiVersion, ".karmada.io/") }
	return slices.ContainsFunc(c.apply, func(d *files.Document) bool { return isKarmadas(d.GetAPIVersion()) }) ||
		slices.ContainsFunc(c.deletions, func(ref prism.ObjectReference) bool { return isKarmadas(ref.APIVersion) })
}

// leaveOut makes the answer say that it does not cover what was passed over.
func (c *change) leaveOut(omitted []files.Omission) {
	for _, o := range omitted {
		c.incomplete = true
		c.notes.Add("The change may affect what was passed over; render these files, or use --exclude", o.At.File)
	}
}
