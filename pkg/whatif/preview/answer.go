package preview

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/runtime"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
)

// viewedState is a settled state and the caller who looks at it.
type viewedState struct {
	views     *memo.Views
	viewer    redact.Viewer
	undecided controllers.Undecided
}

// work returns the manifest that a cluster has in this state, or nil.
func (v viewedState) work(s side, cluster string) *redact.Document {
	if s.result == nil {
		return nil
	}
	if s.opaque[cluster] {
		return v.views.TemplateOf(s.result).Withheld()
	}
	manifest := v.viewer.Work(v.views.TemplateOf(s.result), s.works[cluster])
	manifest.DropMetadata(isBookkeeping)
	return manifest
}

// hideReplicas drops the counts that the caller could not read from the manifests.
func (v viewedState) hideReplicas(s side, placement *prism.Placement) {
	if placement == nil {
		return
	}
	for i := range placement.Clusters {
		cluster := &placement.Clusters[i]
		if cluster.ManifestReplicas == nil {
			continue
		}
		shown := raw(v.work(s, cluster.Name))
		readable := func(field string) bool { return gjson.GetBytes(shown.Raw, "spec."+field).Type == gjson.Number }
		if shown == nil || !slices.ContainsFunc(replicaFields, readable) {
			cluster.ManifestReplicas = nil
		}
	}
}

// answer counts every effect, and builds manifests only for those it returns.
func (c *comparison) answer(ctx context.Context, effects []*effect) (status prism.PropagationPreviewStatus, err error) {
	limits := c.Limits
	status.Summary = summarize(effects)
	slices.SortStableFunc(effects, func(a, b *effect) int { return cmp.Compare(a.rank(), b.rank()) })
	size := 0
	for _, e := range effects[:min(len(effects), limits.AnswerObjects)] {
		if err := ctx.Err(); err != nil {
			return status, err
		}
		if size > limits.AnswerBytes {
			break
		}
		if c.WithoutManifests {
			status.Objects = append(status.Objects, prism.ObjectChange{Resource: e.Resource, Risks: e.Risks, FindingsIntroduced: e.FindingsIntroduced})
			continue
		}
		for _, cluster := range e.clusters {
			change := c.manifestChange(e, cluster)
			size += sizeOf(change)
			e.Manifests = append(e.Manifests, change)
		}
		c.before.hideReplicas(e.before, e.Before)
		c.after.hideReplicas(e.after, e.After)
		status.Objects = append(status.Objects, e.ObjectChange)
	}
	if status.Truncated = len(status.Objects) < len(effects); status.Truncated {
		status.Warnings = append(status.Warnings, fmt.Sprintf(
			"Only the %d riskiest of %d affected objects are listed. The summary counts them all.",
			len(status.Objects), len(effects)))
	}
	return status, nil
}

// manifestChange also adds the counts to the cluster's scaling risk, if the caller may see them.
func (c *comparison) manifestChange(e *effect, cluster string) prism.ManifestChange {
	before, after := c.before.work(e.before, cluster), c.after.work(e.after, cluster)
	member, overwrite := e.arrival(cluster)
	if old := e.before.works[cluster]; old != nil && after != nil && controllers.Conflicts(old) {
		before = nil // The member never took that Work.
	}
	differences := redact.Compare(before, after)
	change := prism.ManifestChange{
		Cluster: cluster, Before: raw(before), After: raw(after), Differences: differences,
		Member: member, Overwrite: overwrite,
	}
	if !before.Withheld() && !after.Withheld() {
		e.quantify(change)
	}
	return change
}

func raw(d *redact.Document) *runtime.RawExtension {
	if d == nil {
		return nil
	}
	return &runtime.RawExtension{Raw: d.JSON()}
}

func sizeOf(change prism.ManifestChange) (size int) {
	for _, manifest := range []*runtime.RawExtension{change.Before, change.After} {
		if manifest != nil {
			size += len(manifest.Raw)
		}
	}
	for _, d := range change.Differences {
		size += len(d.Path) + len(d.Before) + len(d.After)
	}
	return size
}

func summarize(effects []*effect) prism.PreviewSummary {
	summary := prism.PreviewSummary{Affected: count(effects)}
	for _, e := range effects {
		if e.Bookkeeping {
			summary.Bookkeeping++
		}
		summary.ManifestsChanged += count(e.clusters)
		summary.FindingsIntroduced += count(e.FindingsIntroduced)
		summary.FindingsFixed += count(e.FindingsFixed)
	}
	for _, risk := range worstFirst {
		total := prism.RiskCount{Type: risk}
		for _, e := range effects {
			if slices.ContainsFunc(e.Risks, func(r prism.Risk) bool { return r.Type == risk }) {
				total.Objects++
			}
		}
		if total.Objects > 0 {
			summary.Risks = append(summary.Risks, total)
		}
	}
	return summary
}

func count[T any](items []T) int32 { return int32(min(len(items), math.MaxInt32)) } //nolint:gosec // Bounded here.
