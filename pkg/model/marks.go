package model

import (
	"slices"
	"strings"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"

	"github.com/karmada-prism/prism/pkg/text/entries"
)

// mark is a label or annotation by which a user tells a tool never to delete an
// object. The value is one item of a comma-separated list, in any letter case.
type mark struct{ key, value string }

var marks = []mark{
	{workv1alpha2.DeletionProtectionLabelKey, workv1alpha2.DeletionProtectionAlways},
	{"helm.sh/resource-policy", "keep"},
	{"argocd.argoproj.io/sync-options", "Prune=false"},
	{"argocd.argoproj.io/sync-options", "Prune=confirm"},
	{"argocd.argoproj.io/sync-options", "Delete=false"},
	{"argocd.argoproj.io/sync-options", "Delete=confirm"},
	{"kustomize.toolkit.fluxcd.io/prune", "disabled"},
	{"kustomize.toolkit.fluxcd.io/reconcile", "disabled"},
	{"kustomize.toolkit.fluxcd.io/ssa", "Ignore"},
	{"kapp.k14s.io/delete-strategy", "orphan"},
	{"cli-utils.sigs.k8s.io/on-remove", "keep"},
	{"client.lifecycle.config.k8s.io/deletion", "detach"},
	{"objectset.rio.cattle.io/prune", "false"},
	{"action.timoni.sh/prune", "disabled"},
	{"werf.io/resource-policy", "keep"},
}

func (m mark) in(values entries.Set) bool {
	for item := range strings.SplitSeq(values.Get(m.key), ",") {
		if strings.EqualFold(strings.TrimSpace(item), m.value) {
			return true
		}
	}
	return false
}

// KeepMark returns the label or annotation that tells tools never to delete an object, if it has one.
func (m *Meta) KeepMark() string {
	for _, mark := range marks {
		if mark.in(m.Labels) || mark.in(m.Annotations) {
			return mark.key + ": " + mark.value
		}
	}
	return ""
}

// IsMarkKey reports whether a label or annotation is one that KeepMark reads.
func IsMarkKey(key string) bool {
	return slices.ContainsFunc(marks, func(m mark) bool { return m.key == key })
}
