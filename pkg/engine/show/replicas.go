package show

import (
	"github.com/tidwall/gjson"

	"github.com/karmada-prism/prism/pkg/engine/render"
	"github.com/karmada-prism/prism/pkg/engine/works"
)

// manifestReplicas returns the count in a workload's manifest, nil if that is the scheduled one.
func manifestReplicas(in Input, c works.Copy) *int32 {
	if c.Variant.Err != nil || in.SetsReplicas && len(c.Variant.Steps) == 0 && in.Subject.Key.Group == "apps" {
		return nil
	}
	field := "spec.replicas"
	if in.Subject.Key.Group == "batch" {
		field = "spec.parallelism"
	}
	count := c.Replicas
	switch inManifest := gjson.GetBytes(c.Variant.Manifest(render.Identity{}).JSON(), field); {
	case inManifest.Type == gjson.Number:
		count = int32(inManifest.Int())
	case !in.SetsReplicas:
		// Nothing writes the cluster's share into the manifest, so it has the template's count.
		count = in.Decision.Desired.Spec.Replicas
	}
	if count == c.Replicas {
		return nil
	}
	return new(count)
}
