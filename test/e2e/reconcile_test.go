package e2e

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
)

// shortWait is the settle time and the grace period. No spec relies on acting within it.
const shortWait = 500 * time.Millisecond

// briskFlags shorten Prism's waits, and spare a restarted Prism the wait for its own Lease.
func briskFlags(more ...string) []string {
	return append([]string{
		"--settle-time=" + shortWait.String(), "--cleanup-grace-period=" + shortWait.String(),
		"--wildcard-namespaces=kube-system", "--leader-elect=false",
		"--brake-window=0", // One Prism serves many specs, whose cleanups would add up.
	}, more...)
}

// One container per mode keeps the restarts few, whatever the order of the suite.
var _ = Describe("Reconciling in assist", Label("reconcile", assist), func() {
	sharedReconcileSpecs(assist)
	Describe("rolled out by degrees", rolloutSpecs)
	Describe("Events", eventSpecs)
	Describe("with two replicas", replicaSpecs)
})

var _ = Describe("Reconciling in full", Label("reconcile", full), func() {
	Describe("in place of Karmada's controllers", fullSpecs)
	sharedReconcileSpecs(full)
	Describe("switching", switchSpecs)
})

func sharedReconcileSpecs(mode string) {
	for _, group := range []struct {
		name  string
		specs func(mode string, s *scene)
	}{
		{"propagation", propagationSpecs},
		{"wildcards", wildcardSpecs},
		{"cleanup", cleanupSpecs},
		{"trap", trapSpecs},
		{"fault", faultSpecs},
	} {
		Describe(group.name, func() {
			s := new(scene)
			BeforeEach(func() {
				usePrism(mode, briskFlags()...)
				*s = newScene()
			})
			group.specs(mode, s)
		})
	}
}
