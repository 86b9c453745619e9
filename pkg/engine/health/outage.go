package health

import (
	"fmt"
	"slices"
	"strings"
	"time"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

// Down reports whether a Cluster says that it is not ready. The cluster may be nil.
func Down(cluster *model.Cluster) bool {
	if cluster == nil {
		return false
	}
	ready := cluster.Ready()
	return ready != nil && ready.Status != metav1.ConditionTrue
}

// Outage describes a cluster that is down, with what to do about it. atStake is
// empty, or sentences about what runs there. The rest is fit for any tenant to read.
func Outage(settings karmada.Settings, cluster *model.Cluster, atStake string) string {
	ready := cluster.Ready()
	since := ""
	if ready.LastTransitionTime.Unix() > 0 {
		since = " since " + ready.LastTransitionTime.UTC().Format(time.RFC3339)
	}
	if ready.Reason != "" {
		since += " (" + ready.Reason + ")"
	}
	check := "its API server is up and Karmada can reach it"
	if cluster.Object.Spec.SyncMode == clusterv1alpha1.Pull {
		check = "its API server is up and its karmada-agent can reach Karmada"
	}
	return fmt.Sprintf("Cluster %s is not ready%s, so it gets no changes and nothing is known of what runs there. %s%s "+
		"Check that %s, or leave it out of the policies' placement.", cluster.Name, since, atStake, eviction(settings, cluster), check)
}

// eviction says whether this Karmada will move objects off a cluster by itself.
func eviction(settings karmada.Settings, cluster *model.Cluster) string {
	off, unknown := settings.EvictionSwitches()
	taints := cluster.Object.Spec.Taints
	i := slices.IndexFunc(taints, func(t corev1.Taint) bool { return t.Effect == corev1.TaintEffectNoExecute })
	switch {
	case len(off) == 1:
		return "This Karmada will never evict from it: " + off[0] + " is off."
	case len(off) > 1:
		return "This Karmada will never evict from it: " + strings.Join(off, " and ") + " are off."
	case len(unknown) > 0:
		return "It is not known whether Karmada evicts from it. That takes a NoExecute taint, and Prism was not told about " +
			strings.Join(unknown, " and ") + "; " + karmada.HowToTellEviction + "."
	case i < 0:
		return "Karmada will not evict from it until it has a NoExecute taint, which comes by hand or from a ClusterTaintPolicy."
	}
	return "Karmada evicts the objects that do not tolerate its taint " + taints[i].ToString() + "."
}
