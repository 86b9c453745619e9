package e2e

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("A repository", Label("cli"), func() {
	It("renders what its overlay gives the members, and two snapshots show the restart that a change of it causes", func() {
		runPods()
		usePrism(observe)
		p, folder := newPipeline(), GinkgoT().TempDir()
		write := func(name, text string) string {
			path := filepath.Join(folder, name)
			Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
			Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
			return path
		}
		write("repo/base/all.yaml", pipelinePolicy+pipelineDeployment("web:1"))
		write("repo/base/kustomization.yaml", "resources: [all.yaml]")
		deploy := func(tag string) (snapshot string) {
			overlay := write("repo/prod/kustomization.yaml", "{namespace: "+p.ns+", resources: [../base], images: [{name: web, newTag: v"+tag+"}]}")
			kubectl("apply", "-k", filepath.Dir(overlay))
			Expect(p.wait("2m", "deploy/web")).To(HaveField("Code", 0))
			for _, member := range plane.Members[:2] {
				Eventually(p.imagesIn).WithArguments(member).Should(ConsistOf("web:v"+tag, "web:v"+tag, "web:v"+tag))
				Expect(runPlugin("", "render", "--repo", filepath.Join(folder, "repo"), "--cluster", member.Name)).
					To(pluginExits(0, "namespace: "+p.ns+".*replicas: 3.*image: web:v"+tag))
			}
			taken := runPlugin("", "snapshot", "--whole")
			Expect(taken.Code).To(BeZero(), taken.Err)
			return write(tag+".yaml", taken.Out)
		}
		before, after := deploy("2"), deploy("3")
		Expect(runPlugin("", "diff", "--base", before, "-f", after, "--fail-on", "Restarts")).
			To(pluginExits(1, p.ns+`/web\n.{2} ! Its pods are replaced in member1, member2\..*-.*web:v2.*\+.*web:v3`))
		Expect(runPlugin("", "diff", "--base", after, "-f", after, "--allow-unknown")).To(HaveField("Code", 0))
	})
})
