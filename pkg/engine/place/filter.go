package place

import (
	"context"
	"fmt"
	"strings"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/scheduler/framework"
	"github.com/karmada-io/karmada/pkg/scheduler/framework/plugins/apienablement"
	"github.com/karmada-io/karmada/pkg/scheduler/framework/plugins/clustereviction"
	"github.com/karmada-io/karmada/pkg/scheduler/framework/plugins/spreadconstraint"
	"github.com/karmada-io/karmada/pkg/scheduler/framework/plugins/tainttoleration"
	"github.com/karmada-io/karmada/pkg/scheduler/framework/plugins/workloadaffinity"
	"github.com/karmada-io/karmada/pkg/scheduler/framework/plugins/workloadantiaffinity"
	"github.com/karmada-io/karmada/pkg/util/indexregistry"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/store"
)

// filter runs the scheduler's filter plugins. Its framework runs them in map
// order; a fixed order gives a cluster the same reason every time.
func (a *attempt) filter(cluster *clusterv1alpha1.Cluster) (v verdict, fits bool) {
	run := func(plugin framework.FilterPlugin) *framework.Result {
		return plugin.Filter(context.Background(), a.spec, &a.status, cluster)
	}
	if !cluster.DeletionTimestamp.IsZero() {
		return verdict{ReasonTerminating, "The cluster is being removed from Karmada."}, false
	}
	if !a.affinitySelects(cluster) {
		return a.affinityVerdict(cluster), false
	}
	if !run(&clustereviction.ClusterEviction{}).IsSuccess() {
		return verdict{ReasonEviction, "The object is being evicted from the cluster."}, false
	}
	if result := run(&tainttoleration.TaintToleration{}); !result.IsSuccess() {
		return verdict{ReasonTaint, sentence(result) + " Remove the taint or add it to clusterTolerations."}, false
	}
	if !run(&apienablement.APIEnablement{}).IsSuccess() {
		return verdict{ReasonMissingAPI, fmt.Sprintf("The cluster does not report the API %s %s.", a.spec.Resource.APIVersion, a.spec.Resource.Kind)}, false
	}
	if result := run(&spreadconstraint.SpreadConstraint{}); !result.IsSuccess() {
		return verdict{ReasonSpreadConstraint, sentence(result) + " The placement's spreadConstraints need it."}, false
	}
	if a.peers == nil {
		return verdict{}, true
	}
	question := &framework.FilterContext{Context: context.Background(), BindingSpec: a.spec, BindingStatus: &a.status, Cluster: cluster, ResourceBindingIndexer: a.peers}
	groups := a.spec.WorkloadAffinityGroups
	if !(&workloadaffinity.WorkloadAffinity{}).FilterWithContext(question).IsSuccess() {
		return verdict{ReasonWorkloadAffinity, fmt.Sprintf("Other workloads of the affinity group %q are not in the cluster.", groups.AffinityGroup)}, false
	}
	if !(&workloadantiaffinity.WorkloadAntiAffinity{}).FilterWithContext(question).IsSuccess() {
		return verdict{ReasonWorkloadAffinity, fmt.Sprintf("The cluster has another workload of the anti-affinity group %q.", groups.AntiAffinityGroup)}, false
	}
	return verdict{}, true
}

func sentence(result *framework.Result) string {
	return "The cluster " + strings.TrimPrefix(strings.Join(result.Reasons(), ", "), "cluster(s) ") + "."
}

// peersOf indexes the bindings that workload affinity compares spec with. It
// returns nil when that does not apply.
func peersOf(r *store.Reader, settings karmada.Settings, spec *workv1alpha2.ResourceBindingSpec) cache.Indexer {
	if spec.WorkloadAffinityGroups == nil || !settings.Gates.Enabled(karmada.WorkloadAffinity) {
		return nil
	}
	groups := func(peer any) *workv1alpha2.WorkloadAffinityGroups {
		return peer.(*workv1alpha2.ResourceBinding).Spec.WorkloadAffinityGroups
	}
	peers := cache.NewIndexer(cache.MetaNamespaceKeyFunc, cache.Indexers{
		indexregistry.ResourceBindingIndexByAffinityGroup:     func(peer any) ([]string, error) { return []string{groups(peer).AffinityGroup}, nil },
		indexregistry.ResourceBindingIndexByAntiAffinityGroup: func(peer any) ([]string, error) { return []string{groups(peer).AntiAffinityGroup}, nil },
	})
	for _, b := range r.GroupedBindings() {
		if b.Namespace == spec.Resource.Namespace {
			// Add fails only for an object without metadata.
			_ = peers.Add(&workv1alpha2.ResourceBinding{ObjectMeta: metav1.ObjectMeta{Namespace: b.Namespace, Name: b.Name}, Spec: b.Spec})
		}
	}
	return peers
}
