package model

import (
	"encoding/json"
	"fmt"
	"testing"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "k8s.io/apimachinery/pkg/util/json"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/karmada"
)

const widget = `{"kind":"Widget","apiVersion":"example.io/v1","metadata":{"name":"w","labels":{"b":"<1>","a":""},"managedFields":[{}]},
	"spec":{"z":[1,2.5,-0.0,9007199254740993,1e3,true,null,{},[]],"a":"\u00e9\n\ud83d\ude00<&>"}}`

func decodedTemplate(g Gomega, text string) *Template {
	object, err := Decode([]byte(text))
	g.Expect(err).NotTo(HaveOccurred())
	return object.(*Template)
}

func TestATemplateIsWhatKubernetesWouldDecodeAndEncode(t *testing.T) {
	g := NewWithT(t)
	template := decodedTemplate(g, widget)
	var want map[string]any
	g.Expect(kjson.Unmarshal(template.JSON, &want)).To(Succeed())
	g.Expect(template.Object().Object).To(Equal(want))
	g.Expect(want["spec"]).To(Equal(map[string]any{
		"a": "é\n😀<&>", "z": []any{int64(1), 2.5, int64(0), int64(9007199254740993), int64(1000), true, nil, map[string]any{}, []any{}},
	}))
	g.Expect(want["metadata"]).NotTo(HaveKey("managedFields"))

	encoded, err := json.Marshal(want)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(string(template.JSON)).To(Equal(string(encoded)))
	manifest, err := ManifestOf(template.Object())
	g.Expect(manifest.Text(), err).To(Equal(string(encoded)))
}

func TestNewMetadataGivesTheTemplateThatAServerWouldSend(t *testing.T) {
	g := NewWithT(t)
	template := decodedTemplate(g, widget)
	m := template.Meta
	m.SetClaim(&karmada.Claim{ID: "id", Policy: prism.PolicyReference{Namespace: "ns", Name: "p"}})
	m.Generation = 2
	claimed := template.WithMetadata(m)
	g.Expect(claimed).To(Equal(decodedTemplate(g, string(claimed.JSON))))
	g.Expect(claimed.Claim().ID).To(Equal("id"))
	g.Expect(claimed.Content).NotTo(Equal(template.Content))
	g.Expect(claimed.UserContent).To(Equal(template.UserContent))

	m.Labels = m.Labels.With("a", "edited")
	g.Expect(template.WithMetadata(m).UserContent).NotTo(Equal(template.UserContent))
}

func TestMetadataOfTheWrongTypeIsRefusedByItsField(t *testing.T) {
	for field, value := range map[string]string{
		"namespace": "1", "uid": "{}", "generation": `"1"`, "creationTimestamp": `"yesterday"`, "labels": `{"a":1}`,
		"annotations": "[]", "finalizers": `"a"`, "ownerReferences": "{}",
	} {
		const object = `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"p",%q:%s}}`
		g := NewWithT(t)
		g.Expect(Decode(fmt.Appendf(nil, object, field, value))).Error().To(MatchError(HavePrefix("metadata." + field)))
		g.Expect(Decode(fmt.Appendf(nil, object, field, "null"))).Error().NotTo(HaveOccurred())
	}
}

func TestOnlyContentThatNoOtherResultReadsIsShed(t *testing.T) {
	for kind, sheddable := range map[string]bool{
		"Secret": true, "ConfigMap": true, "VulnerabilityReport.aquasecurity.github.io": true, "Application.argoproj.io": true,
		"Service": false, "Deployment.apps": false, "CustomResourceDefinition.apiextensions.k8s.io": false,
		"ClusterTaintPolicy.policy.karmada.io": false, "SealedSecret.bitnami.com": false, "ScaledObject.keda.sh": false,
	} {
		parsed := schema.ParseGroupKind(kind)
		template := Template{Meta: Meta{Key: Key{Group: parsed.Group, Kind: parsed.Kind}}, JSON: make([]byte, maxIdleBytes+1)}
		NewWithT(t).Expect(template.Sheddable()).To(Equal(sheddable), kind)
	}
}

func TestAValueOfTheWrongTypeIsNamedByItsPath(t *testing.T) {
	NewWithT(t).Expect(Decode([]byte(`{"apiVersion":"policy.karmada.io/v1alpha1","kind":"ClusterPropagationPolicy",
		"metadata":{"name":"p"},"spec":{"resourceSelectors":[{"name":5}]}}`))).Error().
		To(MatchError("ClusterPropagationPolicy p: spec.resourceSelectors.0.name must be of type string"))
}

func TestAPolicyOfEitherSortKnowsWhenItWasWritten(t *testing.T) {
	for _, kind := range []string{"PropagationPolicy", "OverridePolicy"} {
		p, err := Decode([]byte(`{"apiVersion":"policy.karmada.io/v1alpha1","kind":"` + kind + `",
			"metadata":{"namespace":"ns","name":"p","managedFields":[{"time":"1970-01-01T00:01:00Z"}]}}`))
		NewWithT(t).Expect(p, err).To(HaveField("WrittenAt", int64(60)), kind)
	}
}

func TestOnlyAnEditOfItsSpecCountsAsAWriteOfAnOverride(t *testing.T) {
	g := NewWithT(t)
	override := func(generation, writtenAt int64) *Policy {
		return &Policy{Meta: Meta{Generation: generation}, Override: &policyv1alpha1.OverrideSpec{}, WrittenAt: writtenAt}
	}
	g.Expect(WithHistory(override(1, 10), override(1, 20))).To(HaveField("WrittenAt", int64(10)))
	g.Expect(WithHistory(override(1, 10), override(2, 20))).To(HaveField("WrittenAt", int64(20)))
}
