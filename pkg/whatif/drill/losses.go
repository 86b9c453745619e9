package drill

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// EachCluster is the value of spec.each that loses one cluster at a time.
const EachCluster = "cluster"

// labelsOf returns a Cluster's labels, with its region and provider among them.
func labelsOf(c *model.Cluster) labels.Set {
	fields := labels.Set{"region": c.Object.Spec.Region, "provider": c.Object.Spec.Provider}
	maps.DeleteFunc(fields, func(_, value string) bool { return value == "" })
	return labels.Merge(fields, c.Labels.Map())
}

// lossesOf returns the clusters that are lost together, for each scenario.
func lossesOf(spec prism.DrillSpec, clusters []*model.Cluster) ([][]*model.Cluster, error) {
	chosen, err := choose(spec, clusters)
	if err != nil || spec.Each == "" {
		return [][]*model.Cluster{chosen}, err
	}
	groups := map[string][]*model.Cluster{}
	var lacking []string
	for _, cluster := range chosen {
		group := cluster.Name
		if spec.Each != EachCluster {
			group = labelsOf(cluster)[spec.Each]
		}
		if group == "" {
			lacking = append(lacking, cluster.Name)
		}
		groups[group] = append(groups[group], cluster)
	}
	if len(lacking) > 0 {
		return nil, fmt.Errorf("there is no %q on %s, so nobody can tell what is lost with it; set it, or narrow the drill",
			spec.Each, words.Few(lacking))
	}
	var losses [][]*model.Cluster
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		losses = append(losses, groups[group])
	}
	return losses, nil
}

func choose(spec prism.DrillSpec, clusters []*model.Cluster) ([]*model.Cluster, error) {
	all := len(spec.Clusters) == 0 && spec.Selector == ""
	if all && spec.Each == "" {
		return nil, errors.New("say which clusters are lost: by name, by a selector, or each in turn")
	}
	selector, err := labels.Parse(spec.Selector)
	if err != nil {
		return nil, fmt.Errorf("the selector: %w", err)
	}
	var names []string
	var chosen []*model.Cluster
	selected := false
	for _, c := range clusters {
		names = append(names, c.Name)
		matches := spec.Selector != "" && selector.Matches(labelsOf(c))
		selected = selected || matches
		if all || matches || slices.Contains(spec.Clusters, c.Name) {
			chosen = append(chosen, c)
		}
	}
	for _, name := range spec.Clusters {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("there is no cluster named %q%s", name, words.Suggest(name, slices.Values(names)))
		}
	}
	switch {
	case spec.Selector != "" && !selected:
		return nil, fmt.Errorf("no cluster matches %q", spec.Selector)
	case len(chosen) == 0:
		return nil, errors.New("there are no clusters")
	}
	return chosen, nil
}
