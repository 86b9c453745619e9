//go:build unix

package controlplane

import (
	"context"
	"syscall"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
)

// KillMember ends a member's API server, and its Cluster is not ready until ReviveMember.
func (c *ControlPlane) KillMember(ctx context.Context, member *APIServer) error {
	member.Kill()
	return c.markUnreachable(ctx, member)
}

// FreezeMember suspends a member's API server, so that requests to it hang.
// Its Cluster is not ready until ReviveMember.
func (c *ControlPlane) FreezeMember(ctx context.Context, member *APIServer) error {
	member.Signal(syscall.SIGSTOP)
	return c.markUnreachable(ctx, member)
}

// markUnreachable writes the condition that Karmada's probes would write after 30 to 70 seconds. They then keep it
// for as long as they fail.
func (c *ControlPlane) markUnreachable(ctx context.Context, member *APIServer) error {
	clusters := c.Client.ClusterV1alpha1().Clusters()
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		cluster, err := clusters.Get(ctx, member.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		meta.SetStatusCondition(&cluster.Status.Conditions, metav1.Condition{
			Type: clusterv1alpha1.ClusterConditionReady, Status: metav1.ConditionFalse,
			Reason: "ClusterNotReachable", Message: "cluster is not reachable",
		})
		_, err = clusters.UpdateStatus(ctx, cluster, metav1.UpdateOptions{})
		return err
	})
}

// ReviveMember brings back a killed or frozen member, and waits until all clusters are ready. It does no harm to a
// member that is well.
func (c *ControlPlane) ReviveMember(ctx context.Context, member *APIServer) error {
	killed := !member.Running()
	member.Signal(syscall.SIGCONT)
	if err := member.Start(ctx); err != nil {
		return err
	}
	if killed && member.pods.running() {
		// Left alone, they would come back only after their back-off.
		member.pods.stop()
		if err := member.pods.start(ctx); err != nil {
			return err
		}
	}
	return c.WaitForClusters(ctx)
}
