package offline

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
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/whatif/apiserver"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
)

func (e entry) isCluster() bool {
	_, is := e.object.(*model.Cluster)
	return is
}

// clusterFields are the ends of the paths at which Karmada's kinds name a cluster.
var clusterFields = []string{
	".clusterNames", ".exclude", ".staticAssignments.clusterName", ".providerClusters.name", ".consumerClusters.name",
	".serviceProvisionClusters", ".serviceConsumptionClusters",
}

// namedClusters returns a Cluster for each valid name that Karmada's objects use.
func namedClusters(entries []entry) (clusters []model.Object) {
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
		if cluster, err := apiserver.Admit(karmada.Linked, data, nil); err == nil {
			clusters = append(clusters, cluster)
		}
	}
	return clusters
}

// exampleCluster writes a Cluster that has what the policies ask for.
func exampleCluster(name string, policies []*model.Policy) string {
	labels, fields := map[string]string{}, map[string]string{}
	for _, p := range slices.Backward(policies) {
		if p.Propagation != nil {
			for _, c := range p.Propagation.Placement.SpreadConstraints {
				labels[c.SpreadByLabel], fields[string(c.SpreadByField)] = "a", "a"
			}
		}
		for _, a := range slices.Backward(controllers.DecidingAffinities(p)) {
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

// noteAssumedClusters says which they are, and what they leave unknown.
func (l *loader) noteAssumedClusters(v *memo.Views, entries []entry, assumed []model.Object) {
	example := "member1"
	var clusters []string
	for _, cluster := range assumed {
		clusters = append(clusters, cluster.Metadata().Name)
	}
	if len(clusters) > 0 {
		// All are listed, as only the reader can tell that one is mistyped.
		l.Notes.AddWhole("the files hold no Cluster, so those that they name are assumed", clusters...)
		example = clusters[0]
	}
	holders := map[model.Key]bool{}
	for _, result := range v.Results() {
		if result.View != nil && controllers.CannotPlace(result) {
			holders[result.Policy.Key] = true
		}
	}
	var policies []*model.Policy
	var names []string
	for _, e := range entries {
		p, isPolicy := e.object.(*model.Policy)
		if isPolicy && (holders[p.Key] || controllers.NeedsClusterFacts(p)) && !slices.Contains(names, p.String()) {
			policies, names = append(policies, p), append(names, p.String())
		}
	}
	for _, name := range names {
		l.Notes.Add("without Cluster objects, it is unknown which clusters these policies choose", name)
	}
	if len(policies) > 0 {
		l.Notes.Add("add the output of `kubectl get clusters -o yaml`, or a document like this for each member", exampleCluster(example, policies))
	}
}
