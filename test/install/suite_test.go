//go:build packaging

// Package install tries the files in dist/ as a user would, as nearly as can be done without a container engine.
package install

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/karmada-prism/prism/test/controlplane"
)

const (
	releaseName = "prism"
	dist        = "../../dist"
)

var (
	ctx = context.Background()

	plane *controlplane.ControlPlane
	// host stands for the cluster that runs Karmada. It is also the only member, as a host often is.
	host    *controlplane.APIServer
	kubelet *node
	chart   string
	failed  bool
)

func TestInstall(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(2 * time.Minute)
	SetDefaultEventuallyPollingInterval(500 * time.Millisecond)
	RunSpecs(t, "Install")
}

var _ = BeforeSuite(func() {
	dir := GinkgoT().TempDir()
	setUpNetwork(dir)
	charts, err := filepath.Glob(filepath.Join(dist, "karmada-prism-*.tgz"))
	Expect(charts, err).To(HaveLen(1), "run `make release` first")
	chart = charts[0]

	plane, err = controlplane.Start(ctx, controlplane.Options{Members: 1, NoFsync: true, Audit: true})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() {
		plane.Stop(failed)
		if failed {
			GinkgoWriter.Println("The logs are in", plane.Dir)
		}
	})
	host = plane.Members[0]
	kubectl(host, "create", "--filename=testdata/crds.yaml")

	kubelet = &node{
		host: host, image: unpackImage(GinkgoT().TempDir()), dir: dir,
		owned: map[types.UID][]*pod{}, services: map[string]*service{},
	}
	var values struct{ Image struct{ Repository string } }
	Expect(yaml.Unmarshal([]byte(run(helm("show", "values", chart))), &values)).To(Succeed())
	kubelet.imageName = values.Image.Repository + ":" + kubelet.image.tag
	running, stop := context.WithCancel(ctx)
	DeferCleanup(stop)
	go kubelet.run(running)
})

var _ = JustAfterEach(func() {
	if CurrentSpecReport().Failed() {
		failed = true
		GinkgoWriter.Printf("The logs are in %s. The node last said: %v\n", plane.Dir, kubelet.lastComplaint())
	}
})

func helm(args ...string) *exec.Cmd {
	cmd := exec.Command(os.Getenv("HELM"), args...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+host.Kubeconfig, "HOME="+plane.Dir)
	return cmd
}

// run expects success, and returns the standard output.
func run(cmd *exec.Cmd) string {
	GinkgoHelper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	Expect(err).NotTo(HaveOccurred(), "%s\n%s%s", cmd, out, &stderr)
	return string(out)
}

// refusal expects failure, and returns all output.
func refusal(cmd *exec.Cmd) string {
	GinkgoHelper()
	out, err := cmd.CombinedOutput()
	Expect(err).To(HaveOccurred(), "%s\n%s", cmd, out)
	return string(out)
}

// deploy installs or upgrades the release, with values as for --set.
func deploy(namespace string, values ...string) *exec.Cmd {
	args := []string{"upgrade", "--install", "--reset-values", releaseName, chart, "--namespace", namespace}
	for _, value := range values {
		args = append(args, "--set", value)
	}
	return helm(args...)
}

// uninstall expects that nothing of Prism's stays, in either API server.
func uninstall(namespace string) {
	GinkgoHelper()
	run(helm("uninstall", releaseName, "--namespace", namespace))
	Eventually(kubelet.idle).Should(BeTrue())
	Expect(prismObjects(plane.Karmada)).To(ConsistOf(HaveSuffix(":read-rules"), HaveSuffix(":read-rules")))
	Expect(prismObjects(host)).To(BeEmpty())
}

func kubectl(server *controlplane.APIServer, args ...string) string {
	GinkgoHelper()
	return strings.TrimSpace(run(server.KubectlCommand(ctx, args...)))
}

func polled(server *controlplane.APIServer, args ...string) func() (string, error) {
	return func() (string, error) { return server.Kubectl(ctx, args...) }
}

// prismObjects lists what is named for Prism, among the kinds that it or the chart makes.
func prismObjects(server *controlplane.APIServer) []string {
	GinkgoHelper()
	kinds := "apiservices,clusterroles,clusterrolebindings,roles,rolebindings,serviceaccounts,services,secrets," +
		"configmaps,leases,deployments,jobs,poddisruptionbudgets,validatingwebhookconfigurations"
	names := strings.Fields(kubectl(server, "get", kinds, "--all-namespaces", "--output=name"))
	return slices.DeleteFunc(names, func(name string) bool {
		// The API server registers this APIService by itself, for the CRD of rules.
		return !strings.Contains(name, "prism") || strings.HasSuffix(name, "/v1alpha1.rules.karmada-prism.io")
	})
}
