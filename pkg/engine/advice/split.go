package advice

import (
	"encoding/json"
	"iter"

	"github.com/tidwall/gjson"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/place"
	"github.com/karmada-prism/prism/pkg/engine/render"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// dividedShares returns a workload's replicas in each cluster, if they are split among several.
func dividedShares(r *store.Reader, key model.Key) model.Shares {
	for _, b := range r.BindingsOf(key) {
		if b.Divides() && b.Spec.Replicas > 0 && len(b.Spec.Clusters) > 1 {
			return b.Spec.Clusters
		}
	}
	return nil
}

// perCluster returns a field of each cluster's manifest, in the order of the clusters. It reads a variant once.
func perCluster(in Input, path string) iter.Seq2[string, gjson.Result] {
	return func(yield func(string, gjson.Result) bool) {
		values := map[*render.Variant]gjson.Result{}
		for _, c := range in.rendered {
			if _, known := values[c.Variant]; !known {
				values[c.Variant] = manifestOf(in.Subject.Template, c.Variant).Get(path)
			}
			if !yield(c.Cluster, values[c.Variant]) {
				return
			}
		}
	}
}

// budgets reports a PodDisruptionBudget that was written for all the replicas, and counts only a cluster's.
func budgets(r *store.Reader, in Input) finding.List {
	t := in.Subject.Template
	if t == nil || t.Group != "policy" || t.Kind != "PodDisruptionBudget" || len(in.Copies) == 0 {
		return nil
	}
	var selector *metav1.LabelSelector
	if json.Unmarshal([]byte(gjson.GetBytes(t.JSON, "spec.selector").Raw), &selector) != nil {
		return nil
	}
	var split *model.Template
	pods := map[string]int64{}
	for _, workload := range workloadsOf(r, t.Namespace, selector) {
		if dividedShares(r, workload.Key) != nil {
			split = workload
		}
		for _, share := range shares(r, workload.Key) {
			pods[share.Name] += int64(share.Replicas)
		}
	}
	if split == nil {
		return nil
	}
	var blocked []string
	for cluster, minimum := range perCluster(in, "spec.minAvailable") {
		if pods[cluster] > 0 && keepsAll(minimum, pods[cluster]) {
			blocked = append(blocked, cluster)
		}
	}
	if len(blocked) == 0 {
		return nil
	}
	return finding.List{finding.BudgetExceedsShare.On(t).At("spec.minAvailable").With(split).In(blocked...).Says(
		"{field} of {object} is at least the share of {related} that runs in {clusters}, so no pod can be evicted and " +
			"draining a node there will hang. Each cluster counts only its own pods: use maxUnavailable, or override the number per cluster.")}
}

// keepsAll reports whether a minAvailable allows no eviction among some pods. Kubernetes rounds a percentage up.
func keepsAll(minimum gjson.Result, pods int64) bool {
	value := intstr.Parse(minimum.String())
	kept, err := intstr.GetScaledValueFromIntOrPercent(&value, int(pods), true)
	// 100% is meant to keep all, divided or not.
	return err == nil && int64(kept) >= pods && minimum.Str != "100%"
}

// cronJobs reports a CronJob that several clusters run.
func cronJobs(in Input) finding.List {
	t := in.Subject.Template
	if t == nil || t.Group != "batch" || t.Kind != "CronJob" {
		return nil
	}
	var running []string
	for cluster, suspended := range perCluster(in, "spec.suspend") {
		if !suspended.Bool() {
			running = append(running, cluster)
		}
	}
	if len(running) < 2 {
		return nil
	}
	fix := "set placement.spreadConstraints to [{spreadByField: cluster, minGroups: 1, maxGroups: 1}]"
	if p := in.Decision.Desired.Spec.Placement; p != nil && place.DividesStatically(p) {
		fix += " and take out placement.replicaScheduling, whose weights switch the constraints off"
	}
	return finding.List{finding.CronJobRunsSeveralTimes.On(t).In(running...).Says(
		"{object} will run in each of {clusters}, every time that it is due. If it must run once, give it a policy "+
			"with one cluster, or %s.", fix)}
}

// shares returns the clusters that another object is scheduled to. No result
// depends on another, so they come from its bindings.
func shares(r *store.Reader, key model.Key) model.Shares {
	var targets model.Shares
	for _, b := range r.BindingsOf(key) {
		if !b.Terminating {
			targets = append(targets, b.Targets(b.Spec.Clusters)...)
		}
	}
	return targets
}
