package diff

import (
	"slices"
	"strings"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/entries"
	"github.com/karmada-prism/prism/pkg/whatif/apiserver"
)

const (
	trackingAnnotation = "argocd.argoproj.io/tracking-id"
	helmHookAnnotation = "helm.sh/hook"
	fluxPrefix         = "kustomize.toolkit.fluxcd.io/"
)

// pruner is a tool that deletes what its release no longer has.
type pruner struct {
	// managers are its field managers, and tracks finds its other signs on an object.
	managers []string
	tracks   func(model.Key, metav1.Object) bool
	// spares is its own rule for what it leaves. It pays no heed to another tool's marks.
	spares func(metav1.Object) bool
}

var (
	argoCD = pruner{
		managers: []string{"argocd-controller", "argocd-application-controller"},
		tracks:   func(key model.Key, o metav1.Object) bool { return applicationOf(key, o) != "" },
		// Delete=false and Helm's keep count only when the application itself is deleted.
		spares: func(o metav1.Object) bool {
			annotations := o.GetAnnotations()
			hook, isHook := annotations["argocd.argoproj.io/hook"]
			helmHook, isHelmHook := annotations[helmHookAnnotation]
			return len(o.GetOwnerReferences()) > 0 || syncOption(o, "Prune") == "false" ||
				isHook && hook != "Skip" || !isHook && isHelmHook && helmHook != "crd-install"
		},
	}
	// Flux's HelmReleases are Helm's.
	helm = pruner{
		managers: []string{"helm", "helm-controller"},
		tracks:   func(_ model.Key, o metav1.Object) bool { return o.GetAnnotations()["meta.helm.sh/release-name"] != "" },
		spares: func(o metav1.Object) bool {
			return o.GetAnnotations()["helm.sh/resource-policy"] == "keep" || o.GetAnnotations()[helmHookAnnotation] != ""
		},
	}
	flux = pruner{
		managers: []string{"kustomize-controller"},
		tracks:   func(_ model.Key, o metav1.Object) bool { return o.GetLabels()[fluxPrefix+"name"] != "" },
		spares: func(o metav1.Object) bool {
			has := func(name, value string) bool {
				return strings.EqualFold(o.GetLabels()[fluxPrefix+name], value) || strings.EqualFold(o.GetAnnotations()[fluxPrefix+name], value)
			}
			return has("prune", "disabled") || has("reconcile", "disabled") || has("ssa", "Ignore")
		},
	}
)

func syncOption(o metav1.Object, name string) string {
	for item := range strings.SplitSeq(o.GetAnnotations()["argocd.argoproj.io/sync-options"], ",") {
		if value, found := strings.CutPrefix(strings.TrimSpace(item), name+"="); found {
			return value
		}
	}
	return ""
}

// applicationOf returns the Argo CD application that tracks an object. Like Argo CD, it skips an annotation that
// was copied from another object.
func applicationOf(key model.Key, o metav1.Object) string {
	application, rest, _ := strings.Cut(o.GetAnnotations()[trackingAnnotation], ":")
	kind, place, _ := strings.Cut(rest, ":")
	namespace, name, _ := strings.Cut(place, "/")
	if kind != key.Group+"/"+key.Kind || name != key.Name || key.Namespace != "" && namespace != key.Namespace {
		return ""
	}
	return application
}

// anyToolPrunes reports whether a stored object is deleted once its release no longer has it. If it bears the signs of
// several tools, each must spare it, and if of none, no mark counts.
func anyToolPrunes(key model.Key, o metav1.Object) bool {
	tools := slices.DeleteFunc([]pruner{argoCD, helm, flux}, func(tool pruner) bool {
		return !tool.tracks(key, o) && !slices.ContainsFunc(o.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
			return slices.Contains(tool.managers, entry.Manager)
		})
	})
	if len(tools) == 0 {
		// Helm does not annotate its hooks.
		return o.GetAnnotations()[helmHookAnnotation] == "" && prunable(key, o)
	}
	return prunable(key, o) && slices.ContainsFunc(tools, func(tool pruner) bool { return !tool.spares(o) })
}

// argoCDPrunes is anyToolPrunes for an object that is known to be Argo CD's, whoever had it before.
func argoCDPrunes(key model.Key, o metav1.Object) bool { return prunable(key, o) && !argoCD.spares(o) }

// prunable is false for what no release has, whatever its labels say, and for what Karmada lets nobody delete.
func prunable(key model.Key, o metav1.Object) bool {
	m := &model.Meta{Key: key, Labels: entries.Of(o.GetLabels()), Annotations: entries.Of(o.GetAnnotations()), Owners: o.GetOwnerReferences()}
	_, isPolicy := apiserver.Namespaced(key)
	protected := m.Labels.Get(workv1alpha2.DeletionProtectionLabelKey) == workv1alpha2.DeletionProtectionAlways
	switch {
	case apiserver.Changeable(key) != nil, metav1.GetControllerOfNoCopy(o) != nil, protected:
		return false
	case key.IsNamespace():
		return !match.Bootstrap(m)
	}
	return isPolicy || match.OpenToWildcards(m)
}
