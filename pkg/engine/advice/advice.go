// Package advice holds the findings that judge a result, or several together.
// They never change a write.
package advice

import (
	"slices"

	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/depend"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/interpret"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/engine/place"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/engine/show"
	"github.com/karmada-prism/prism/pkg/engine/works"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Input is what the stages made of one object.
type Input struct {
	Settings    karmada.Settings
	Interpreter interpret.Interpreter
	Mode        plan.Mode
	Records     plan.Records
	Subject     store.Subject
	Choice      *match.Choice
	Decision    *bind.Decision
	Copies      []works.Copy
	// Surplus are the Works in clusters that their binding has left.
	Surplus  []*model.Work
	Writes   []plan.Write
	Schedule place.Schedule
	Listing  *depend.Listing
	// Reviews are those of the variants in Copies.
	Reviews Reviews

	// rendered are the Copies for which there is a manifest.
	rendered []works.Copy
}

// OnObject returns the advice about one object. What it reads through r is
// recorded, so the advice is made again when that changes.
func OnObject(r *store.Reader, in Input) finding.List {
	lacksManifest := func(c works.Copy) bool { return c.Variant == nil || c.Variant.Err != nil }
	in.rendered = slices.DeleteFunc(slices.Clone(in.Copies), lacksManifest)
	return slices.Concat(
		surplusWorks(in),
		lingeringWorks(in.Subject),
		ignoredOverrides(in),
		nearMiss(in),
		invalidOnUnmatch(in.Choice.Holder()),
		delayedWrites(r, in),
		unknownIgnores(in.Subject.Meta()),
		onKinds(r, in),
		syncedNamespace(r, in),
		standaloneWorks(in),
		evictions(in),
		reviewed(in),
		unmetNeeds(r, in),
		leftBehind(r, in),
		missingAPI(in),
		assumedAPI(r, in),
		unselected(r, in),
		invalidTemplate(in),
		ignoredAnnotation(in),
		undivided(in),
		divided(in),
		oversized(r, in),
		injectedField(r, in),
		unweighted(r, in),
		overriddenReplicas(in),
		budgets(r, in),
		cronJobs(in),
		ownPolicies(r, in),
		objectAcrossVersions(in),
	)
}

// ownPolicies repeats the mistakes in the policies that act on an object, so that explain and previews show them.
func ownPolicies(r *store.Reader, in Input) finding.List {
	holder := in.Choice.Holder()
	if holder == nil && len(in.Copies) == 0 {
		return nil
	}
	var findings finding.List
	if holder != nil {
		findings = slices.Concat(unknownClusters(r, holder), ignoredSettings(in.Settings, holder),
			policyDifferences(r, in.Settings, holder))
	}
	for _, fit := range in.Choice.Overrides {
		findings = slices.Concat(findings, unknownClusters(r, fit.Policy), ownContainers(in, fit.Policy),
			policyDifferences(r, in.Settings, fit.Policy))
	}
	return findings
}

// PolicyInput is a policy, and the objects that bear on it.
type PolicyInput struct {
	Settings karmada.Settings
	Mode     plan.Mode
	Policy   *model.Policy
	Related  []show.Related
	Validate func(karmada.Version, *model.Policy) error
}

// OnPolicy returns the advice about a policy.
func OnPolicy(r *store.Reader, in PolicyInput) finding.List {
	p := in.Policy
	findings := slices.Concat(
		selectorFaults(in.Mode, p),
		invalidOnUnmatch(p),
		unknownIgnores(&p.Meta),
		unknownClusters(r, p),
		unmatchedTargets(r, in.Settings.Version, p),
		policyDifferences(r, in.Settings, p),
		refusedAfterUpgrade(in),
		ignoredLabelSelectors(p),
		unused(p, in.Related),
	)
	if p.Override != nil {
		return append(findings, unknownContainers(p, podSpecsHeldBy(r, in.Related))...)
	}
	return slices.Concat(findings, ignoredSettings(in.Settings, p), stuckDeletion(r, in.Settings.Version, p),
		bind.RemovedPurgeMode(in.Settings.Version, p))
}
