package backend

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/simulate"
	"github.com/karmada-prism/prism/pkg/spelling"
	"github.com/karmada-prism/prism/pkg/state"
)

func (e entry) isCluster() bool {
	_, is := e.object.(*state.Cluster)
	return is
}

// clusterFields are the ends of the paths at which Karmada's kinds name a cluster.
var clusterFields = []string{
	".clusterNames", ".exclude", ".staticAssignments.clusterName", ".providerClusters.name", ".consumerClusters.name",
	".serviceProvisionClusters", ".serviceConsumptionClusters",
}

// namedClusters returns a Cluster for each valid name that Karmada's objects use.
func namedClusters(entries []entry) (clusters []state.Object) {
	names := sets.New[string]()
	var visit func(path string, value any)
	visit = func(path string, value any) {
		switch value := value.(type) {
		case string:
			if slices.ContainsFunc(clusterFields, func(end string) bool { return strings.HasSuffix(path, end) }) {
				names.Insert(value)
			}
		case []any:
			for _, item := range value {
				visit(path, item)
			}
		case map[string]any:
			for name, child := range value {
				// What an override writes is not Karmada's own.
				if name != "overriders" {
					visit(path+"."+name, child)
				}
			}
		}
	}
	for _, e := range entries {
		if strings.HasSuffix(e.key().Group, ".karmada.io") {
			visit("", e.document.Object["spec"])
		}
	}
	for _, name := range sets.List(names) {
		data, _ := json.Marshal(metav1.PartialObjectMetadata{ // It holds only strings.
			TypeMeta:   metav1.TypeMeta{APIVersion: clusterv1alpha1.GroupVersion.String(), Kind: karmada.KindCluster},
			ObjectMeta: metav1.ObjectMeta{Name: name},
		})
		if cluster, err := simulate.Admit(karmada.Linked, data, nil); err == nil {
			clusters = append(clusters, cluster)
		}
	}
	return clusters
}

// decidingAffinities returns those that decide where a policy first sends an
// object, how many replicas go there, or which clusters it overrides.
func decidingAffinities(p *state.Policy) (affinities []*policyv1alpha1.ClusterAffinity) {
	if p.Override != nil {
		for _, rule := range p.Override.OverrideRules {
			affinities = append(affinities, rule.TargetCluster)
		}
		return append(affinities, p.Override.TargetCluster) //nolint:staticcheck // Karmada still honours it.
	}
	placement := &p.Propagation.Placement
	affinities = append(affinities, placement.ClusterAffinity)
	if len(placement.ClusterAffinities) > 0 {
		affinities = append(affinities, &placement.ClusterAffinities[0].ClusterAffinity)
	}
	if s := placement.ReplicaScheduling; s != nil && s.WeightPreference != nil {
		for i := range s.WeightPreference.StaticWeightList {
			affinities = append(affinities, &s.WeightPreference.StaticWeightList[i].TargetCluster)
		}
	}
	return affinities
}

// needsClusterFacts reports whether a policy asks more of a cluster than its name.
func needsClusterFacts(p *state.Policy) bool {
	if slices.ContainsFunc(decidingAffinities(p), asksForFacts) {
		return true
	}
	spreadsByFact := func(c policyv1alpha1.SpreadConstraint) bool {
		return c.SpreadByField != policyv1alpha1.SpreadByFieldCluster
	}
	return p.Propagation != nil && slices.ContainsFunc(p.Propagation.Placement.SpreadConstraints, spreadsByFact)
}

func asksForFacts(a *policyv1alpha1.ClusterAffinity) bool {
	if a == nil {
		return false
	}
	return a.LabelSelector != nil && len(a.LabelSelector.MatchLabels)+len(a.LabelSelector.MatchExpressions) > 0 ||
		a.FieldSelector != nil && len(a.FieldSelector.MatchExpressions) > 0
}

// namesAllClusters reports whether no cluster that the files lack could take a policy's objects.
func namesAllClusters(p *state.Policy) bool {
	isOpen := func(a *policyv1alpha1.ClusterAffinity) bool {
		return a == nil || len(a.ClusterNames) == 0 || asksForFacts(a) || slices.ContainsFunc(a.ClusterNames, spelling.IsPlaceholder)
	}
	placement := &p.Propagation.Placement
	if len(placement.ClusterAffinities) == 0 {
		return !isOpen(placement.ClusterAffinity)
	}
	return !slices.ContainsFunc(placement.ClusterAffinities, func(term policyv1alpha1.ClusterAffinityTerm) bool {
		return isOpen(&term.ClusterAffinity)
	})
}

// exampleCluster writes a Cluster that has what the policies ask for.
func exampleCluster(name string, policies []*state.Policy) string {
	labels, fields := map[string]string{}, map[string]string{}
	for _, p := range slices.Backward(policies) {
		if p.Propagation != nil {
			for _, c := range p.Propagation.Placement.SpreadConstraints {
				labels[c.SpreadByLabel], fields[string(c.SpreadByField)] = "a", "a"
			}
		}
		for _, a := range slices.Backward(decidingAffinities(p)) {
			addWanted(labels, fields, a)
		}
	}
	delete(labels, "")
	delete(fields, "")
	delete(fields, string(policyv1alpha1.SpreadByFieldCluster))
	text := fmt.Sprintf("{apiVersion: %s, kind: Cluster, metadata: {name: %s", clusterv1alpha1.GroupVersion, name)
	if len(labels) > 0 {
		text += ", labels: " + flow(labels, labelEntry)
	}
	text += "}"
	if len(fields) > 0 {
		text += ", spec: " + flow(fields, specEntry)
	}
	return text + "}"
}

func addWanted(labels, fields map[string]string, a *policyv1alpha1.ClusterAffinity) {
	if a != nil && a.LabelSelector != nil {
		maps.Copy(labels, a.LabelSelector.MatchLabels)
		for _, r := range a.LabelSelector.MatchExpressions {
			if r.Operator != metav1.LabelSelectorOpDoesNotExist {
				labels[r.Key] = exampleValue(string(r.Operator), r.Values)
			}
		}
	}
	if a != nil && a.FieldSelector != nil {
		for _, r := range a.FieldSelector.MatchExpressions {
			fields[r.Key] = exampleValue(string(r.Operator), r.Values)
		}
	}
}

func exampleValue(operator string, values []string) string {
	if operator == string(metav1.LabelSelectorOpIn) && len(values) > 0 {
		return values[0]
	}
	return "a"
}

// flow writes a map as YAML on one line.
func flow(values map[string]string, format func(name, value string) string) string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		entries = append(entries, format(name, values[name]))
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

func labelEntry(name, value string) string { return fmt.Sprintf("%s: %q", name, value) }

// specEntry differs in that the selectable field zone is one of a Cluster's zones.
func specEntry(name, value string) string {
	if name == "zone" {
		return fmt.Sprintf("zones: [%q]", value)
	}
	return labelEntry(name, value)
}
