package guard

import (
	"strings"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"

	"github.com/karmada-prism/prism/pkg/entries"
	"github.com/karmada-prism/prism/pkg/model"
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

// Protection says why Prism never deletes an object from a member. It is empty
// if there is no such reason. Either argument may be nil: the manifest counts as
// well as the template, as an override can add a mark and the template can be gone.
func Protection(template *model.Template, work *model.Work) string {
	if template != nil {
		if why := protectionOf(&template.Meta, template.JSON); why != "" {
			return why
		}
	}
	if work != nil {
		return protectionOf(work.ManifestMeta(), work.Manifest.JSON())
	}
	return ""
}

func protectionOf(m *model.Meta, manifest []byte) string {
	if lost := DataLoss(m.GroupKind(), manifest, WhenDeleted); lost != "" {
		return "deleting it would lose " + lost
	}
	if mark := Mark(m); mark != "" {
		return "it is marked " + mark
	}
	return ""
}

// Mark returns the label or annotation that tells tools never to delete an object, if it has one.
func Mark(m *model.Meta) string {
	for _, mark := range marks {
		if mark.in(m.Labels) || mark.in(m.Annotations) {
			return mark.key + ": " + mark.value
		}
	}
	return ""
}
