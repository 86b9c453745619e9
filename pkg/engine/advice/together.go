package advice

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/place"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// companion is a kind that selects pods, and does its job only in their clusters.
type companion struct{ selector, without string }

var companions = map[schema.GroupKind]companion{
	{Kind: "Service"}: {"spec.selector", "no Service leads to its pods there"},
	{Group: "policy", Kind: "PodDisruptionBudget"}:      {"spec.selector", "no budget protects its pods there"},
	{Group: "networking.k8s.io", Kind: "NetworkPolicy"}: {"spec.podSelector", "its pods there are not restricted"},
}

// leftBehind reports an object that is not where the pods that it selects are. If it is in some of their clusters, or
// is no Service, that may be meant, unless both have one placement.
func leftBehind(r *store.Reader, in Input) finding.List {
	t := in.Subject.Template
	if t == nil || len(in.Copies) == 0 {
		return nil
	}
	kind, selectsPods := companions[t.GroupKind()]
	isService := t.Kind == "Service"
	if !selectsPods || !isService && !placesApart(in.Decision.Desired) {
		return nil
	}
	var selector metav1.LabelSelector
	into := any(&selector)
	if isService {
		if gjson.GetBytes(t.JSON, "spec.type").Str == string(corev1.ServiceTypeExternalName) {
			return nil // Kubernetes ignores its selector.
		}
		into = &selector.MatchLabels
	}
	if json.Unmarshal([]byte(gjson.GetBytes(t.JSON, kind.selector).Raw), into) != nil {
		return nil
	}
	workloads, clusters := workloadsOf(r, t.Namespace, &selector), holding(in.Copies)
	mayServe := func(workload *model.Template) bool {
		return slices.ContainsFunc(clusters, shares(r, workload.Key).Has) || !settled(r, in, workload)
	}
	facts := finding.DependencyNotPropagated.On(t).At("%s", kind.selector)
	if isService && len(workloads) > 0 && !slices.ContainsFunc(workloads, mayServe) && !spansClusters(r, t.Key) {
		return finding.List{facts.With(workloads[0]).In(clusters...).Says(
			"{object} goes to {clusters} and {related} does not, so it will have no endpoints. %s",
			howToJoin(r, in, workloads[0]))}
	}
	if !placesApart(in.Decision.Desired) {
		return nil
	}
	for _, workload := range workloads {
		var lacking []string
		for _, share := range shares(r, workload.Key) {
			if !slices.Contains(clusters, share.Name) {
				lacking = append(lacking, share.Name)
			}
		}
		if len(lacking) > 0 && samePlacement(r, in, workload.Key) && settled(r, in, workload) &&
			!spansClusters(r, t.Key) {
			return finding.List{facts.With(workload).In(lacking...).Says(
				"{related} goes to {clusters} and {object} does not, so %s. %s", kind.without,
				howToJoin(r, in, workload))}
		}
	}
	return nil
}

func placesApart(b *model.Binding) bool { return whyApart(b) != "" }

// whyApart says how the placement of a binding, which may be nil, can send two objects to different clusters.
func whyApart(b *model.Binding) string {
	if b == nil || b.Spec.Placement == nil {
		return ""
	}
	switch p := b.Spec.Placement; {
	case len(p.ClusterAffinities) > 1:
		return "each object picks its own term of placement.clusterAffinities"
	case len(p.ClusterAffinities) == 1 && len(p.ClusterAffinities[0].OverflowAffinities) > 0:
		return "only a workload goes on to overflowAffinities"
	case len(p.SpreadConstraints) > 0 && !place.DividesStatically(p):
		return "each object picks its own clusters by placement.spreadConstraints"
	}
	return ""
}

// samePlacement reports whether another object has the placement of this one.
func samePlacement(r *store.Reader, in Input, other model.Key) bool {
	own := in.Decision.Desired
	return own != nil && own.Spec.Placement != nil &&
		slices.ContainsFunc(r.BindingsOf(other), func(b *model.Binding) bool {
			return equality.Semantic.DeepEqual(b.Spec.Placement, own.Spec.Placement)
		})
}

// howToJoin says how to bring the object to the clusters of the workload that it is for.
func howToJoin(r *store.Reader, in Input, workload *model.Template) string {
	if samePlacement(r, in, workload.Key) {
		return howToFollow(r, in, in.Subject.Key)
	}
	for _, b := range r.BindingsOf(workload.Key) {
		if placesApart(b) {
			return fmt.Sprintf("Have placement.clusterAffinity in its policy cover all that the other may pick: [%s].",
				words.Few(place.SelectedBy(r, in.Settings.Version, b.Spec.Placement)))
		}
	}
	return "Select both with one policy."
}

// howToFollow is for an object that has parted from another, although both have the placement of this one.
func howToFollow(r *store.Reader, in Input, follower model.Key) string {
	b := in.Decision.Desired
	why := whyApart(b)
	if why == "" {
		return "They have one placement, but the scheduler filters the clusters for each, and lets one stay where a " +
			"taint now keeps the other out. `kubectl prism explain` says why " + follower.String() + " is left out."
	}
	return fmt.Sprintf("They have one placement, but %s. Take %s out of its policy's resourceSelectors, and give it "+
		"one whose placement.clusterAffinity alone covers all that the other may pick: [%s].",
		why, follower, words.Few(place.SelectedBy(r, in.Settings.Version, b.Spec.Placement)))
}
