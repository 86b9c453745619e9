package main

import (
	"strings"

	"sigs.k8s.io/yaml"
)

func (r *release) writeKrewManifest() error {
	var platforms []any
	for _, platform := range r.platforms {
		sum, err := r.checksum(archiveName(platform))
		if err != nil {
			return err
		}
		labels := map[string]string{"os": platform.OS, "arch": platform.Architecture}
		platforms = append(platforms, map[string]any{
			"selector": map[string]any{"matchLabels": labels},
			"uri":      strings.TrimSuffix(r.url, "/") + "/" + archiveName(platform),
			"sha256":   sum,
			"bin":      programName(platform),
		})
	}
	manifest, err := yaml.Marshal(map[string]any{
		"apiVersion": "krew.googlecontainertools.github.com/v1alpha2",
		"kind":       "Plugin",
		"metadata":   map[string]string{"name": "prism"},
		"spec": map[string]any{
			"version":          r.version,
			"homepage":         "https://" + module,
			"shortDescription": "See what Karmada does with your objects, and why",
			"description": "Explains which policy propagates an object, shows what each cluster gets,\n" +
				"and previews what a change would do.\n",
			"platforms": platforms,
		},
	})
	if err != nil {
		return err
	}
	return r.write("prism.yaml", manifest)
}
