package advice

import (
	"slices"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/engine/render"
	"github.com/karmada-prism/prism/pkg/model"
)

// checkWriters finds two rules that write one field. It reports each pair once.
func (x *inspection) checkWriters() {
	told := map[[2]render.Step]bool{}
	for _, earlier := range x.variant.Edits {
		for _, later := range earlier.Undone {
			pair := [2]render.Step{earlier.Step, later.Step}
			if !told[pair] && !buildsOn(later, earlier) {
				told[pair] = true
				x.sayWriters(earlier, later)
			}
		}
	}
}

func (x *inspection) sayWriters(earlier, later render.Edit) {
	path := x.shown(max(earlier.Path, later.Path))
	switch {
	case earlier.Policy == later.Policy:
		// A rule for some clusters after one for all is how exceptions are written.
		if later.Target() == nil && earlier.Target() != nil {
			x.say(x.blame(finding.OverrideConflict, later.Step),
				"{field} of {object} is for every cluster and comes last, so in {clusters} it overwrites what %s wrote at %s of {related}. "+
					"Put the general rule first.", earlier.Field(), path)
		}
	case earlier.Policy.Kind == later.Policy.Kind && x.specificity(earlier.Policy) == x.specificity(later.Policy):
		x.say(x.blame(finding.OverrideConflict, later.Step).With(earlier.Policy),
			"{object} and {related2} both write %s of {related} in {clusters}. The first will win, only because its name sorts last. "+
				"Set the field in one of them, or give them different clusters.", path)
	default:
		x.say(x.blame(finding.OverrideShadowed, earlier.Step).With(later.Policy),
			"{object} and {related2} both write %s of {related} in {clusters}. The second will win, as it is the more specific. "+
				"If that is not meant, set the field in one of them.", path)
	}
}

func (x *inspection) specificity(p *model.Policy) int {
	fit := match.FitOf(p, &x.template.Meta)
	return int(max(fit.Concrete, fit.Wildcard))
}

// buildsOn reports whether a later edit changed only another part of a string, such as an image's tag after its registry.
func buildsOn(later, earlier render.Edit) bool {
	last, first := later.Overriders(), earlier.Overriders()
	if slices.ContainsFunc(last.Plaintext, func(p policyv1alpha1.PlaintextOverrider) bool { return render.Within(later.Path, p.Path) }) {
		return false
	}
	if parts := embeddedPaths(last, later.Path); len(parts) > 0 {
		return !slices.ContainsFunc(embeddedPaths(first, later.Path), func(part string) bool { return slices.Contains(parts, part) })
	}
	if !isImage(later.Path) || len(last.ImageOverrider) == 0 {
		return false
	}
	return !slices.ContainsFunc(last.ImageOverrider, func(a policyv1alpha1.ImageOverrider) bool {
		return a.Operator != policyv1alpha1.OverriderOpAdd &&
			slices.ContainsFunc(first.ImageOverrider, func(b policyv1alpha1.ImageOverrider) bool { return a.Component == b.Component })
	})
}

// embeddedPaths returns the places that field overriders set in the document that a string holds.
func embeddedPaths(o policyv1alpha1.Overriders, pointer string) []string {
	var paths []string
	for _, field := range o.FieldOverrider {
		if field.FieldPath != pointer {
			continue
		}
		for _, patch := range field.JSON {
			paths = append(paths, patch.SubPath)
		}
		for _, patch := range field.YAML {
			paths = append(paths, patch.SubPath)
		}
	}
	return paths
}

// overriddenReplicas finds an override of the replicas that the scheduler has divided.
func overriddenReplicas(in Input) finding.List {
	if !in.Decision.Desired.Divides() || !in.Decision.Desired.Spec.IsWorkload() {
		return nil
	}
	var findings finding.ByCluster
	for _, c := range in.rendered {
		if edit := c.Variant.Writer("/spec/replicas"); edit != nil && edit.Path == "/spec/replicas" {
			findings.Add(c.Cluster, finding.ReplicasOverridden.On(edit.Policy).At("%s", edit.Field()).With(in.Subject.Template),
				"{field} of {object} overwrites the share of replicas that the scheduler gave {related} in {clusters}, so the total "+
					"will be wrong, and scaling will not reach there. Take the rule out, and set the shares with "+
					"weights in placement.replicaScheduling; or make that Duplicated.")
		}
	}
	return findings.List()
}
