package install

import (
	"context"
	"fmt"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/discovery"
	"k8s.io/klog/v2"
)

// proxyGroups have a proxy to member clusters. Karmada's unifiedAuth controller takes a rule for all their resources as
// a grant of that proxy, and has every member let its subjects be impersonated. RBAC has no exceptions, so a role that
// reaches every kind must name all the other groups.
var proxyGroups = []string{"cluster.karmada.io", "search.karmada.io"}

// broadRoles reach every kind of the groups that every Karmada has. For each, a role with addedSuffix has the rest.
var broadRoles = []string{appName + ":observe", appName + ":claims"}

const addedSuffix = "-added"

func (k *karmadaServer) grantNewGroups(ctx context.Context) error {
	groups, err := servedGroups(k.kube.Discovery())
	if err != nil {
		return err
	}
	for _, name := range broadRoles {
		// A mode may do without the role.
		if err := k.extend(ctx, name, groups); err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("granting new API groups to %s: %w", name, err)
		}
	}
	return nil
}

func (k *karmadaServer) extend(ctx context.Context, name string, groups []string) error {
	roles := k.kube.RbacV1().ClusterRoles()
	shipped, err := roles.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	added, err := roles.Get(ctx, name+addedSuffix, metav1.GetOptions{})
	if err != nil {
		return err
	}
	rule, missing := missingRule(shipped.Rules, added.Rules, groups)
	if !missing {
		return nil
	}
	added.Rules = []rbacv1.PolicyRule{rule}
	if _, err := roles.Update(ctx, added, metav1.UpdateOptions{}); err != nil {
		return err
	}
	klog.InfoS("Granted new API groups", "role", added.Name, "groups", rule.APIGroups)
	return nil
}

// missingRule returns the rule that takes the place of added, if a group is in neither role. It drops none, since a
// group can be missing from discovery for a moment.
func missingRule(shipped, added []rbacv1.PolicyRule, groups []string) (_ rbacv1.PolicyRule, missing bool) {
	i := slices.IndexFunc(shipped, coversAllResources)
	if i < 0 {
		return rbacv1.PolicyRule{}, false
	}
	had := sets.New[string]()
	for _, rule := range added {
		had.Insert(rule.APIGroups...)
	}
	rule := shipped[i]
	wanted := sets.New(groups...).Delete(proxyGroups...).Delete(rule.APIGroups...)
	rule.APIGroups = sets.List(wanted.Union(had))
	return rule, !had.IsSuperset(wanted)
}

func coversAllResources(rule rbacv1.PolicyRule) bool {
	return slices.Contains(rule.Resources, rbacv1.ResourceAll)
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
