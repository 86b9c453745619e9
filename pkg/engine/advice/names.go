package advice

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"github.com/tidwall/gjson"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/render"
	"github.com/karmada-prism/prism/pkg/engine/show"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// In edits: a slip of the hand, and the length of the longest name.
const slip, anyDistance = 2, 253

// clusterChoice is one place at which a policy picks clusters.
type clusterChoice struct {
	affinity *policyv1alpha1.ClusterAffinity
	field    string
	// effect says what comes of a name that names no cluster.
	effect string
}

func clusterChoices(p *model.Policy) []clusterChoice {
	var choices []clusterChoice
	add := func(affinity *policyv1alpha1.ClusterAffinity, effect, field string, indexes ...any) {
		if affinity != nil {
			choices = append(choices, clusterChoice{affinity, fmt.Sprintf(field, indexes...), effect})
		}
	}
	if p.Override != nil {
		const effect = "the rule will not apply in the cluster that was meant"
		add(p.Override.TargetCluster, effect, "spec.targetCluster") //nolint:staticcheck // Karmada still honours it.
		for i, rule := range p.Override.OverrideRules {
			add(rule.TargetCluster, effect, "spec.overrideRules[%d].targetCluster", i)
		}
		return choices
	}
	const effect = "nothing will go to the cluster that was meant"
	placement := &p.Propagation.Placement
	add(placement.ClusterAffinity, effect, "spec.placement.clusterAffinity")
	for i := range placement.ClusterAffinities {
		term := &placement.ClusterAffinities[i]
		add(&term.ClusterAffinity, effect, "spec.placement.clusterAffinities[%d]", i)
		for j := range term.OverflowAffinities {
			add(&term.OverflowAffinities[j].ClusterAffinity, effect, "spec.placement.clusterAffinities[%d].overflowAffinities[%d]", i, j)
		}
	}
	weights := staticWeights(placement)
	for i := range weights {
		add(&weights[i].TargetCluster, "the cluster that was meant will not get this weight",
			"spec.placement.replicaScheduling.weightPreference.staticWeightList[%d].targetCluster", i)
	}
	if s := p.Propagation.Suspension; s != nil && s.DispatchingOnClusters != nil {
		add(&policyv1alpha1.ClusterAffinity{ClusterNames: s.DispatchingOnClusters.ClusterNames},
			"changes will still reach the cluster that was meant", "spec.suspension.dispatchingOnClusters")
	}
	return choices
}

func staticWeights(placement *policyv1alpha1.Placement) []policyv1alpha1.StaticClusterWeight {
	if s := placement.ReplicaScheduling; s != nil && s.WeightPreference != nil {
		return s.WeightPreference.StaticWeightList
	}
	return nil
}

// unknownClusters reports each name in a policy that no cluster has, where it first stands.
func unknownClusters(r *store.Reader, p *model.Policy) finding.List {
	var findings finding.List
	var told []string
	check := func(choice clusterChoice, list string, names []string, effect string) {
		for i, name := range names {
			if r.Cluster(name) != nil || len(r.Clusters()) == 0 || words.IsPlaceholder(name) || slices.Contains(told, name) {
				continue
			}
			told = append(told, name)
			findings = append(findings, finding.ClusterUnknown.On(p).At("%s.%s[%d]", choice.field, list, i).Says(
				"{field} of {object} is %q, and no cluster has that name, so %s. %s", name, effect, nearestCluster(r, name, names)))
		}
	}
	for _, choice := range clusterChoices(p) {
		check(choice, "clusterNames", choice.affinity.ClusterNames, choice.effect)
		check(choice, "exclude", choice.affinity.ExcludeClusters, "the cluster that was meant will not be left out")
	}
	return findings
}

