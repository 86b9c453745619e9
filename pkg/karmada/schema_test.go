package karmada

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

// module returns the folder of the Karmada that Prism links, or of $KARMADA_VERSION, and its version.
func module(t *testing.T) (dir string, v Version) {
	g, path := NewWithT(t), strings.TrimSuffix("github.com/karmada-io/karmada@"+os.Getenv("KARMADA_VERSION"), "@")
	out, err := exec.CommandContext(t.Context(), "go", "mod", "download", "-json", path).Output()
	g.Expect(err).NotTo(HaveOccurred())
	v, err = ParseVersion(gjson.GetBytes(out, "Version").Str)
	g.Expect(err).NotTo(HaveOccurred())
	return gjson.GetBytes(out, "Dir").Str, v
}

func TestSchemasEqualKarmadasCRDs(t *testing.T) {
	dir, version := module(t)
	propagation, override := version.PropagationSchema(), version.OverrideSchema()
	for plural, made := range map[string]props{
		"propagationpolicies": propagation, "clusterpropagationpolicies": propagation,
		"overridepolicies": override, "clusteroverridepolicies": override,
	} {
		t.Run(plural, func(t *testing.T) {
			g := NewWithT(t)
			data, err := os.ReadFile(filepath.Join(dir, "charts/karmada/_crds/bases/policy", "policy.karmada.io_"+plural+".yaml"))
			g.Expect(err).NotTo(HaveOccurred())
			var definition apiextensionsv1.CustomResourceDefinition
			g.Expect(yaml.Unmarshal(data, &definition)).To(Succeed())
			g.Expect(definition.Spec.Versions).To(HaveLen(1))
			namespaced := definition.Spec.Scope == apiextensionsv1.NamespaceScoped
			g.Expect(InputKinds).To(ContainElement(And(HaveField("Resource", plural), HaveField("Namespaced", namespaced))))
			var want props
			g.Expect(apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(definition.Spec.Versions[0].Schema.OpenAPIV3Schema, &want, nil)).To(Succeed())
			g.Expect(cmp.Diff(constraints(want), made)).To(BeEmpty())
		})
	}
}

// constraints drops what neither defaults nor refuses anything.
func constraints(s props) props {
	s.Description = ""
	if s.XListType != nil && *s.XListType == "atomic" {
		s.XListType = nil
	}
	s.XMapType = nil
	slices.Sort(s.Required)
	for name, property := range s.Properties {
		s.Properties[name] = constraints(property)
	}
	if s.Items != nil {
		*s.Items.Schema = constraints(*s.Items.Schema)
	}
	return s
}
