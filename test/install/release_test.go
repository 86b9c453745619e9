//go:build packaging

package install

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("The release", func() {
	It("matches its checksums", func() {
		check := exec.Command("sha256sum", "--check", "--strict", "checksums.txt")
		check.Dir = dist
		Expect(run(check)).To(ContainSubstring(filepath.Base(chart) + ": OK"))
	})

	It("has an image that does not run as root, and knows its version", func() {
		image := kubelet.image
		Expect(image.user).To(Equal("65532:65532"))
		program := filepath.Join(image.root, "karmada-prism")
		Expect(run(exec.Command(program, "--version"))).To(HaveSuffix(" " + image.tag + "\n"))
	})

	It("has a plugin that krew installs, and kubectl runs", func() {
		home := GinkgoT().TempDir()
		env := append(os.Environ(), "KREW_ROOT="+home, "KREW_NO_UPGRADE_CHECK=1",
			"PATH="+filepath.Join(home, "bin")+":"+os.Getenv("PATH"))
		command := func(program string, args ...string) string {
			cmd := exec.Command(plane.Program(program), args...)
			cmd.Env = env
			return run(cmd)
		}
		// krew checks the archive against the manifest's checksum.
		command("krew", "install", "--manifest", filepath.Join(dist, "prism.yaml"),
			"--archive", filepath.Join(dist, fmt.Sprintf("kubectl-prism-linux-%s.tar.gz", runtime.GOARCH)))
		Expect(command("kubectl", "prism", "--version")).To(HaveSuffix(" " + kubelet.image.tag + "\n"))
		examples := filepath.Join(plane.Root, "artifacts/examples")
		Expect(command("kubectl", "prism", "explain", "deploy/storefront", "--offline", "-f", examples)).
			To(ContainSubstring("PropagationPolicy shop/storefront"))
	})
})
