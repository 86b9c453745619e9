package e2e

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-prism/prism/test/controlplane"
)

// useKindGates turns on the gates of Karmada's other kinds. Prism is told only of the one that leaves no evidence.
func useKindGates(mode string) {
	GinkgoHelper()
	useSetup(controlplane.Setup{
		ControllerManagerFlags: []string{"--feature-gates=FederatedQuotaEnforcement=true,MultiClusterService=true,Failover=true"},
		WebhookFlags:           []string{"--feature-gates=FederatedQuotaEnforcement=true"},
		Prism:                  controlplane.PrismOptions{Mode: mode, Flags: []string{"--feature-gates=Failover=true"}},
	})
}

// own applies an object with a spec in YAML.
func (s scene) own(t thing, spec string) thing {
	GinkgoHelper()
	applyYAML(s.ns, explainObject(t.apiVersion, t.kind, t.name, "spec: {"+spec+"}"))
	return t
}

func (s scene) quota(spec string) thing {
	GinkgoHelper()
	return s.own(thing{"policy.karmada.io/v1alpha1", "FederatedResourceQuota", s.ns, "cap"}, spec)
}

func (s scene) sharedService(spec string) thing {
	GinkgoHelper()
	return s.own(thing{"networking.karmada.io/v1alpha1", "MultiClusterService", s.ns, "web"},
		"types: [CrossCluster], "+spec)
}

func (s scene) taintPolicy(spec string) thing {
	GinkgoHelper()
	return s.own(thing{"policy.karmada.io/v1alpha1", "ClusterTaintPolicy", "", s.ns},
		"taints: [{key: "+s.ns+", effect: NoSchedule}], "+spec)
}

func (s scene) webService() thing {
	GinkgoHelper()
	return s.own(thing{"v1", "Service", s.ns, "web"}, "selector: {app: web}, ports: [{port: 80}]")
}

// webInMember1 propagates a Deployment whose pods request one CPU each.
func (s scene) webInMember1(replicas int) thing {
	GinkgoHelper()
	web := thing{"apps/v1", "Deployment", s.ns, "web"}
	applyYAML(s.ns, requestingWeb(replicas, 1))
	s.policy(placing{name: "web", selects: byName(web)})
	expectIn(member1, web)
	return web
}

func requestingWeb(replicas, cpus int) string {
	return strings.Replace(explainWorkload("Deployment", "web", "nginx:1", replicas), "name: main",
		fmt.Sprintf(`name: main, resources: {requests: {cpu: "%d"}}`, cpus), 1)
}

// serveFrom plays a member's endpoint controller for the Service web.
func (s scene) serveFrom(member *controlplane.APIServer) {
	GinkgoHelper()
	Expect(member.Apply(ctx, s.ns, `{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv4,
  metadata: {name: web-1, labels: {kubernetes.io/service-name: web}}, endpoints: [{addresses: [10.0.0.1]}], ports: [{port: 80}]}`)).To(Succeed())
}

func (s scene) endpointsIn(server *controlplane.APIServer) func() ([]discoveryv1.EndpointSlice, error) {
	return func() ([]discoveryv1.EndpointSlice, error) {
		list, err := server.Kube.DiscoveryV1().EndpointSlices(s.ns).List(ctx, metav1.ListOptions{})
		return list.Items, err
	}
}

func (t thing) conditions() (any, error) { return t.field(plane.Karmada, "status", "conditions")() }

func haveReason(reason string) OmegaMatcher {
	return ContainElement(HaveKeyWithValue("reason", reason))
}

func haveEffect(text string) OmegaMatcher {
	return HaveField("Effects", ContainElement(ContainSubstring(text)))
}

func haveNoFindings() OmegaMatcher { return HaveField("Findings", BeEmpty()) }

func (s scene) taintsOfMember2() (any, error) {
	taints, err := thing{"cluster.karmada.io/v1alpha1", "Cluster", "", member2.Name}.field(plane.Karmada, "spec",
		"taints")()
	return fmt.Sprint(taints), err
}

const (
	whenReady    = `[{conditionType: Ready, operator: In, statusValues: ["True"]}]`
	whenNotReady = `[{conditionType: Ready, operator: NotIn, statusValues: ["True"]}]`
)
