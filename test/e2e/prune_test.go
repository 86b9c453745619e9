package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("An application of Argo CD's", Label("preview", "tools"), func() {
	var ns, kept string
	object := func(name, marks string) string {
		return fmt.Sprintf(`
---
{apiVersion: v1, kind: ConfigMap, data: {dsn: hunter2-%[1]s}, metadata: {name: %[1]s,
  annotations: {argocd.argoproj.io/tracking-id: "%[2]s:/ConfigMap:%[2]s/%[1]s", %[3]s}}}
`, name, ns, marks)
	}
	BeforeEach(func() {
		usePrism(observe)
		ns = newNamespace()
		kept = explainPolicy("PropagationPolicy", "all", "resourceSelectors: [{apiVersion: v1, kind: ConfigMap}], "+explainToMember1) + object("kept", "")
		all := kept + object("undeletable", "argocd.argoproj.io/sync-options: Delete=false") +
			object("helms", "helm.sh/resource-policy: keep") + object("spared", "argocd.argoproj.io/sync-options: Prune=false")
		Expect(plane.Karmada.KubectlWithInput(ctx, all, "apply", "-n", ns, "-f", "-")).Error().NotTo(HaveOccurred())
		for _, name := range []string{"kept", "undeletable", "helms", "spared"} {
			Eventually(errorOf(objectIn(member1, "v1", "ConfigMap", ns, name))).Should(Succeed())
		}
	})

	It("is pruned by Argo CD's rules, and does not pass when it is not found", func() {
		diff := func(flags ...string) pluginOutcome { return runPluginIn(ns, kept, "diff", append(flags, "-f", "-")...) }
		Eventually(diff).WithArguments("--argocd-app", ns).Should(And(
			pluginExits(1, `/undeletable  deleted`), pluginExits(1, `/helms  deleted`), HaveField("Out", Not(ContainSubstring("spared")))))
		kubectl("label", "configmap/kept", "-n", ns, "only=one")
		for _, flags := range [][]string{
			{"--argocd-app", "other"}, {"--prune", "-l", "app.kubernetes.io/instance=" + ns}, {"--prune", "-l", "only=one"},
		} {
			outcome := diff(append(flags, "--fail-on", "any")...)
			Expect(outcome.Code).To(Equal(1))
			Expect(outcome.Out + outcome.Err).To(ContainSubstring("cannot tell what is pruned"))
		}
	})

	It("is masked in a snapshot, which cannot be applied, unless that is whole", func() {
		shared, whole := runPlugin("", "snapshot"), runPlugin("", "snapshot", "--whole")
		Expect(strings.Contains(shared.Out, "hunter2-kept")).To(BeFalse())
		Expect(strings.Contains(whole.Out, "hunter2-kept")).To(BeTrue())
		stored := strings.Split(shared.Out, "\n---\n")
		i := slices.IndexFunc(stored, func(d string) bool {
			return strings.Contains(d, "\nkind: ConfigMap\n") && strings.Contains(d, ns+"/kept")
		})
		Expect(plane.Karmada.KubectlWithInput(ctx, stored[i], "replace", "-f", "-")).Error().To(MatchError(ContainSubstring("Invalid value")))

		diff := func(taken pluginOutcome) pluginOutcome {
			base := filepath.Join(GinkgoT().TempDir(), "snapshot.yaml")
			Expect(os.WriteFile(base, []byte(taken.Out), 0o600)).To(Succeed())
			return runPluginIn(ns, kept, "diff", "--base", base, "-f", "-")
		}
		Expect(diff(whole)).To(pluginExits(0, "^No change"))
		unsure := diff(shared)
		Expect(unsure.Code).To(Equal(1))
		Expect(unsure.Out + unsure.Err).To(And(ContainSubstring("cannot compare"), Not(ContainSubstring("changed in"))))
	})
})
