package controlplane

import (
	"context"
	"fmt"
	"strings"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	"github.com/karmada-io/karmada/pkg/util/names"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/util/retry"
)

func clusterCapacity() corev1.ResourceList {
	return corev1.ResourceList{
		corev1.ResourceCPU:              resource.MustParse("64"),
		corev1.ResourceMemory:           resource.MustParse("512Gi"),
		corev1.ResourceEphemeralStorage: resource.MustParse("1Ti"),
		corev1.ResourcePods:             resource.MustParse("110"), // the most that Karmada's resource models grant a node
	}
}

func nodeName(member string) string { return member + "-node" }

// startMember starts an API server with one Node, whose capacity lets the scheduler divide replicas.
func (c *ControlPlane) startMember(ctx context.Context, name string) (*APIServer, error) {
	member, err := c.startAPIServer(ctx, name, "--token-auth-file="+c.path("tokens.csv"),
		// A member sees little traffic, and starts faster without these.
		"--enable-priority-and-fairness=false", "--watch-cache=false", "--disable-admission-plugins=TaintNodesByCondition")
	if err != nil {
		return nil, err
	}
	_, err = member.Kube.CoreV1().Nodes().Create(ctx, &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: nodeName(name), Labels: map[string]string{corev1.LabelOSStable: "linux"}},
		Status: corev1.NodeStatus{
			Capacity: clusterCapacity(), Allocatable: clusterCapacity(),
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
		},
	}, metav1.CreateOptions{})
	if err != nil || len(c.options.MemberControllers) == 0 {
		return member, err
	}
	controllers := c.newKubeControllers(name+"-controllers", member.Kubeconfig, c.options.MemberControllers...)
	return member, controllers.Start(ctx)
}

func (c *ControlPlane) registerClusters(ctx context.Context) error {
	for _, member := range c.Members {
		if _, err := c.Karmada.Kube.CoreV1().Secrets(clusterNamespace).Create(ctx, &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Name: member.Name},
			Data: map[string][]byte{
				clusterv1alpha1.SecretTokenKey: []byte(c.memberToken), clusterv1alpha1.SecretCADataKey: c.ca.certPEM,
			},
		}, metav1.CreateOptions{}); err != nil {
			return err
		}
		if err := c.createCluster(ctx, member.Name, clusterv1alpha1.ClusterSpec{
			SyncMode: clusterv1alpha1.Push, APIEndpoint: member.Config.Host,
			SecretRef: &clusterv1alpha1.LocalSecretReference{Namespace: clusterNamespace, Name: member.Name},
		}); err != nil {
			return err
		}
	}
	for i := range c.options.PullClusters {
		if err := c.AddPullCluster(ctx, fmt.Sprintf("pull%d", i+1)); err != nil {
			return err
		}
	}
	return nil
}

// createCluster also makes the namespace for the cluster's Works, as the cluster controller may be off.
func (c *ControlPlane) createCluster(ctx context.Context, name string, spec clusterv1alpha1.ClusterSpec) error {
	if err := c.createNamespace(ctx, names.GenerateExecutionSpaceName(name)); err != nil && !apierrors.IsAlreadyExists(err) {
		return err
	}
	spec.ID = name
	_, err := c.Client.ClusterV1alpha1().Clusters().Create(ctx,
		&clusterv1alpha1.Cluster{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: spec}, metav1.CreateOptions{})
	return err
}

// AddPullCluster registers a ready Pull cluster without an agent. It offers the APIs that Karmada offers now.
func (c *ControlPlane) AddPullCluster(ctx context.Context, name string) error {
	enablements, err := c.apiEnablements()
	if err != nil {
		return err
	}
	if err := c.createCluster(ctx, name, clusterv1alpha1.ClusterSpec{SyncMode: clusterv1alpha1.Pull}); err != nil {
		return err
	}
	clusters := c.Client.ClusterV1alpha1().Clusters()
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		cluster, err := clusters.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		cluster.Status.APIEnablements = enablements
		cluster.Status.NodeSummary = &clusterv1alpha1.NodeSummary{TotalNum: 1, ReadyNum: 1}
		cluster.Status.ResourceSummary = &clusterv1alpha1.ResourceSummary{Allocatable: clusterCapacity()}
		for _, condition := range []string{clusterv1alpha1.ClusterConditionReady, clusterv1alpha1.ClusterConditionCompleteAPIEnablements} {
			meta.SetStatusCondition(&cluster.Status.Conditions, metav1.Condition{Type: condition, Status: metav1.ConditionTrue, Reason: "Agentless"})
		}
		_, err = clusters.UpdateStatus(ctx, cluster, metav1.UpdateOptions{})
		return err
	})
}

func (c *ControlPlane) apiEnablements() ([]clusterv1alpha1.APIEnablement, error) {
	_, lists, err := c.Karmada.Kube.Discovery().ServerGroupsAndResources()
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return nil, err
	}
	var enablements []clusterv1alpha1.APIEnablement
	for _, list := range lists {
		enablement := clusterv1alpha1.APIEnablement{GroupVersion: list.GroupVersion}
		for _, offered := range list.APIResources {
			if !strings.Contains(offered.Name, "/") {
				enablement.Resources = append(enablement.Resources, clusterv1alpha1.APIResource{Name: offered.Name, Kind: offered.Kind})
			}
		}
		enablements = append(enablements, enablement)
	}
	return enablements, nil
}

// WaitForClusters waits until every cluster is ready and has none of Karmada's health taints.
func (c *ControlPlane) WaitForClusters(ctx context.Context) error {
	return c.Component(ControllerManager).await(ctx, func(ctx context.Context) error {
		list, err := c.Client.ClusterV1alpha1().Clusters().List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		for _, cluster := range list.Items {
			if !meta.IsStatusConditionTrue(cluster.Status.Conditions, clusterv1alpha1.ClusterConditionReady) ||
				len(cluster.Status.APIEnablements) == 0 {
				return fmt.Errorf("cluster %s is not ready: %v", cluster.Name, cluster.Status.Conditions)
			}
			for _, taint := range cluster.Spec.Taints {
				if taint.Key == clusterv1alpha1.TaintClusterNotReady || taint.Key == clusterv1alpha1.TaintClusterUnreachable {
					return fmt.Errorf("cluster %s has the taint %s", cluster.Name, taint.Key)
				}
			}
		}
		return nil
	})
}
