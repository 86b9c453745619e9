package show

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// whyUnmatched explains a selector that selects nothing.
func whyUnmatched(r *store.Reader, skips karmada.Skips, p *model.Policy, s *model.Selector, nearMiss string) (reason finding.Reason, code, message string) {
	switch {
	case s.Err != nil:
		return finding.SelectorInvalid, "Invalid", fmt.Sprintf("its labelSelector is malformed (%v); correct it", s.Err)
	case s.TooBroad:
		return finding.WildcardTooBroad, "TooBroad", "a wildcard in a cluster-wide policy needs a name, a namespace, or a label selector with matchLabels, In or Exists"
	}
	reason = finding.SelectorMatchesNothing
	if !s.Wildcard {
		wanted := s.GroupVersionKind()
		kind, served := r.Kind(wanted.GroupKind())
		switch skipped := skips.API(wanted); {
		case skipped != "":
			return reason, "Skipped", skipped
		case !r.Known(wanted.GroupKind()):
			return finding.KindUnknown, "Unknown", fmt.Sprintf("Prism has no complete list of %s; check that its API is available", wanted.GroupKind())
		case served && !kind.Namespaced && p.Namespace != "":
			return reason, "NearMiss", fmt.Sprintf("%s is cluster-scoped, so only a Cluster%s can select it", s.Kind, p.Kind)
		case served && kind.Version != wanted.Version:
			return finding.SelectorVersionOutdated, "VersionNotPreferred",
				fmt.Sprintf("it names %s, but Karmada watches only the preferred version %s; change its apiVersion", s.APIVersion, wanted.GroupKind().WithVersion(kind.Version).GroupVersion())
		case !served && nearMiss == "" && s.Name == "" && isForeignGroup(r, wanted.Group):
			return finding.SelectorAwaitsObjects, "KindNotServed", fmt.Sprintf("there is no CRD for %s in %s yet", s.Kind, s.APIVersion)
		case !served && nearMiss == "":
			return reason, "KindNotServed", fmt.Sprintf("the control plane does not serve %s in %s; check the spelling, or install its CRD", s.Kind, s.APIVersion)
		}
	}
	if nearMiss := cmp.Or(nearMiss, labelsOnPodsOnly(r, s)); nearMiss != "" {
		return reason, "NearMiss", nearMiss
	}
	if s.Name == "" {
		return finding.SelectorAwaitsObjects, "NoSuchObject", "there is no " + describeSelector(s) + " yet"
	}
	return reason, "NoSuchObject", "there is no " + describeSelector(s) + "; create it, or correct the selector"
}

// labelsOnPodsOnly describes a workload whose pods have the labels that a selector wants on the workload.
func labelsOnPodsOnly(r *store.Reader, s *model.Selector) string {
	if s.Name != "" || s.Namespace == "" || s.APIVersion != "apps/v1" {
		return ""
	}
	for _, workload := range r.WorkloadsOf(s.Namespace, *s) {
		if workload.Kind == s.Kind {
			return fmt.Sprintf("%s has those labels only on its pods; add them to its own metadata.labels", workload.Key)
		}
	}
	return ""
}

// isForeignGroup reports whether a group could be that of an absent CRD, and is not a slip for one that is served.
func isForeignGroup(r *store.Reader, group string) bool {
	const slip = 2
	var served []string
	for _, kind := range r.Kinds() {
		served = append(served, kind.Group)
	}
	return strings.Contains(group, ".") && !slices.Contains(served, group) && words.Nearest(group, slices.Values(served), slip) == ""
}

// namesKarmadasCRD reports whether a selector names a CRD that every control plane has, and no repository.
func namesKarmadasCRD(s *model.Selector) bool {
	return s.Kind == "CustomResourceDefinition" && s.APIVersion == "apiextensions.k8s.io/v1" && karmada.InstallsCRD(s.Name)
}

func describeSelector(s *model.Selector) string {
	text := s.Kind
	if model.IsAny(s.Kind) {
		text = "object open to wildcards"
	}
	if s.Name != "" {
		text += " named " + s.Name
	} else if len(s.Requirements) > 0 {
		text += " with labels " + metav1.FormatLabelSelector(s.LabelSelector)
	}
	if s.Namespace != "" {
		text += " in namespace " + s.Namespace
	}
	return text
}

// awaitsKind reports whether a kind that the policy may select is still loading.
func awaitsKind(r *store.Reader, skips karmada.Skips, p *model.Policy) bool {
	return slices.ContainsFunc(p.Selectors, func(s model.Selector) bool {
		if !s.Wildcard {
			kind := s.GroupVersionKind()
			return skips.API(kind) == "" && !r.Known(kind.GroupKind())
		}
		return slices.ContainsFunc(r.Kinds(), func(kind model.Kind) bool {
			return !kind.Synced && match.Covers(&s, kind) && skips.API(kind.WithVersion(kind.Version)) == ""
		})
	})
}
