package karmada

import (
	"slices"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util/helper"
	"k8s.io/apimachinery/pkg/util/sets"
)

// RenamedPurgeModes maps the names that go with Behavior.OldPurgeModes to those that replace them.
var RenamedPurgeModes = map[policyv1alpha1.PurgeMode]policyv1alpha1.PurgeMode{
	"Immediately": policyv1alpha1.PurgeModeDirectly, "Graciously": policyv1alpha1.PurgeModeGracefully,
}

// PurgesDirectly reports whether an eviction deletes the old copy before it makes a new one.
// It needs no version: only those that honour the old name can write it.
func PurgesDirectly(task workv1alpha2.GracefulEvictionTask) bool {
	const directly = policyv1alpha1.PurgeModeDirectly
	return task.PurgeMode == directly || RenamedPurgeModes[task.PurgeMode] == directly
}

// KeptClusters returns those in which a binding may have a Work: its own, its parents', and those
// that it is leaving gracefully.
func KeptClusters(spec workv1alpha2.ResourceBindingSpec) sets.Set[string] {
	spec.GracefulEvictionTasks = slices.DeleteFunc(slices.Clone(spec.GracefulEvictionTasks), PurgesDirectly)
	return helper.ObtainBindingSpecExistingClusters(spec)
}

// RemovedPurgeMode returns the one in a failover that the version no longer takes, and its new name. Both are empty if there is none.
func (v Version) RemovedPurgeMode(failover *policyv1alpha1.FailoverBehavior) (old, renamed policyv1alpha1.PurgeMode) {
	if v.Behavior().OldPurgeModes || failover == nil || failover.Application == nil {
		return "", ""
	}
	if renamed = RenamedPurgeModes[failover.Application.PurgeMode]; renamed == "" {
		return "", ""
	}
	return failover.Application.PurgeMode, renamed
}
