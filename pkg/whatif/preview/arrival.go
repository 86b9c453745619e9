package preview

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tidwall/gjson"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/guard"
	"github.com/karmada-prism/prism/pkg/engine/health"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/jsondiff"
	"github.com/karmada-prism/prism/pkg/text/words"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
)

// The code here is about a manifest that goes where Karmada may not manage the object yet. Karmada updates any object
// that has its label. Over one without, it writes only under Overwrite, and else reports a conflict.

// MembersUnasked is the gap of every object with the risk Overwrites. Only a client can close it, as the server has
// no right to read members.
var MembersUnasked = prism.Gap{
	Reason:  prism.GapNoEvidence,
	Message: "Members were not asked what they have that these would overwrite.",
	Remedy:  "Run kubectl prism diff on the control plane, with get on clusters/proxy and on these in the members.",
}

func isOverwrite(risk prism.Risk) bool { return risk.Type == prism.RiskOverwrites }

// arrival returns what is known of a cluster's object. It is empty if Karmada manages that, or sends nothing.
func (e *effect) arrival(cluster string) (member prism.MemberObject, overwrite bool) {
	old, w := e.before.works[cluster], e.after.works[cluster]
	if w == nil || w.Suspended {
		return "", false
	}
	switch overwrite = controllers.Overwrites(w); {
	case old == nil, old.Identity != w.Identity:
		return prism.MemberUnasked, overwrite
	case controllers.Conflicts(old):
		return prism.MemberUnmanaged, overwrite
	case overwrite && !controllers.Overwrites(old) && !wasTaken(old):
		return prism.MemberUnasked, true
	}
	return "", false
}

// wasTaken reports whether a real member has taken a Work. The simulation's take every one.
func wasTaken(w *model.Work) bool {
	return w.Applied == metav1.ConditionTrue && w.UID != model.SimulatedUID(w.Key)
}

func (e *effect) addArrivalRisks(cluster string) {
	switch member, overwrite := e.arrival(cluster); {
	case member == prism.MemberUnmanaged && overwrite:
		e.add(prism.RiskOverwrites, cluster, "It replaces the object that "+cluster+" already has.")
	case member == prism.MemberUnmanaged:
		template := cmp.Or(e.after.result.Template, &model.Template{Meta: model.Meta{Key: e.key}})
		e.Risks = append(e.Risks, ConflictRisk(&template.Meta, template.JSON, e.after.status.Policy != nil, cluster))
	case overwrite:
		e.add(prism.RiskOverwrites, cluster, "If "+cluster+" already has this object, it is replaced.")
	}
}

// ConflictRisk is that of an object that a member has of its own, under Abort.
func ConflictRisk(template *model.Meta, content []byte, hasPolicy bool, cluster string) prism.Risk {
	return prism.Risk{Type: prism.RiskRefused, Cluster: cluster, Message: "It is refused in " + cluster +
		", which has one that Karmada does not manage. " + health.HowToTakeOver(template, content, hasPolicy)}
}

// TakeoverRisks returns those of writing a manifest over a member's object, which must be like the manifest in all
// that the member fills in or Karmada retains. complete is false if some of it could not be compared.
func TakeoverRisks(kind schema.GroupKind, cluster string, has, gets []byte, complete bool) []prism.Risk {
	var e effect
	var paths, keys []string
	for _, d := range jsondiff.Diff(has, gets) {
		paths = append(paths, d.Path)
	}
	for _, field := range []string{"data", "binaryData"} {
		next := gjson.GetBytes(gets, field).Map()
		for key, value := range gjson.GetBytes(has, field).Map() {
			if value.Raw != next[key].Raw {
				keys = append(keys, key)
			}
		}
	}
	slices.Sort(keys)
	if field := changedImmutable(kind, has, gets, true); field != "" {
		lost := guard.DataLoss(kind, has, guard.WhenDeleted)
		if len(keys) > 0 {
			lost = "its own data under " + words.Few(keys)
		} else if !complete && gjson.GetBytes(has, "data").Exists() {
			lost = "its own data"
		}
		return []prism.Risk{immutableRisk(cluster, field, lost)}
	}
	message := "It takes over the object that " + cluster + " has, and changes nothing but bookkeeping."
	if len(paths) > 0 {
		message = "It replaces the object that " + cluster + " has, which differs in " + words.Few(paths) + "."
	} else if !complete {
		message = "It replaces the object that " + cluster + " has, not all of which could be compared."
	}
	e.add(prism.RiskOverwrites, cluster, message)
	if len(keys) > 0 {
		e.add(prism.RiskDeletesData, cluster, cluster+" loses its own data under "+words.Few(keys)+".")
	}
	// No default is left among these differences.
	if restarts(kind, has, gets, func(a, b gjson.Result) bool { return !keeps(a.Value(), b.Value(), true) }) {
		e.Risks = append(e.Risks, restartRisk(cluster))
	}
	from, to := gjson.GetBytes(has, "spec.replicas"), gjson.GetBytes(gets, "spec.replicas")
	if !to.Exists() && kind.Group == appsv1.GroupName {
		to = gjson.Parse("1")
	}
	counts := fmt.Sprintf(" in %s, from %d to %d.", cluster, from.Int(), to.Int())
	switch {
	case from.Type != gjson.Number, to.Type != gjson.Number:
	case to.Int() > from.Int():
		e.add(prism.RiskScaledUp, cluster, "It scales up"+counts)
	case to.Int() < from.Int():
		e.add(prism.RiskScaledDown, cluster, "It scales down"+counts)
		if lost := guard.DataLoss(kind, gets, guard.WhenScaled); lost != "" {
			e.add(prism.RiskDeletesData, cluster, "With the replicas that go, "+cluster+" loses "+lost+".")
		}
	}
	return e.Risks
}

// Revise lets a client change the risks of the listed objects, and keeps the totals and the order true.
func Revise(status *prism.PropagationPreviewStatus, revise func()) {
	totals := map[prism.RiskType]int32{}
	for _, total := range status.Summary.Risks {
		totals[total.Type] = total.Objects
	}
	tally := func(sign int32) {
		for i := range status.Objects {
			risks := status.Objects[i].Risks
			sortRisks(risks)
			for j, risk := range risks {
				if j == 0 || risks[j-1].Type != risk.Type {
					totals[risk.Type] += sign
				}
			}
		}
	}
	tally(-1)
	revise()
	tally(+1)
	status.Summary.Risks = nil
	for _, risk := range worstFirst {
		if totals[risk] > 0 {
			status.Summary.Risks = append(status.Summary.Risks, prism.RiskCount{Type: risk, Objects: totals[risk]})
		}
		delete(totals, risk)
	}
	// These are a later server's.
	for _, risk := range slices.Sorted(maps.Keys(totals)) {
		status.Summary.Risks = append(status.Summary.Risks, prism.RiskCount{Type: risk, Objects: totals[risk]})
	}
	slices.SortStableFunc(status.Objects, func(a, b prism.ObjectChange) int {
		return cmp.Or(cmp.Compare((&effect{ObjectChange: a}).rank(), (&effect{ObjectChange: b}).rank()),
			model.KeyFor(a.Resource).Compare(model.KeyFor(b.Resource)))
	})
}
