package waiting

import (
	"context"
	"fmt"
	"time"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/plugin/backend"
	"github.com/karmada-prism/prism/pkg/plugin/drift"
	"github.com/karmada-prism/prism/pkg/state"
)

// memberPatience is how long a member may take to answer.
const memberPatience = 5 * time.Second

const trustedWorks = "A Work's Applied condition names no version, and was taken on trust"

// confirmInMembers takes back the pass of each object that a member does not have as it now stands. A Work stays
// Applied while Karmada has yet to send its new content, so only a workload's own status, or a look, shows that.
func (w *Waiter) confirmInMembers(ctx context.Context, items []Item, views []*prism.EffectiveBinding) {
	checker := drift.NewChecker(w.answers, w.objects, memberPatience)
	closed := map[string]string{}
	for i := range items {
		if items[i].Standing != Reached {
			continue
		}
		for _, cluster := range views[i].Status.Clusters {
			if _, asked := closed[cluster.Name]; !asked && needsLook(cluster) {
				closed[cluster.Name] = w.whyClosed(ctx, cluster.Name)
			}
		}
	}
	for _, why := range closed {
		if why != "" {
			w.assumptions[fmt.Sprintf("%s, as %s.", trustedWorks, why)] = true
		}
	}
	backend.Each(views, func(i int, view *prism.EffectiveBinding) {
		if items[i].Standing != Reached {
			return
		}
		open := func(cluster prism.TargetCluster) bool { return needsLook(cluster) && closed[cluster.Name] == "" }
		for _, result := range checker.Check(ctx, view, open) {
			items[i].weigh(result)
		}
	})
}

// needsLook is false only for a workload that is healthy by its own report. A message tells of an assumption.
func needsLook(cluster prism.TargetCluster) bool {
	return cluster.Health != prism.HealthHealthy || cluster.ReportedReplicas == nil || cluster.HealthMessage != ""
}

// whyClosed says why a member cannot be read. It is empty if that is worth a try.
func (w *Waiter) whyClosed(ctx context.Context, name string) string {
	if !w.options.ReadMembers {
		return "members are not read"
	}
	cluster, err := w.objects.Get(ctx, state.ClusterKey(name))
	if apierrors.IsForbidden(err) {
		return "you may not read the Clusters"
	}
	if err != nil {
		return ""
	}
	mode, _, _ := unstructured.NestedString(cluster.Object, "spec", "syncMode")
	proxy, _, _ := unstructured.NestedString(cluster.Object, "spec", "proxyURL")
	impersonator, _, _ := unstructured.NestedString(cluster.Object, "spec", "impersonatorSecretRef", "name")
	switch {
	case impersonator == "":
		return name + " has no impersonator for clusters/proxy"
	case mode == string(clusterv1alpha1.Pull) && proxy == "":
		return name + " is a Pull cluster without a proxyURL"
	}
	return ""
}

func (item *Item) weigh(result drift.Result) {
	gap := Gap{Cluster: result.Cluster, Summary: "not there yet", Cause: result.Message}
	switch {
	case result.Outcome == drift.InSync:
		return
	case result.Outcome == drift.Unknown && !result.Unreachable:
		if item.Caveat == "" {
			item.Caveat = fmt.Sprintf("%s in %s: %s", trustedWorks, result.Cluster, result.Message)
		}
		return
	case result.Outcome == drift.Unknown:
		gap.Summary = "Unknown"
	case len(result.Differences) > 0:
		gap.Summary = "differs from its manifest"
		gap.Cause = "The first difference is at " + result.Differences[0].Path + "."
	}
	item.Standing, item.Summary, item.Gaps = Behind, "not confirmed in the members", append(item.Gaps, gap)
}
