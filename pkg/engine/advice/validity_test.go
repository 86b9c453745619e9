package advice_test

import (
	"strings"
	"testing"
)

func TestWhatKubernetesRefuses(t *testing.T) {
	const invalid = "Error ManifestInvalid "
	both := policy("p", everywhere, deployments, "v1 Service")
	service := object("v1", "Service", "web", "spec: {ports: [{port: 80}]}")
	image := func(component, value string) string {
		return override("o", "imageOverrider: [{component: "+component+", operator: replace, value: '"+value+"'}]", deployments)
	}
	checkScenes(t, map[string]scene{
		"negative replicas": {
			documents: all(strings.Replace(web, "replicas: 4", "replicas: -3", 1), service, both), want: all(invalid + "Deployment/web|negative"),
		},
		"a Service's port": {
			documents: all(web, service, both, override("o", "plaintext: [{path: /spec/ports/0/port, operator: replace, value: 80800}]", "v1 Service")),
			want:      all(invalid + "OverridePolicy/o|65535"),
		},
		"a registry with a scheme": {
			documents: all(web, service, both, image("Registry", "https://mirror.example")), want: all(invalid + "OverridePolicy/o|registry"),
		},
		"a registry with a port and a path": {documents: all(web, service, both, image("Registry", "mirror.example:5000/hub"))},
		"a tag that Karmada passes over": {
			documents: all(web, service, both, image("Tag", "1.2+build")), want: all("Warning OverrideIncomplete OverridePolicy/o|keep its image tag"),
		},
		"a digest": {documents: all(web, service, both, image("Tag", "sha256:"+strings.Repeat("a", 64)))},
	})
}
