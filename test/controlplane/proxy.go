package controlplane

import (
	"context"
	"fmt"

	"github.com/karmada-io/karmada/pkg/util/names"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

const impersonator = "karmada-impersonator"

// OpenProxy gives the members' Clusters an impersonator, without which Karmada's clusters/proxy does not work.
// A request then has, in a member, the rights that its user has there.
func (c *ControlPlane) OpenProxy(ctx context.Context) error {
	for _, member := range c.Members {
		secret := fmt.Sprintf(`{"namespace":%q,"name":%q}`, clusterNamespace, member.Name)
		if err := c.setImpersonator(ctx, member.Name, secret); err != nil {
			return err
		}
	}
	return nil
}

// OpenProxyAsJoined is OpenProxy with the impersonator that `karmadactl join` makes. It may act only as the users and
// groups that a ClusterRoleBinding gives clusters/proxy, and only once such a binding or its role has changed.
func (c *ControlPlane) OpenProxyAsJoined(ctx context.Context) error {
	for _, member := range c.Members {
		identity := fmt.Sprintf(`{apiVersion: v1, kind: Namespace, metadata: {name: %s}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {namespace: %[1]s, name: %s}}`, clusterNamespace, impersonator)
		if err := member.Apply(ctx, "", identity); err != nil {
			return err
		}
		account, err := member.ConfigForServiceAccount(ctx, clusterNamespace, impersonator)
		if err != nil {
			return err
		}
		secret := fmt.Sprintf(`{"namespace":%q,"name":"%s-impersonator"}`, clusterNamespace, member.Name)
		manifest := fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: %s, stringData: {token: %q}}`,
			secret, account.BearerToken)
		if err := c.Karmada.Apply(ctx, "", manifest); err != nil {
			return err
		}
		if err := c.setImpersonator(ctx, member.Name, secret); err != nil {
			return err
		}
	}
	return nil
}

// CloseProxy undoes OpenProxy, and removes the Works that Karmada may have made for the impersonator.
func (c *ControlPlane) CloseProxy(ctx context.Context) error {
	for _, member := range c.Members {
		if err := c.setImpersonator(ctx, member.Name, "null"); err != nil {
			return err
		}
		_, err := c.Karmada.Kubectl(ctx, "delete", "works", "--ignore-not-found",
			"--namespace="+names.GenerateExecutionSpaceName(member.Name),
			names.GenerateWorkName("ClusterRole", impersonator, ""),
			names.GenerateWorkName("ClusterRoleBinding", impersonator, ""))
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *ControlPlane) setImpersonator(ctx context.Context, cluster, secret string) error {
	patch := fmt.Appendf(nil, `{"spec":{"impersonatorSecretRef":%s}}`, secret)
	clusters := c.Client.ClusterV1alpha1().Clusters()
	_, err := clusters.Patch(ctx, cluster, types.MergePatchType, patch, metav1.PatchOptions{})
	return err
}
