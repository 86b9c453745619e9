package place

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"github.com/karmada-io/karmada/pkg/util"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// affinitySelects reports whether the affinity in use, or one of its overflow groups, selects a cluster.
func (a *attempt) affinitySelects(cluster *clusterv1alpha1.Cluster) bool {
	placement := a.spec.Placement
	if placement.ClusterAffinity != nil || len(placement.ClusterAffinities) == 0 {
		return a.version.Selects(placement.ClusterAffinity, cluster)
	}
	term := &placement.ClusterAffinities[a.term()]
	overflowsTo := func(group policyv1alpha1.OverflowClusterAffinity) bool {
		return a.version.Selects(&group.ClusterAffinity, cluster)
	}
	return a.version.Selects(&term.ClusterAffinity, cluster) ||
		a.spec.IsWorkload() && slices.ContainsFunc(term.OverflowAffinities, overflowsTo)
}

// affinityVerdict explains a cluster that the affinity in use does not select.
func (a *attempt) affinityVerdict(cluster *clusterv1alpha1.Cluster) verdict {
	affinity, name := a.spec.Placement.ClusterAffinity, "the placement's clusterAffinity"
	if affinity == nil {
		terms, inUse := a.spec.Placement.ClusterAffinities, a.term()
		affinity, name = &terms[inUse].ClusterAffinity, fmt.Sprintf("%q, the clusterAffinities term in use", terms[inUse].AffinityName)
		for _, earlier := range terms[:inUse] {
			if a.version.Selects(&earlier.ClusterAffinity, cluster) {
				return verdict{ReasonAffinity, fmt.Sprintf("Selected by the term %q, but the scheduler has moved on to %q and does not go back by itself.",
					earlier.AffinityName, terms[inUse].AffinityName)}
			}
		}
	}
	return verdict{ReasonAffinity, "Not selected by " + name + ": " + mismatch(a.version, cluster, affinity) + "."}
}

// mismatch names the first thing that an affinity wants and a cluster lacks. Karmada's
// own matcher decides, one requirement at a time.
func mismatch(version karmada.Version, cluster *clusterv1alpha1.Cluster, affinity *policyv1alpha1.ClusterAffinity) string {
	if slices.Contains(affinity.ExcludeClusters, cluster.Name) {
		return "exclude names the cluster"
	}
	if !util.ClusterNamesMatches(cluster, affinity.ClusterNames) {
		return "clusterNames has only " + words.Some(affinity.ClusterNames)
	}
	if affinity.LabelSelector != nil {
		selector, err := metav1.LabelSelectorAsSelector(affinity.LabelSelector)
		if err != nil {
			return "its labelSelector is malformed"
		}
		requirements, _ := selector.Requirements()
		for _, wanted := range requirements {
			if !wanted.Matches(labels.Set(cluster.Labels)) {
				return "it wants the label " + wanted.String() + ", and the cluster has " + labelOf(cluster, wanted.Key())
			}
		}
	}
	for _, wanted := range ptr.Deref(affinity.FieldSelector, policyv1alpha1.FieldSelector{}).MatchExpressions {
		alone := &policyv1alpha1.ClusterAffinity{
			FieldSelector: &policyv1alpha1.FieldSelector{MatchExpressions: []corev1.NodeSelectorRequirement{wanted}},
		}
		if version.Selects(alone, cluster) {
			continue
		}
		why := fmt.Sprintf("it wants %s %s (%s), and the cluster has %s",
			wanted.Key, wanted.Operator, strings.Join(wanted.Values, ", "), cmp.Or(fieldOf(cluster, wanted.Key), "none"))
		if karmada.Linked.Selects(alone, cluster) {
			why += "; Karmada " + version.String() + " needs all of its zones to be listed"
		}
		return why
	}
	return "the cluster does not match it"
}

func labelOf(cluster *clusterv1alpha1.Cluster, key string) string {
	if value, found := cluster.Labels[key]; found {
		return key + "=" + value
	}
	return "no label " + key
}

func fieldOf(cluster *clusterv1alpha1.Cluster, key string) string {
	switch key {
	case util.ProviderField:
		return cluster.Spec.Provider
	case util.RegionField:
		return cluster.Spec.Region
	}
	return strings.Join(cluster.Spec.Zones, ", ")
}

// fallbackFindings reports an object that sits on a later clusterAffinities term
// although an earlier one would take it now.
func fallbackFindings(r *store.Reader, in Input) finding.List {
	b := in.Desired
	earlier, clusters := earlierTerm(r, in.Settings, b)
	if earlier == "" {
		return nil
	}
	since := ""
	if last := b.Status.LastScheduledTime; last != nil {
		since = ", where the scheduler last put it at " + last.UTC().Format(time.RFC3339)
	}
	return finding.List{finding.OnFallbackTerm.On(in.Subject.Meta()).In(clusterNames(clusters)...).Says(
		"{object} is on the fallback term %q%s. The earlier term %q fits again, with {clusters}, but Karmada does not go back%s.",
		b.Status.SchedulerObservedAffinityName, since, earlier, wayBack(in.Settings, b))}
}

// earlierTerm returns a term before the one in use that would take a binding now, if there is one, and its clusters.
func earlierTerm(r *store.Reader, settings karmada.Settings, b *model.Binding) (string, model.Shares) {
	inUse := termIndex(b.Spec.Placement, b.Status.SchedulerObservedAffinityName)
	if inUse < 1 {
		return "", nil
	}
	fresh := *b
	fresh.Status.SchedulerObservedAffinityName, fresh.Spec.Clusters = "", nil
	a := schedule(r, settings, &fresh)
	if a.err != nil || a.term() >= inUse {
		return "", nil
	}
	return a.status.SchedulerObservedAffinityName, a.targets
}

// wayBack ends a sentence which says that Karmada does not go back to an earlier term.
func wayBack(settings karmada.Settings, b *model.Binding) string {
	if settings.Version.Behavior().RescheduleKeepsTerm {
		return fmt.Sprintf(", and %s not for a WorkloadRebalancer either. To bring it back, give %q another "+
			"affinityName in the policy",
			settings.Version, b.Status.SchedulerObservedAffinityName)
	}
	return " by itself. To bring it back, use a WorkloadRebalancer"
}

// SelectedBy returns the clusters that any affinity of a placement selects.
func SelectedBy(r *store.Reader, version karmada.Version, placement *policyv1alpha1.Placement) (names []string) {
	var affinities []*policyv1alpha1.ClusterAffinity
	for _, term := range placement.ClusterAffinities {
		affinities = append(affinities, &term.ClusterAffinity)
		for _, group := range term.OverflowAffinities {
			affinities = append(affinities, &group.ClusterAffinity)
		}
	}
	if len(affinities) == 0 {
		affinities = append(affinities, placement.ClusterAffinity)
	}
	for _, c := range r.Clusters() {
		selects := func(a *policyv1alpha1.ClusterAffinity) bool { return version.Selects(a, c.Object) }
		if slices.ContainsFunc(affinities, selects) {
			names = append(names, c.Name)
		}
	}
	return names
}

func clusterNames(targets model.Shares) []string {
	return sets.List(util.ConvertToClusterNames(targets))
}
