package controlplane

import (
	"context"
	"errors"
	"net"
	"os"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

const dividedDeployment = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 4
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: nginx, resources: {requests: {cpu: 100m}}}]}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: web}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]
  placement:
    replicaScheduling:
      replicaSchedulingType: Divided
      replicaDivisionPreference: Weighted
      weightPreference: {dynamicWeight: AvailableReplicas}
`

const failingOverride = `
apiVersion: policy.karmada.io/v1alpha1
kind: OverridePolicy
metadata: {name: failing}
spec: {overrideRules: [{overriders: {plaintext: [{path: /absent/field, operator: replace, value: 1}]}}]}
`

func TestControlPlane(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	began := time.Now()
	plane, err := Start(ctx, Options{Members: 1, PullClusters: 1, NoFsync: true, Audit: true})
	g.Expect(err).NotTo(HaveOccurred())
	t.Logf("up in %s, with logs in %s", time.Since(began), plane.Dir)
	t.Cleanup(func() { plane.Stop(t.Failed()) })

	for _, name := range []string{Webhook, KarmadaAPIServer, AggregatedAPIServer, "member1"} {
		g.Expect(plane.Component(name).Restart(ctx)).To(Succeed())
	}
	g.Expect(plane.RestartControllerManager(ctx, "--rate-limiter-max-delay=500ms")).To(Succeed())

	mark, err := plane.Mark()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(plane.Karmada.Apply(ctx, "default", dividedDeployment)).To(Succeed())
	g.Eventually(func() (string, error) {
		return plane.Members[0].Kubectl(ctx, "get", "deployment", "web", "--output=jsonpath={.spec.replicas}")
	}, waitTimeout, time.Second).Should(Equal("2"), "the two clusters have equal capacity")
	_, err = plane.WaitForIdleControllers(ctx)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(plane.WritesSince(mark)).To(And(
		ContainElement(And(HaveField("User", ControllerManager), HaveField("Resource", "works"), HaveField("Namespace", "karmada-es-pull1"))),
		Not(ContainElement(HaveField("Resource", "customresourcedefinitions")))))

	g.Expect(plane.Karmada.Apply(ctx, "default", failingOverride)).To(Succeed())
	g.Eventually(func() (string, error) {
		return plane.Karmada.Kubectl(ctx, "get", "events", "--field-selector=reason=ApplyOverridePolicyFailed", "--output=name")
	}, waitTimeout, time.Second).ShouldNot(BeEmpty())
	g.Expect(plane.WaitForIdleControllers(ctx)).NotTo(BeZero(), "endless retries are no work")

	config, err := plane.Karmada.ConfigFor("reader")
	g.Expect(err).NotTo(HaveOccurred())
	_, err = kubernetes.NewForConfigOrDie(config).CoreV1().Secrets("").List(ctx, metav1.ListOptions{})
	g.Expect(err).To(MatchError(apierrors.IsForbidden, "IsForbidden"))

	plane.Stop(false)
	g.Expect(plane.Dir).NotTo(BeADirectory())
	for _, process := range plane.processes {
		g.Expect(process.Running()).To(BeFalse(), process.Name)
	}
}

func TestTakenPortIsReplaced(t *testing.T) {
	g := NewWithT(t)
	taken, err := net.Listen("tcp", address(0))
	g.Expect(err).NotTo(HaveOccurred())
	defer func() { _ = taken.Close() }()
	takenPort := taken.Addr().(*net.TCPAddr).Port
	root, err := findRoot()
	g.Expect(err).NotTo(HaveOccurred())
	plane := &ControlPlane{Root: root}
	plane.Dir, err = os.MkdirTemp("", "prism-")
	g.Expect(err).NotTo(HaveOccurred())
	defer plane.Stop(false)

	etcd := plane.newEtcd()
	etcd.port = takenPort
	g.Expect(etcd.Start(t.Context())).To(Succeed())
	g.Expect(etcd.Port()).NotTo(Equal(takenPort))
}

func TestEarlyExitShowsTheLog(t *testing.T) {
	plane := &ControlPlane{Dir: t.TempDir()}
	process := plane.newProcess("failing", "sh", func(int) []string { return []string{"-c", "echo no such flag; exit 2"} })
	process.ready = func(context.Context) error { return errors.New("not ready") }
	NewWithT(t).Expect(process.Start(t.Context())).To(MatchError(And(ContainSubstring("failing ended"), ContainSubstring("no such flag"))))
}

func TestMissingProgramNamesTheMakeTarget(t *testing.T) {
	plane := &ControlPlane{Root: t.TempDir()}
	NewWithT(t).Expect(plane.requirePrograms("tools", Etcd)).To(MatchError(ContainSubstring("etcd is missing; run `make tools`")))
}
