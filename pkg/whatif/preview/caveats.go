package preview

import (
	"maps"
	"slices"
	"strings"

	"github.com/karmada-io/karmada/pkg/util/helper"
	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/health"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/text/words"
	"github.com/karmada-prism/prism/pkg/whatif/apiserver"
)

// The code here says what an answer leaves out, and what it takes for granted.

func (q *request) warn(key model.Key, text string) { q.warnings.Add(text, key.String()) }

// leaveOut notes something whose effect the answer lacks.
func (q *request) leaveOut(key model.Key, gap prism.Gap) {
	q.gaps = append(q.gaps, gap.On(key.Reference()))
}

// noteUnwatched is for an object of a kind that the store does not hold.
func (q *request) noteUnwatched(key model.Key, kind model.Kind) {
	if !karmada.Watched(kind.WithVersion(kind.Version)) && !karmada.OwnsGroup(kind.Group) {
		q.warn(key, "Left out, as Karmada never propagates the kind")
		return
	}
	q.leaveOut(key, prism.Gap{
		Reason: prism.GapNotRead, Message: "These are left out, as Prism has not read their kind.", Remedy: finding.KindUnknown.Fix,
	})
}

// noteUnseen tells of the objects that the store lacks, as far as they bear on the change.
func (q *request) noteUnseen(states ...*memo.Views) {
	scopes, everything := map[string]engine.Scope{}, q.steersAll() || q.newInterpreter != nil
	deleted := sets.New(q.delete...)
	if q.switches {
		scopes[""] = engine.Scope{Selectors: engine.AllPolicies}
	}
	for key, changed := range q.changed {
		switch {
		case !changed:
		case key.IsNamespace() && deleted.Has(key):
			scopes[key.Name] = engine.Scope{Namespace: key.Name, Selectors: engine.AllPolicies}
		case key.IsNamespace() && scopes[key.Name].Selectors == nil:
			scopes[key.Name] = engine.Scope{Namespace: key.Name}
		case !key.IsNamespace() && !deleted.Has(model.Key{Kind: "Namespace", Name: key.Namespace}):
			scopes[key.Namespace] = engine.Scope{Namespace: key.Namespace, Selectors: func(p *model.Policy) bool {
				return q.changed[p.Key] || everything && engine.AllPolicies(p)
			}}
		}
	}
	for _, namespace := range slices.Sorted(maps.Keys(scopes)) {
		for _, v := range states {
			// A caller without views has a gap for all of that already, and learns no name from this.
			if q.seesViews(namespace) {
				q.gaps = append(q.gaps, v.Unseen(scopes[namespace])...)
			}
		}
	}
}

// warningLines returns one bounded line for each kind of warning.
func (q *request) warningLines() []string {
	var lines []string
	for _, line := range q.warnings.Lines() {
		lines = append(lines, line+".")
	}
	slices.Sort(lines)
	return lines
}

// noteMerge tells of the fields that an applied object keeps. stored may be nil.
func (q *request) noteMerge(wanted []byte, stored, admitted model.Object) {
	key := admitted.Metadata().Key
	if _, isPolicy := admitted.(*model.Policy); isPolicy {
		encoded, _ := model.Encode(admitted) // It was just decoded.
		for _, field := range apiserver.KeptFields(wanted, encoded) {
			q.warnings.Add(apiserver.KeptNote, field+" of "+key.String())
		}
		return
	}
	q.unchecked = append(q.unchecked, key.String())
	if stored != nil && apiserver.KeepsOmittedFields(stored) {
		q.warn(key, "Fields left out of these stay as they are, as with kubectl apply, because they have no last-applied annotation")
	}
}

// noteCluster tells of what the API server makes of a Cluster, where a file would be taken otherwise.
func (q *request) noteCluster(object *unstructured.Unstructured, stored model.Object) {
	key := model.KeyOfObject(object)
	if key != model.ClusterKey(key.Name) {
		return
	}
	data, _ := object.MarshalJSON() // It was just decoded.
	ready := gjson.GetBytes(data, `status.conditions.#(type=="Ready").status`)
	cluster, _ := stored.(*model.Cluster)
	if cluster != nil && ready.Exists() && ready.Str != "True" && !health.Down(cluster) {
		q.leaveOut(key, prism.Gap{
			Reason: prism.GapNotSimulated, Message: "Applying a Cluster does not change its status.",
			Remedy: "To see what its loss does, use kubectl prism drill.",
		})
	}
}

