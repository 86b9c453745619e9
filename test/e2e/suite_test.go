// Package e2e tests Prism on the local control plane. Each of Ginkgo's processes has one, which its specs share.
package e2e

import (
	"context"
	"fmt"
	"testing"
	"time"

	karmada "github.com/karmada-io/karmada/pkg/generated/clientset/versioned"
	. "github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/kubernetes"

	prismclientset "github.com/karmada-prism/prism/generated/clientset/versioned"
	prismv1alpha1client "github.com/karmada-prism/prism/generated/clientset/versioned/typed/prism/v1alpha1"
	"github.com/karmada-prism/prism/test/controlplane"
)

const (
	observe = controlplane.Observe
	assist  = controlplane.Assist
	full    = controlplane.Full
)

// The clients are an administrator's.
var (
	ctx   = context.Background()
	plane *controlplane.ControlPlane

	kubeClient       kubernetes.Interface
	karmadaClient    karmada.Interface
	prismClient      prismv1alpha1client.PrismV1alpha1Interface
	member1, member2 *controlplane.APIServer

	// prism is the replica that usePrism started.
	prism *controlplane.Prism
)

// Failures are printed again at the end, for readers who see only the tail of the output.
var _ = ReportAfterSuite("failures", func(report Report) {
	const kept = 800
	for _, spec := range report.SpecReports.WithState(types.SpecStateFailureStates) {
		message := spec.FailureMessage()
		if len(message) > 2*kept {
			message = message[:kept] + "\n...\n" + message[len(message)-kept:]
		}
		fmt.Printf("\n%s\n%s\n%s\n", spec.FullText(), spec.FailureLocation(), message)
	}
})

func TestE2E(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(2 * time.Minute)
	SetDefaultEventuallyPollingInterval(200 * time.Millisecond)
	SetDefaultConsistentlyDuration(2 * time.Second)
	SetDefaultConsistentlyPollingInterval(200 * time.Millisecond)
	RunSpecs(t, "Prism on a real Karmada")
}

// failed is set once a spec of this process has failed, so that the logs of its control plane are kept.
var failed bool

var _ = ReportAfterEach(func(spec SpecReport) {
	if spec.Failed() {
		failed = true
		AddReportEntry("The control plane's logs", plane.Dir)
	}
})

var _ = BeforeSuite(func(starting SpecContext) {
	var err error
	plane, err = controlplane.Start(starting, controlplane.Options{Members: 2, NoFsync: true, Audit: true})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { plane.Stop(failed) })
	kubeClient, karmadaClient = plane.Karmada.Kube, plane.Client
	member1, member2 = plane.Members[0], plane.Members[1]
	prismClient = prismclientset.NewForConfigOrDie(plane.Karmada.Config).PrismV1alpha1()
	if plane.Version == "v1.16" {
		releasing, stop := context.WithCancel(ctx)
		DeferCleanup(stop)
		go releaseStuckPolicies(releasing)
	}
	// Any spec can be the first, and some need Prism's ServiceAccount before they start it.
	usePrism(observe)
})

// usePrism has Prism run in a mode with exactly these extra flags, and the controller manager as that mode needs.
// It restarts only what differs, so every spec calls it and none restores anything.
func usePrism(mode string, flags ...string) {
	GinkgoHelper()
	useSetup(controlplane.Setup{Prism: controlplane.PrismOptions{Mode: mode, Flags: flags}})
}

// useSetup is usePrism for specs that need more, such as flags for the controller manager.
func useSetup(setup controlplane.Setup) {
	GinkgoHelper()
	var err error
	prism, err = plane.Switch(ctx, setup)
	Expect(err).NotTo(HaveOccurred())
}
