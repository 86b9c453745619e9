package registration

import (
	"fmt"
	"maps"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/discovery"
)

// proxyGroups have a proxy to member clusters beside the resources given here. Karmada's unifiedAuth controller takes
// a rule for all their resources as a grant of that proxy, and has every member let its subjects be impersonated.
var proxyGroups = map[string][]string{
	"cluster.karmada.io": {"clusters"},
	"search.karmada.io":  {"resourceregistries"},
}

// nameGroups replaces each rule for all resources of all groups with rules that leave the proxies out. RBAC has no
// exceptions, so they must name every group.
func nameGroups(rules []rbacv1.PolicyRule, groups []string) []rbacv1.PolicyRule {
	var named []rbacv1.PolicyRule
	for _, rule := range rules {
		if !coversAllResources(rule) || !slices.Contains(rule.APIGroups, rbacv1.APIGroupAll) {
			named = append(named, rule)
			continue
		}
		rule.APIGroups = withoutProxyGroups(groups)
		named = append(named, rule)
		for _, group := range slices.Sorted(maps.Keys(proxyGroups)) {
			named = append(named, rbacv1.PolicyRule{APIGroups: []string{group}, Resources: proxyGroups[group], Verbs: rule.Verbs})
		}
	}
	return named
}

// addGroups adds groups to the rules that nameGroups made, and returns those that were new. It drops none, since a
// group can be missing from discovery for a moment.
func addGroups(rules []rbacv1.PolicyRule, groups []string) []string {
	added := sets.New[string]()
	for i, rule := range rules {
		if coversAllResources(rule) {
			missing := sets.New(withoutProxyGroups(groups)...).Delete(rule.APIGroups...)
			rules[i].APIGroups = sets.List(missing.Union(sets.New(rule.APIGroups...)))
			added = added.Union(missing)
		}
	}
	return sets.List(added)
}

func coversAllResources(rule rbacv1.PolicyRule) bool {
	return slices.Contains(rule.Resources, rbacv1.ResourceAll)
}

func withoutProxyGroups(groups []string) []string {
	return sets.List(sets.New(groups...).Difference(sets.KeySet(proxyGroups)))
}

// servedGroups lists the API groups, including those whose server is down.
func servedGroups(client discovery.DiscoveryInterface) ([]string, error) {
	list, err := client.WithLegacy().ServerGroups()
	if err != nil {
		return nil, fmt.Errorf("listing the API groups of the Karmada API server: %w", err)
	}
	var groups []string
	for _, group := range list.Groups {
		groups = append(groups, group.Name)
	}
	return groups, nil
}