// nearestCluster prefers a cluster that the list does not have already.
func nearestCluster(r *store.Reader, name string, listed []string) string {
	var all, unlisted []string
	for _, c := range r.Clusters() {
		all = append(all, c.Name)
		if !slices.Contains(listed, c.Name) {
			unlisted = append(unlisted, c.Name)
		}
	}
	nearest := words.Nearest(name, slices.Values(unlisted), slip)
	if nearest == "" {
		nearest = words.Nearest(name, slices.Values(all), anyDistance)
	}
	if nearest == "" {
		return "Correct it, or take it out."
	}
	return "The nearest name is " + nearest + ". Correct it, or take it out."
}

// unmatchedTargets reports the override targets and weights whose selectors fit no cluster.
// Of a placement that fits none, the scheduler says so itself.
func unmatchedTargets(r *store.Reader, version karmada.Version, p *model.Policy) finding.List {
	var findings finding.List
	for _, choice := range clusterChoices(p) {
		a := choice.affinity
		if a.LabelSelector == nil && a.FieldSelector == nil || !strings.HasSuffix(choice.field, ".targetCluster") {
			continue
		}
		// Clusters that are only assumed from their names have nothing to select by.
		described := slices.ContainsFunc(r.Clusters(), func(c *model.Cluster) bool { return !c.Labels.IsZero() || c.Object.Spec.Region != "" })
		if described && !slices.ContainsFunc(r.Clusters(), func(c *model.Cluster) bool { return version.Selects(a, c.Object) }) {
			findings = append(findings, finding.NoClusterMatches.On(p).At("%s", choice.field).Says(
				"{field} of {object} matches no cluster, so it has no effect for now. Check it against the clusters' labels and fields."))
		}
	}
	return findings
}

// unknownContainers reports the containers that an override names and none of the manifests has.
// One rule often serves many workloads, so a container that only some have is no mistake.
func unknownContainers(p *model.Policy, podSpecs iter.Seq[gjson.Result]) finding.List {
	var findings finding.List
	for rule := range max(1, len(p.Override.OverrideRules)) {
		step := render.Step{Policy: p, Rule: rule}
		o := step.Overriders()
		for _, overrider := range slices.Concat(o.CommandOverrider, o.ArgsOverrider) {
			var known []string
			for spec := range podSpecs {
				known = slices.Concat(known, namesIn(spec, "containers"), namesIn(spec, "initContainers"))
				known = slices.Compact(slices.Sorted(slices.Values(known)))
				if slices.Contains(known, overrider.ContainerName) {
					break
				}
			}
			if len(known) == 0 || slices.Contains(known, overrider.ContainerName) {
				continue
			}
			findings = append(findings, finding.ContainerUnknown.On(p).At("%s", step.Field()).Says(
				"{field} of {object} names the container %q, which none of its objects has, so their command and args will stay as they are. "+
					"The nearest name is %s. Correct containerName.",
				overrider.ContainerName, words.Nearest(overrider.ContainerName, slices.Values(known), anyDistance)))
			break
		}
	}
	return findings
}

// podSpecsHeldBy yields the pod specs that an override has been applied to.
func podSpecsHeldBy(r *store.Reader, related []show.Related) iter.Seq[gjson.Result] {
	return func(yield func(gjson.Result) bool) {
		for _, object := range related {
			if !object.Relation.Held || redact.IsSecret(*object.Key) {
				continue
			}
			for _, work := range r.WorksOf(*object.Key) {
				if spec, _ := podSpecOf(*object.Key, gjson.ParseBytes(work.Manifest.JSON())); !yield(spec) {
					return
				}
			}
		}
	}
}

// ownContainers does the same for an override that can select no other object, so that a preview shows it too.
func ownContainers(in Input, p *model.Policy) finding.List {
	if len(p.Selectors) != 1 || p.Selectors[0].Name == "" || p.Selectors[0].Namespace == "" || redact.IsSecret(in.Subject.Key) {
		return nil
	}
	return unknownContainers(p, func(yield func(gjson.Result) bool) {
		for _, review := range in.Reviews {
			if spec, _ := podSpecOf(in.Subject.Key, manifestOf(in.Subject.Template, review.variant)); !yield(spec) {
				return
			}
		}
	})
}
