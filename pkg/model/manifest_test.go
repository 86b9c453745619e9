package model

import (
	"strings"
	"testing"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	. "github.com/onsi/gomega"
)

const stampedManifest = `{"data":{"metadata":{"labels":{"work.karmada.io/permanent-id":"decoy"}}},"metadata":{
	"labels":{"work.karmada.io/permanent-id":"w1", "resourcebinding.karmada.io/permanent-id" : "b1"},
	"annotations":{"work.karmada.io/namespace":"karmada-es-member1"}}}`

func FuzzManifestKeepsItsText(f *testing.F) {
	for _, seed := range []string{
		stampedManifest, " \n" + stampedManifest, stampedManifest[:140], "", "{}", "null", `{"metadata":"{}"}`, `{"metadata":{"labels":[]}}`,
		strings.Replace(stampedManifest, `"w1"`, `""`, 1), strings.Replace(stampedManifest, `"w1"`, `7`, 1),
		strings.Replace(stampedManifest, `"w1"`, `"w\"\u0031"`, 1), strings.Replace(stampedManifest, `"w1"`, `"\\"`, 1),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		NewWithT(t).Expect(string(NewManifest(text).JSON())).To(Equal(text))
	})
}

func TestStampingChangesOnlyTheMetadata(t *testing.T) {
	g := NewWithT(t)
	first := NewManifest(stampedManifest)
	second := first.Stamped(workv1alpha2.WorkPermanentIDLabel, "a-longer-id").
		Stamped(workv1alpha2.WorkNamespaceAnnotation, "karmada-es-m2").
		Stamped(workv1alpha2.ClusterResourceBindingPermanentIDLabel, "absent")
	want := strings.NewReplacer("w1", "a-longer-id", "member1", "m2").Replace(stampedManifest)

	g.Expect(string(second.JSON())).To(Equal(want))
	g.Expect(second).To(BeIdenticalTo(NewManifest(want)), "equal JSON")
	g.Expect(second.Unstamped()).To(BeIdenticalTo(first.Unstamped()), "one shared body")
	g.Expect(second.StampedLike(first)).To(BeFalse())

	edited := NewManifest(strings.Replace(stampedManifest, "decoy", "other", 1))
	g.Expect(edited.StampedLike(first)).To(BeTrue())
	g.Expect(edited.Unstamped()).NotTo(BeIdenticalTo(first.Unstamped()))
}
