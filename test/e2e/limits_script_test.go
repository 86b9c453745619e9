package e2e

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/prometheus/procfs"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/test/controlplane"
)

// peakMemory returns the highest resident memory so far of Prism, and of the largest of its live workers, in MiB.
func peakMemory() (server, worker uint64) {
	processes, _ := procfs.AllProcs() // Without /proc, both are 0.
	for _, process := range processes {
		stat, statErr := process.Stat()
		status, statusErr := process.NewStatus()
		switch {
		case statErr != nil || statusErr != nil: // It has just ended.
		case stat.PID == prism.PID():
			server = status.VmHWM >> 20
		case stat.PPID == prism.PID():
			worker = max(worker, status.VmHWM>>20)
		}
	}
	return server, worker
}

var _ = Describe("A bad Lua script", Label("limits"), func() {
	DescribeTable("spoils only its kind, and is forgotten once it is replaced", func(objects int, bad string) {
		usePrism(observe, "--leader-elect=false")
		Expect(prism.Restart(ctx)).To(Succeed())
		// Karmada runs the same script with no limit on memory, so it sits this out.
		manager := plane.Component(controlplane.ControllerManager)
		manager.Kill()
		DeferCleanup(manager.Start, ctx)
		s := newScene()
		customize := func(kind, body string) {
			name := s.ns + "-" + strings.ToLower(kind)
			s.create(thing{"config.karmada.io/v1alpha1", "ResourceInterpreterCustomization", "", name}, tree{"spec": tree{
				"target":         tree{"apiVersion": "v1", "kind": kind},
				"customizations": tree{"replicaResource": tree{"luaScript": "function GetReplicas(o) " + body + " end"}},
			}})
		}
		var documents []string
		for i := range objects {
			documents = append(documents, thing{"v1", "ConfigMap", s.ns, fmt.Sprint("c", i)}.manifest(tree{}, nil))
		}
		Expect(plane.Karmada.Apply(ctx, s.ns, strings.Join(documents, "\n---\n"))).To(Succeed())
		customize("ConfigMap", bad)
		customize("ServiceAccount", "return 7")
		s.policy(placing{name: "all", selects: []tree{
			{"apiVersion": "v1", "kind": "ConfigMap"}, {"apiVersion": "v1", "kind": "ServiceAccount"},
		}})
		unknown := func() (int, error) {
			list, err := prismClient.EffectiveBindings(s.ns).List(ctx, metav1.ListOptions{FieldSelector: "status.state=Unknown"})
			return len(list.Items), err
		}
		Eventually(unknown).Should(Equal(objects))
		other := s.create(thing{"v1", "ServiceAccount", s.ns, "other"}, nil)
		Eventually(other.view).Should(HaveField("State", prismv1alpha1.StatePending))
		var server, worker uint64
		Consistently(func() bool {
			nowServer, nowWorker := peakMemory()
			server, worker = max(server, nowServer), max(worker, nowWorker)
			return prism.Running()
		}, 5*time.Second, 10*time.Millisecond).Should(BeTrue())

		replaced := time.Now()
		customize("ConfigMap", "return 1")
		Eventually(unknown).Should(BeZero())
		AddReportEntry("measured", fmt.Sprintf("answered %s after the fix; peak memory %d MiB, and %d MiB in a worker",
			time.Since(replaced).Round(100*time.Millisecond), server, worker))
		Expect(server).To(BeNumerically("<", 512))
	},
		Entry("one that loops, on 20 objects", 20, "while true do end"),
		Entry("one that loops, on 500 objects", Label("soak"), 500, "while true do end"),
		Entry("one that allocates, on 500 objects", Label("soak"), 500,
			`local s = "x" for i = 1, 28 do s = s .. s end while true do end`))
})
