package direct_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/pkg/karmada"
)

// sharedElsewhere shows that the gate MultiClusterService is on.
const sharedElsewhere = `{apiVersion: work.karmada.io/v1alpha2, kind: ResourceBinding,
  metadata: {namespace: shop, name: other-service, uid: o, labels: {binding.karmada.io/managed-by: MultiClusterService}},
  spec: {resource: {apiVersion: v1, kind: Service, namespace: shop, name: other}}}`

func withKinds(t *testing.T, forbidden string, documents ...string) func(*plane) {
	return func(p *plane) {
		for _, kind := range [][4]string{
			{"", "v1", "Service", "services"},
			{"apps", "v1", "Deployment", "deployments"},
			{"keda.sh", "v1alpha1", "ScaledObject", "scaledobjects"},
			{"multicluster.x-k8s.io", "v1alpha1", "ServiceExport", "serviceexports"},
			{"networking.karmada.io", "v1alpha1", "MultiClusterService", "multiclusterservices"},
			{"autoscaling.karmada.io", "v1alpha1", "FederatedHPA", "federatedhpas"},
		} {
			p.kinds = append(p.kinds, karmada.InputKind{
				Group: kind[0], Version: kind[1], Kind: kind[2], Resource: kind[3], Namespaced: true,
			})
		}
		for _, document := range documents {
			p.objects = append(p.objects, stored(t, document, "1"))
		}
		p.forbidden = []string{forbidden}
	}
}

func TestAServiceNeedsNoRightToMultiClusterServices(t *testing.T) {
	g, p, answers := connected(t, withKinds(t, "multiclusterservices", sharedElsewhere,
		`{apiVersion: v1, kind: Service, metadata: {namespace: shop, name: web, uid: s}, spec: {ports: [{port: 80}]}}`))
	g.Expect(answers.Binding(t.Context(), "shop", "service:web")).To(HaveField("Status.Gaps", BeEmpty()))
	g.Expect(p.requests()).To(ContainElement(HaveField("Resource", "multiclusterservices")))
}

func TestAFederatedAutoscalerNeedsNoRightToItsRivalsKinds(t *testing.T) {
	g, p, answers := connected(t, withKinds(t, "scaledobjects",
		`{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: shop, name: web, uid: d}}`,
		`{apiVersion: autoscaling.karmada.io/v1alpha1, kind: FederatedHPA, metadata: {namespace: shop, name: h, uid: h},
  spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}`))
	g.Expect(answers.Binding(t.Context(), "shop", "federatedhpa.autoscaling.karmada.io:h")).To(
		HaveField("Status.Gaps", BeEmpty()))
	g.Expect(p.requests()).To(ContainElement(HaveField("Resource", "scaledobjects")))
}