func (q *request) noteMissingNamespaces() {
	if !q.OnControlPlane {
		return
	}
	q.views.Read(func(r *store.Reader) {
		for _, key := range sorted(q.supplied) {
			namespace := model.Key{Kind: "Namespace", Name: key.Namespace}
			if key.Namespace != "" && !q.named[namespace] && r.Template(namespace) == nil && r.Known(namespace.GroupKind()) {
				q.warn(key, "The API server refuses these until their namespace exists")
			}
		}
	})
}

// noteEvictions takes the Clusters from which the simulation evicted, and tells of those from which it did not.
func (q *request) noteEvictions(evicting []model.Key) {
	for _, cluster := range evicting {
		q.warn(cluster, "Evictions are shown as finished")
	}
	off, unknown := q.views.Engine().Settings.EvictionSwitches()
	if len(off) > 0 || len(unknown) == 0 {
		return
	}
	for _, object := range q.apply {
		if cluster, ok := object.(*model.Cluster); ok && helper.HasNoExecuteTaints(cluster.Object.Spec.Taints) {
			q.leaveOut(cluster.Key, prism.Gap{
				Reason:  prism.GapSettingUnknown,
				Message: "No eviction is shown, as it is not known whether Karmada has " + strings.Join(unknown, " and ") + " on. If so, a NoExecute taint deletes objects.",
				Remedy:  "To know, " + karmada.HowToTellEviction + ". kubectl prism drill shows which objects would go.",
			})
		}
	}
}

// noteLimits tells of the effects that may come out otherwise.
func (q *request) noteLimits(effects []*effect) {
	for _, e := range effects {
		if slices.Contains(slices.Collect(maps.Values(e.resumed)), false) {
			q.leaveOut(e.key, prism.Gap{
				Reason: prism.GapNoEvidence, Remedy: "kubectl prism drift compares the members' objects.",
				Message: "Prism did not see what members held when these were suspended, so it cannot show all that changes.",
			})
		}
		if !q.WithoutManifests && slices.ContainsFunc(e.Risks, isOverwrite) {
			q.leaveOut(e.key, MembersUnasked)
		}
		if e.withheld {
			q.leaveOut(e.key, restsOnWithheld)
		}
	}
}

// notePreservation is for an object that leaves a cluster just as it comes to be preserved.
func (q *request) notePreservation(e *effect) {
	if e.racesPreservation() {
		q.leaveOut(e.key, prism.Gap{
			Reason: prism.GapNotSimulated, Remedy: "Apply that setting first.",
			Message: "These move as preserveResourcesOnDeletion is turned on, and nothing makes sure that it reaches the old cluster in time.",
		})
	}
}

func (e *effect) racesPreservation() bool {
	if e.after.result == nil || e.after.result.Binding == nil || !e.after.result.Binding.Preserves() {
		return false
	}
	return slices.ContainsFunc(e.clusters, func(cluster string) bool {
		old := e.before.works[cluster]
		return old != nil && !old.Preserve && e.after.works[cluster] == nil
	})
}

// noteBrake says whether the writes of Prism's own that the answer shows would be held.
func (q *request) noteBrake(guarded int) {
	if guarded == 0 || q.BrakeLimit == nil {
		return
	}
	var on bool
	q.views.Read(func(r *store.Reader) { on = r.Template(q.views.Engine().Records.Brake()) != nil })
	if on || guarded > *q.BrakeLimit {
		q.warnings.Add("Prism's brake holds its removals until an operator lifts it, and the answer shows what follows that",
			"see kubectl prism actions")
	}
}

func (q *request) assumptions(effects []*effect) []string {
	var assumed []string
	for _, e := range effects {
		assumed = append(append(assumed, e.before.result.Assumptions()...), e.after.result.Assumptions()...)
	}
	assumed = slices.Compact(slices.Sorted(slices.Values(assumed)))
	if slices.ContainsFunc(effects, func(e *effect) bool { return e.After != nil && e.After.Predicted && len(e.After.Clusters) > 0 }) {
		assumed = append(assumed, "Schedules are predicted without estimators, so one that follows free capacity may differ.")
	}
	if slices.ContainsFunc(effects, func(e *effect) bool { return len(e.clusters) > 0 }) {
		assumed = append(assumed, "Members that are ready take what they are sent.")
	}
	if len(q.unchecked) > 0 {
		assumed = append(assumed, "The API server takes "+words.Few(q.unchecked)+". No dry run has asked it.")
	}
	return assumed
}
