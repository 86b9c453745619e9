package guard_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/pkg/engine/guard"
	"github.com/karmada-prism/prism/pkg/store/storetest"
)

func TestMarksAreReadOnTheTemplateAndOnTheManifest(t *testing.T) {
	g := NewWithT(t)
	for metadata, protected := range map[string]bool{
		`labels: {resourcetemplate.karmada.io/deletion-protected: Always}`:             true,
		`annotations: {helm.sh/resource-policy: " Keep"}`:                              true,
		`annotations: {argocd.argoproj.io/sync-options: "Validate=false,Prune=false"}`: true,
		`labels: {kustomize.toolkit.fluxcd.io/prune: disabled}`:                        true,
		`annotations: {argocd.argoproj.io/sync-options: PruneLast=true}`:               false,
		`annotations: {helm.sh/resource-policy: delete}`:                               false,
		``: false,
	} {
		g.Expect(guard.Protection(storetest.Web(t, metadata), nil)).To(WithTransform(isSet, Equal(protected)), metadata)
		g.Expect(guard.Protection(nil, storetest.Work(t, "m1", "Deployment", metadata))).To(WithTransform(isSet, Equal(protected)), metadata)
	}
}

func isSet(text string) bool { return text != "" }
