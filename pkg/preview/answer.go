package preview

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/reveal"
	"github.com/karmada-prism/prism/pkg/state"
)

// comparison holds the two settled states.
type comparison struct {
	before, after reveal.Viewer
	preserved     map[state.Key]bool
}

// answer counts every visible effect, and builds manifests only for those it returns.
func (c *comparison) answer(ctx context.Context, evaluated map[state.Key]*engine.Result, visible reveal.Access, limits Limits) (status prism.PropagationPreviewStatus, err error) {
	var effects []*effect
	for _, key := range sorted(evaluated) {
		if err := ctx.Err(); err != nil {
			return status, err
		}
		e := newEffect(sideOf(c.before.Views, key, c.before.Views.Result(key)), sideOf(c.after.Views, key, evaluated[key]), c.preserved)
		if e != nil && visible(key) {
			effects = append(effects, e)
		}
	}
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
		for _, cluster := range e.clusters {
			change := c.manifestChange(e, cluster)
			e.quantify(change)
			size += sizeOf(change)
			e.Manifests = append(e.Manifests, change)
		}
		status.Objects = append(status.Objects, e.ObjectChange)
	}
	if status.Truncated = len(status.Objects) < len(effects); status.Truncated {
		status.Warnings = append(status.Warnings, fmt.Sprintf("Only the %d riskiest of %d affected objects are listed. The summary counts them all.", len(status.Objects), len(effects)))
	}
	return status, nil
}

func (c *comparison) manifestChange(e *effect, cluster string) prism.ManifestChange {
	before := c.before.Work(e.before.result, e.before.works[cluster])
	after := c.after.Work(e.after.result, e.after.works[cluster])
	before.DropMetadata(isBookkeeping)
	after.DropMetadata(isBookkeeping)
	differences := reveal.Compare(before, after)
	return prism.ManifestChange{Cluster: cluster, Before: raw(before), After: raw(after), Differences: differences}
}

func raw(d *reveal.Document) *runtime.RawExtension {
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
