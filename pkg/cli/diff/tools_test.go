package diff

import (
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/karmada-prism/prism/pkg/model"
)

func TestAMarkCountsOnlyForTheToolThatHonoursIt(t *testing.T) {
	const (
		byArgo  = `argocd.argoproj.io/tracking-id: "shop:/PersistentVolumeClaim:shop/data", `
		copied  = `argocd.argoproj.io/tracking-id: "shop:/PersistentVolumeClaim:shop/other", `
		byHelm  = "meta.helm.sh/release-name: shop, "
		byFlux  = "labels: {kustomize.toolkit.fluxcd.io/name: shop}, "
		keep    = "helm.sh/resource-policy: keep"
		options = "argocd.argoproj.io/sync-options: "
		spare   = "kustomize.toolkit.fluxcd.io/prune: disabled"
	)
	marked := func(annotations string) string { return "annotations: {" + annotations + "}" }
	for metadata, deleted := range map[string]bool{
		marked(byArgo + options + "Delete=false"):                true,
		marked(byArgo + options + "Prune=confirm"):               true,
		marked(byArgo + keep):                                    true,
		marked(byArgo + spare):                                   true,
		marked(byArgo + options + `"Replace=true, Prune=false"`): false,
		marked(byArgo + "argocd.argoproj.io/hook: PreSync"):      false,
		marked(byArgo + "helm.sh/hook: pre-install"):             false,
		marked(byHelm + keep):                                    false,
		marked(byHelm + copied + keep):                           false,
		marked(byHelm + options + "Prune=false"):                 true,
		marked(byHelm + byArgo + keep):                           true,
		byFlux + marked(spare):                                   false,
		byFlux + marked(keep):                                    true,
		byFlux + marked("helm.sh/hook: pre-install"):             true,
		marked(keep):                    true,
		marked(options + "Prune=false"): true,

		"managedFields: [{manager: argocd-controller}], " + marked(options+"Prune=false"): false,
		"labels: {app.kubernetes.io/managed-by: Helm}, " + marked(byArgo+keep):            true,
		"labels: {resourcetemplate.karmada.io/deletion-protected: Always}":                false,
		"ownerReferences: [{controller: true}]":                                           false,
	} {
		g := NewWithT(t)
		var object metav1.ObjectMeta
		g.Expect(yaml.UnmarshalStrict([]byte("{"+metadata+"}"), &object)).To(Succeed())
		g.Expect(anyToolPrunes(model.KeyOf("v1", "PersistentVolumeClaim", "shop", "data"), &object)).To(Equal(deleted),
			metadata)
	}
}
