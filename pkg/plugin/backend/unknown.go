package backend

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/notes"
	"github.com/karmada-prism/prism/pkg/simulate"
	"github.com/karmada-prism/prism/pkg/state"
	"github.com/karmada-prism/prism/pkg/views"
)

// The engine takes its store to be complete. If the files cannot say where an
// object goes, the code here turns the engine's answer into "unknown".

// undecided returns, with the cause, the objects whose clusters depend on facts
// that assumed Clusters lack, through their own policy or through a parent's.
func (o *Offline) undecided(v *views.Views) map[state.Key]string {
	const cause = "Left out, as where they go depends on Clusters that the files lack"
	found := map[state.Key]string{}
	if !o.assumesClusters {
		return found
	}
	var queue []state.Key
	children := map[state.Key][]state.Key{}
	for _, result := range v.Results() {
		if result.View == nil {
			continue
		}
		if policyCannotDecide(result) {
			queue = append(queue, result.Key)
		}
		for _, parent := range result.View.Status.RequiredBy {
			children[keyOf(parent)] = append(children[keyOf(parent)], result.Key)
		}
		// Dependencies do not follow a parent that has no clusters.
		for _, dependency := range result.View.Status.Dependencies {
			if result.Binding != nil && result.Binding.Spec.PropagateDeps && !dependency.Missing {
				children[result.Key] = append(children[result.Key], keyOf(dependency.Resource))
			}
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if key := queue[0]; found[key] == "" {
			found[key] = cause
			queue = append(queue, children[key]...)
		}
	}
	return found
}

func policyCannotDecide(result *engine.Result) bool {
	if result.Policy == nil || result.Binding == nil {
		return false
	}
	unschedulable := slices.ContainsFunc(result.View.Status.Findings, isUnschedulable)
	return needsClusterFacts(result.Policy) || unschedulable && !namesAllClusters(result.Policy)
}

func isUnschedulable(f prism.Finding) bool { return f.Reason == finding.Unschedulable.Code }

func keyOf(ref prism.ObjectReference) state.Key {
	return state.KeyOf(ref.APIVersion, ref.Kind, ref.Namespace, ref.Name)
}

func (o *Offline) isUnknown(key state.Key) bool { return o.unknown[key] != "" }

// view returns a copy of a result's view, less what is unknown.
func (o *Offline) view(result *engine.Result) *prism.EffectiveBinding {
	// Objects may share a long list of candidates, which no caller changes.
	shallow := *result.View
	shallow.Status.Candidates = nil
	view := setBindingKind(shallow.DeepCopy())
	status := &view.Status
	status.Candidates = result.View.Status.Candidates
	status.Findings = o.knownFindings(status.Findings)
	if !o.isUnknown(result.Key) {
		return view
	}
	status.Clusters, status.RejectedClusters, status.Actions, status.Predicted = nil, nil, nil, false
	if status.State == prism.StateBlocked {
		return view
	}
	status.State = prism.StateUnknown
	for i := range status.Conditions {
		c := &status.Conditions[i]
		c.Status, c.Reason = metav1.ConditionUnknown, string(prism.StateUnknown)
		c.Message = "The files do not say which clusters it goes to."
	}
	return view
}

// knownFindings drops, in place, the findings that rest on unknown clusters.
func (o *Offline) knownFindings(findings []prism.Finding) []prism.Finding {
	return slices.DeleteFunc(findings, func(f prism.Finding) bool {
		if f.Details == nil {
			return false
		}
		if o.isAboutClusterFacts(f.Details) || o.missesOmitted(f) {
			return true
		}
		aboutClusters := isUnschedulable(f) || len(f.Details.Clusters) > 0
		isUnknown := func(ref prism.ObjectReference) bool { return o.isUnknown(keyOf(ref)) }
		return aboutClusters && (isUnknown(f.Details.Object) || slices.ContainsFunc(f.Details.Related, isUnknown))
	})
}

// isAboutClusterFacts reports whether a finding judges a policy's choice of
// clusters by their labels or fields.
func (o *Offline) isAboutClusterFacts(about *prism.FindingDetails) (is bool) {
	choosesClusters := strings.HasPrefix(about.Field, "spec.placement") || strings.Contains(about.Field, "targetCluster")
	if !o.assumesClusters || !choosesClusters {
		return false
	}
	o.views.Read(func(r *state.Reader) {
		policy := r.Policy(keyOf(about.Object))
		is = policy != nil && needsClusterFacts(policy)
	})
	return is
}

// policyMatches returns copies of all PolicyMatches, made from what is known of their objects.
func (o *Offline) policyMatches() (matches []*prism.PolicyMatch) {
	related, unknown := map[state.Key][]*engine.Result{}, map[state.Key]bool{}
	if len(o.unknown) > 0 {
		for _, result := range o.views.Results() {
			known := *result
			if result.View != nil {
				known.View = o.view(result)
			}
			for relation := range result.Relations.All() {
				related[relation.Policy] = append(related[relation.Policy], &known)
				unknown[relation.Policy] = unknown[relation.Policy] || o.isUnknown(result.Key)
			}
		}
	}
	for _, match := range o.views.Matches() {
		if key := state.PolicyKey(match.Spec.Policy); unknown[key] {
			o.views.Read(func(r *state.Reader) {
				match = o.views.Engine().Summarize(r, key, slices.Compact(related[key]), 0, false)
			})
		}
		match = setMatchKind(match.DeepCopy())
		match.Status.Findings = o.knownFindings(match.Status.Findings)
		matches = append(matches, match)
	}
	return matches
}

// leaveOut marks as unknown the objects whose simulated writes never ended.
func (l *loader) leaveOut(o *Offline, unconverged map[state.Key]bool) {
	var names []string
	for _, key := range slices.SortedFunc(maps.Keys(unconverged), state.Key.Compare) {
		o.unknown[key] = simulate.UnconvergedCause
		names = append(names, key.String())
	}
	if len(names) > 0 {
		l.Warn(simulate.UnconvergedCause + ": " + notes.Few(names))
	}
}

// noteAssumedClusters says which they are, and what they leave unknown.
func (l *loader) noteAssumedClusters(o *Offline, entries []entry, assumed []state.Object) {
	example := "member1"
	var clusters []string
	for _, cluster := range assumed {
		clusters = append(clusters, cluster.Metadata().Name)
	}
	if len(clusters) > 0 {
		// All are listed, as only the reader can tell that one is mistyped.
		l.notes.Add("the files hold no Cluster, so those that they name are assumed", strings.Join(clusters, ", "))
		example = clusters[0]
	}
	holders := map[state.Key]bool{}
	for _, result := range o.views.Results() {
		if result.View != nil && policyCannotDecide(result) {
			holders[result.Policy.Key] = true
		}
	}
	var policies []*state.Policy
	var names []string
	for _, e := range entries {
		p, isPolicy := e.object.(*state.Policy)
		if isPolicy && (holders[p.Key] || needsClusterFacts(p)) && !slices.Contains(names, p.String()) {
			policies, names = append(policies, p), append(names, p.String())
		}
	}
	if len(policies) > 0 {
		l.notes.Add("without Cluster objects, it is unknown which clusters these policies choose", fmt.Sprintf(
			"%s. Add the output of `kubectl get clusters -o yaml`, or a document like this for each member: %s",
			notes.Few(names), exampleCluster(example, policies)))
	}
}
