package advice_test

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestASuspensionHoldsBackNoDeletion(t *testing.T) {
	g := NewWithT(t)
	const suspended = "suspension: {dispatchingOnClusters: {clusterNames: [south]}}, "
	preview := func(before, after string) string {
		return ask(t, all(policy("p", after, deployments)),
			"diff --base "+fileOf(t, all(north, south, web, policy("p", before, deployments))))
	}
	deleted := ContainSubstring("It is deleted from south. The suspension of dispatching does not hold that back.")
	g.Expect(preview(suspended+everywhere, suspended+inNorth)).To(And(deleted, Not(ContainSubstring("Fixes"))))
	g.Expect(preview(everywhere, suspended+inNorth)).To(deleted)
	g.Expect(preview(everywhere, inNorth)).NotTo(ContainSubstring("suspension"))
	g.Expect(preview(suspended+everywhere, everywhere)).To(ContainSubstring("Fixes: DispatchSuspended"))
}
