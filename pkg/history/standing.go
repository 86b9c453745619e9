package history

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"hash/fnv"
	"reflect"
	"slices"
	"strconv"
	"time"

	"k8s.io/utils/ptr"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/works"
	"github.com/karmada-prism/prism/pkg/history/archive"
	"github.com/karmada-prism/prism/pkg/history/describe"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

// statusOf returns an empty one for an object that has no view.
func statusOf(result *engine.Result) *prism.EffectiveBindingStatus {
	if result == nil || result.View == nil {
		return &noStatus
	}
	return &result.View.Status
}

var noStatus prism.EffectiveBindingStatus

// unseen reports whether a result says nothing of its object, since Prism has yet to read that or failed on it.
func unseen(result *engine.Result) bool {
	return result != nil && (result.AwaitsBody || result.Unlisted) ||
		slices.ContainsFunc(statusOf(result).Findings, finding.OneOf(finding.EvaluationFailed))
}

// untouched reports whether nothing propagates an object, or is meant to.
func untouched(s *prism.EffectiveBindingStatus) bool {
	return s.State == "" || s.Policy == nil && s.Binding == nil && len(s.Clusters) == 0
}

// baselineOf returns where an object stands by its Works, which is not what Prism predicts. last is never nil.
// flips are the conditions that were seen to change since last, with their times.
func baselineOf(result *engine.Result, last *archive.Baseline, flips map[string]int64, now time.Time) *archive.Baseline {
	s := statusOf(result)
	if unseen(result) || untouched(s) && last.Standing == nil {
		return last
	}
	b := &archive.Baseline{Key: last.Key, APIVersion: last.APIVersion, At: now}
	if s.State == "" {
		return b
	}
	b.APIVersion, b.Standing = result.View.Spec.Resource.APIVersion, &prism.Standing{State: s.State, Health: s.Health}
	if p := s.Policy; p != nil {
		b.Standing.Policy = &prism.PolicyReference{Kind: p.Kind, Namespace: p.Namespace, Name: p.Name}
	}
	revision, unconfirmed := fnv.New64a(), false
	for i, c := range result.Copies {
		if c.Work != nil && !c.Work.Terminating {
			b.Standing.Clusters = append(b.Standing.Clusters, clusterStanding(result.Key, c, &s.Clusters[i], describe.In(last.Standing, c.Cluster)))
			_, _ = revision.Write(strconv.AppendInt([]byte(c.Work.UID), c.Work.Generation, 10))
			unconfirmed = unconfirmed || s.Clusters[i].UnconfirmedHealth != "" && s.Clusters[i].UnconfirmedHealth == healthOf(last.Standing)
		}
	}
	b.Revision = revision.Sum64()
	// A Prism that has just started may lack the evidence that the last one had. That is no change of the object's.
	if unconfirmed && b.Revision == last.Revision && s.State == last.Standing.State && s.Health == prism.HealthUnknown {
		b.Standing.Health, b.Transitions = last.Standing.Health, last.Transitions
		return b
	}
	for _, condition := range s.Conditions {
		t := archive.Transition{Type: condition.Type, Status: condition.Status, At: cmp.Or(flips[condition.Type], now.Unix())}
		i := slices.IndexFunc(last.Transitions, func(old archive.Transition) bool { return old.Type == t.Type && old.Status == t.Status })
		if i >= 0 && flips[t.Type] == 0 {
			t = last.Transitions[i]
		}
		b.Transitions = append(b.Transitions, t)
	}
	return b
}

// clusterStanding goes by the rendering only if the Work has it. last may be nil.
func clusterStanding(key model.Key, c works.Copy, shown *prism.TargetCluster, last *prism.ClusterStanding) prism.ClusterStanding {
	standing := prism.ClusterStanding{Name: c.Cluster}
	switch {
	case c.Variant != nil && (c.State == prism.WorkRendered || c.State == prism.WorkSuspended):
		standing.Replicas = cmp.Or(shown.ManifestReplicas, shown.Replicas)
		for _, applied := range shown.Overrides {
			standing.Overrides = append(standing.Overrides, applied.Policy)
		}
	case last != nil:
		standing = *last
	default:
		// Karmada leaves this record on a Work that no override reaches any more, so it comes last.
		standing.Overrides, _ = karmada.AppliedOverrides(c.Work.Annotations, key.Namespace)
	}
	standing.Overrides = slices.Compact(slices.Clone(standing.Overrides))
	if replicas := c.Work.Exchange.Replicas; replicas != model.NoCount && (shown.Replicas != nil || standing.Replicas != nil) {
		standing.Replicas = &replicas
	}
	return standing
}

func clustersOf(s *prism.Standing) []prism.ClusterStanding {
	return ptr.Deref(s, prism.Standing{}).Clusters
}

func healthOf(s *prism.Standing) prism.Health { return ptr.Deref(s, prism.Standing{}).Health }

// differsIn reports whether a cluster has something else after than before.
func differsIn(before, after *prism.Standing, cluster string) bool {
	return !describe.Alike(describe.In(before, cluster), describe.In(after, cluster))
}

// alike reports whether two baselines differ at most in their times.
func alike(a, b *archive.Baseline) bool {
	return a.Revision == b.Revision && reflect.DeepEqual(a.Standing, b.Standing)
}

// baselineIn returns one with no standing if there is none.
func baselineIn(all map[model.Key]*archive.Baseline, key model.Key) *archive.Baseline {
	if b := all[key]; b != nil {
		return b
	}
	return &archive.Baseline{Key: key}
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}
