package cli

import (
	"maps"
	"slices"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/kinds"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// overMasks makes the change one of a snapshot. What cannot be compared with a mask is left as it is, and is a gap.
func (c *change) overMasks(base map[model.Key]*files.Document) {
	var names []string
	hasMaskedContent := slices.ContainsFunc(slices.Collect(maps.Values(base)), func(d *files.Document) bool {
		return redact.HasMaskedContent(d.Unstructured)
	})
	c.apply = slices.DeleteFunc(c.apply, func(d *files.Document) (same bool) {
		var assumed bool
		if stored := base[kinds.KeyOf(d)]; stored != nil {
			assumed, same = redact.AssumeUnchanged(stored.Unstructured, d.Unstructured)
		}
		if assumed || hasMaskedContent && redact.DependsOnContent(d.Unstructured) {
			names = append(names, kinds.KeyOf(d).String())
		}
		return same
	})
	if len(names) > 0 {
		c.gaps = append(c.gaps, prism.Gap{
			Reason:  prism.GapNotVisible,
			Message: "The snapshot masks values that these set or change, so Prism cannot compare them: " + words.Some(names) + ".",
			Remedy:  "Compare with the control plane, or for all but Secrets with a snapshot taken with --whole.",
		})
	}
}
