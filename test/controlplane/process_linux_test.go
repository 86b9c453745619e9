package controlplane

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/prometheus/procfs"
)

func TestChildDiesWithKilledParent(t *testing.T) {
	const dirVariable = "CONTROLPLANE_TEST_PARENT_DIR"
	g := NewWithT(t)
	if dir := os.Getenv(dirVariable); dir != "" {
		child, err := (&ControlPlane{Dir: dir}).Run(t.Context(), "child", "sleep", "600")
		g.Expect(err).NotTo(HaveOccurred())
		fmt.Println(child.PID())
		g.Expect(syscall.Kill(os.Getpid(), syscall.SIGKILL)).To(Succeed())
	}

	parent := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), dirVariable+"="+t.TempDir())
	out, err := parent.Output()
	g.Expect(err).To(MatchError("signal: killed"))
	var pid int
	g.Expect(fmt.Sscan(string(out), &pid)).To(Equal(1))
	g.Eventually(func() bool {
		child, err := procfs.NewProc(pid)
		if err != nil {
			return true
		}
		info, err := child.Stat()
		return err != nil || info.State == "Z" // where nobody reaps orphans, it stays a zombie
	}, waitTimeout, pollInterval).Should(BeTrue(), "the child has ended")
}
