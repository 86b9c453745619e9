package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// clusterMetric returns a getter, for Eventually, of one of a cluster's gauges.
func clusterMetric(cluster, name string, labels ...string) func() (float64, error) {
	return apiMetric(prism, "karmada_prism_cluster_"+name, append(labels, "member_cluster", cluster)...)
}

var _ = Describe("Metrics", Label("metrics"), func() {
	It("include every gauge that an alert rule asks for, before anything is wrong", func() {
		usePrism(observe)
		rules, err := os.ReadFile(filepath.Join(plane.Root, "artifacts", "monitoring", "rules.yaml"))
		Expect(err).NotTo(HaveOccurred())
		selector := regexp.MustCompile(`(karmada_prism_\w+)(?:\{(?:[^}]*,)?(\w+)=~?"([^"]+)"\})?`)
		selectors := selector.FindAllStringSubmatch(string(rules), -1)
		Expect(selectors).NotTo(BeEmpty())
		Eventually(func(g Gomega) {
			metrics, err := prism.Metrics(ctx)
			g.Expect(err).NotTo(HaveOccurred())
			for _, s := range selectors {
				name, label, values := s[1], s[2], s[3]
				for value := range strings.SplitSeq(values, "|") {
					_, found := metrics.Sum(name, label, value)
					// A counter appears with its first event.
					g.Expect(found || strings.HasSuffix(name, "_total")).To(BeTrue(), "%s, for %q", s[0], value)
				}
			}
		}).Should(Succeed())
	})
})
