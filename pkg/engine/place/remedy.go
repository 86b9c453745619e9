package place

import (
	"context"
	"fmt"
	"slices"
	"strings"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"github.com/karmada-io/karmada/pkg/scheduler/framework/plugins/tainttoleration"
	"github.com/karmada-io/karmada/pkg/util"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// remedy says which field to change so that a binding can be scheduled. It speaks of the term in use.
func remedy(r *store.Reader, settings karmada.Settings, b *model.Binding) (fix string) {
	defer func() {
		if recover() != nil { // A filter has panicked, which the failure says.
			fix = "Correct the placement's selectors."
		}
	}()
	if term, _ := earlierTerm(r, settings, b); term != "" {
		return fmt.Sprintf("The earlier term %q fits again, but Karmada does not go back%s.", term,
			wayBack(settings, b))
	}
	a := observe(r, settings, b)
	if fix := a.mendConstraints(); fix != "" {
		return fix
	}
	fitting := a.fitting()
	if len(fitting) == 0 {
		return a.admitCluster()
	}
	if fix := a.lowerMinGroups(fitting); fix != "" {
		return fix
	}
	switch s := a.spec.Placement.ReplicaScheduling; {
	case !alwaysRescheduled(a.spec) && s.ReplicaDivisionPreference == "":
		return "Set placement.replicaScheduling.replicaDivisionPreference to Weighted or Aggregated."
	case a.needsCapacity() && !alwaysRescheduled(a.spec):
		return a.makeRoom(fitting)
	}
	return "An edit of the object, or a WorkloadRebalancer, has it scheduled again."
}

// fitting returns the clusters that pass every filter.
func (a *attempt) fitting() (clusters []*clusterv1alpha1.Cluster) {
	for _, c := range a.reader.Clusters() {
		if _, fits := a.filter(c.Object); fits {
			clusters = append(clusters, c.Object)
		}
	}
	return clusters
}

// affinity returns the one in use, which may be nil, and its field in the policy.
func (a *attempt) affinity() (_ *policyv1alpha1.ClusterAffinity, field string) {
	if terms := a.spec.Placement.ClusterAffinities; len(terms) > 0 {
		return &terms[a.term()].ClusterAffinity, fmt.Sprintf("placement.clusterAffinities[%d]", a.term())
	}
	return a.spec.Placement.ClusterAffinity, "placement.clusterAffinity"
}

// admitCluster says how to get one more cluster through the filters. It is empty if all pass.
func (a *attempt) admitCluster() string {
	clusters := a.reader.Clusters()
	if len(clusters) == 0 {
		return "Karmada has no Cluster: join one."
	}
	var unselected []string
	var fixes []string
	for _, c := range clusters {
		switch v, fits := a.filter(c.Object); {
		case fits:
		case v.reason == ReasonAffinity:
			unselected = append(unselected, c.Name)
		case v.reason == ReasonEviction || v.reason == ReasonTerminating:
			fixes = append(fixes, "It has to leave "+c.Name+".")
		default:
			return a.unblock(c.Object, v)
		}
	}
	if len(unselected) > 0 {
		affinity, field := a.affinity()
		part := failingPart(a.version, a.reader.Cluster(unselected[0]).Object, affinity)
		return strings.TrimSpace(fmt.Sprintf("%s Change %s.%s so that it lets in a cluster such as %s.",
			strings.Join(fixes[:min(1, len(fixes))], ""), field, part, unselected[0]))
	}
	if len(fixes) > 0 {
		return fixes[0] + " Join another cluster."
	}
	return ""
}

// failingPart names the field of an affinity that leaves a cluster out.
func failingPart(version karmada.Version, c *clusterv1alpha1.Cluster, affinity *policyv1alpha1.ClusterAffinity) string {
	var parts []string
	for name, alone := range map[string]policyv1alpha1.ClusterAffinity{
		"exclude": {ExcludeClusters: affinity.ExcludeClusters}, "clusterNames": {ClusterNames: affinity.ClusterNames},
		"labelSelector": {LabelSelector: affinity.LabelSelector},
		"fieldSelector": {FieldSelector: affinity.FieldSelector},
	} {
		if !version.Selects(&alone, c) {
			parts = append(parts, name)
		}
	}
	slices.Sort(parts)
	return strings.Join(parts, " and ")
}

// unblock is for a cluster that the affinity selects and another filter rejects.
func (a *attempt) unblock(c *clusterv1alpha1.Cluster, v verdict) string {
	switch v.reason {
	case ReasonTaint:
		return a.tolerate(c)
	case ReasonMissingAPI:
		_, field := a.affinity()
		kind, install := a.spec.Resource, "Install that API there"
		if crd := a.reader.CRD(schema.FromAPIVersionAndKind(kind.APIVersion, kind.Kind).GroupKind()); crd != nil {
			install = "Send " + crd.String() + " there with a ClusterPropagationPolicy"
		}
		return fmt.Sprintf("%s does not list %s %s in status.apiEnablements. "+
			"%s, or have %s select a cluster that has it.", c.Name, kind.APIVersion, kind.Kind, install, field)
	case ReasonSpreadConstraint:
		var fields []string
		for _, constraint := range a.spec.Placement.SpreadConstraints {
			by := string(constraint.SpreadByField)
			if by != "" && constraint.SpreadByField != policyv1alpha1.SpreadByFieldCluster && fieldOf(c, by) == "" {
				fields = append(fields, "spec."+strings.Replace(by, util.ZoneField, "zones", 1))
			}
		}
		return fmt.Sprintf("Set %s on the Cluster %s, as placement.spreadConstraints needs that.",
			strings.Join(fields, " and "), c.Name)
	}
	return fmt.Sprintf("placement.workloadAffinity keeps it out of %s: take that out, or change the label that its "+
		"groupByLabelKey names on the object.", c.Name)
}

func (a *attempt) tolerate(c *clusterv1alpha1.Cluster) string {
	var tolerations []string
	for _, taint := range c.Spec.Taints {
		alone := *c
		alone.Spec.Taints = []corev1.Taint{taint}
		if (&tainttoleration.TaintToleration{}).Filter(context.Background(), a.spec, &a.status, &alone).IsSuccess() {
			continue
		}
		// To tolerate these would only send the object where it cannot run.
		if taint.Key == clusterv1alpha1.TaintClusterNotReady || taint.Key == clusterv1alpha1.TaintClusterUnreachable {
			_, field := a.affinity()
			return fmt.Sprintf("%s is down: bring it back, or have %s select another cluster too.", c.Name, field)
		}
		tolerations = append(tolerations, fmt.Sprintf("{key: %s, operator: Exists}", taint.Key))
	}
	return fmt.Sprintf("Add %s to placement.clusterTolerations, or take the taint out of spec.taints of the "+
		"Cluster %s.", strings.Join(slices.Compact(tolerations), ", "), c.Name)
}

// makeRoom is for clusters that fit, and have too little free capacity.
func (a *attempt) makeRoom(fitting []*clusterv1alpha1.Cluster) string {
	for _, c := range fitting {
		a.reader.Capacity(c.Name)
	}
	if !slices.ContainsFunc(fitting, func(c *clusterv1alpha1.Cluster) bool { return c.Status.ResourceSummary != nil }) {
		return "No cluster that fits has a status.resourceSummary, which the scheduler takes for no room. " +
			"Set placement.replicaScheduling to " + equalShares + ", which needs none."
	}
	scarce, most := corev1.ResourcePods, int32(-1)
	for _, c := range fitting {
		if room, limit := a.room(c, a.spec); room > most {
			scarce, most = limit, room
		}
	}
	fix := fmt.Sprintf("The clusters that fit are short of %s. %s", scarce, AskForLess(a.spec.Resource.Kind, scarce))
	i, limit := a.constraint(policyv1alpha1.SpreadByFieldCluster)
	if a.spreads() && i >= 0 && limit.MaxGroups < len(fitting) {
		return fmt.Sprintf("%s, or raise placement.spreadConstraints[%d].maxGroups.", fix, i)
	}
	return strings.TrimSpace(fix + ", or add nodes. " + a.admitCluster())
}

const equalShares = "{replicaSchedulingType: Divided, replicaDivisionPreference: Weighted}"
