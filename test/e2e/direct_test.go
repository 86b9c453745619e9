package e2e

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("kubectl prism without a server", Label("cli", "direct"), Ordered, ContinueOnFailure, func() {
	var ns string

	BeforeAll(func() {
		usePrism(observe)
		ns = newNamespace()
		applyYAML(ns, pluginApp)
		Expect(runPluginIn(ns, "", "wait", "deploy/web", "secret/db", "--for=applied", "--timeout=2m")).To(HaveField("Code", 0))
	})

	It("gives the server's answers", func() {
		for _, question := range []string{
			"explain -o json deploy/web secret/db sa/blocked pp/web pp/fallback op/mirror", "check -o json",
		} {
			args := append(strings.Fields(question), "-n", ns)
			Expect(pluginAnswer(runPlugin("", append(args, "--direct")...))).To(MatchJSON(pluginAnswer(runPlugin("", args...))), question)
		}
		narrowed := strings.Replace(pluginPolicy, "member1, ", "", 1)
		for _, question := range []string{"render", "render --blame", "explain secret/db", "diff -f - --delete op/mirror"} {
			args := append(strings.Fields(question), "-n", ns)
			served := runPlugin(narrowed, args...)
			Expect(served.Out).NotTo(BeEmpty(), served.Err)
			Eventually(func() pluginOutcome { return runPlugin(narrowed, append(args, "--direct")...) }).
				Should(WithTransform(func(direct pluginOutcome) bool { return direct == runPlugin(narrowed, args...) }, BeTrue()), question)
		}
	})

	It("reads the stored history, if the user may", func() {
		Eventually(func(g Gomega) {
			served := runPluginIn(ns, "", "history", "deploy/web")
			g.Expect(served).To(pluginExits(0, `Deployment \S+/web.*none → member1`))
			g.Expect(runPluginIn(ns, "", "history", "deploy/web", "--direct")).To(Equal(served))
		}).Should(Succeed())
		Expect(runPluginIn(ns, "", "history", "--direct", "--as=nobody")).To(pluginFails("you may not read the stored history"))
	})

	It("calls unknown what the user may not list", func() {
		kubectl("create", "role", ns, "-n", ns, "--verb=get,list,watch",
			"--resource=deployments,propagationpolicies,overridepolicies,resourcebindings")
		kubectl("create", "rolebinding", ns, "-n", ns, "--role="+ns, "--user="+ns)
		Eventually(runPluginIn).WithArguments(ns, "", "explain", "deploy/web", "--direct", "--as="+ns).
			Should(pluginExits(0, `^Deployment \S+/web  Unknown.*✓ PropagationPolicy \S+/web.*member1.*NotVisible.*You may not list`))
	})

	It("does so by itself, with one note, where Prism is not installed", func() {
		Expect(plane.UninstallPrism(ctx)).To(Succeed())
		Eventually(runPluginIn).WithArguments(ns, "", "explain", "deploy/web").Should(And(
			pluginExits(0, `^Deployment \S+/web  Propagated`), HaveField("Err", MatchRegexp(`^[^\n]*Prism is not installed[^\n]*\n$`))))
		Expect(runPluginIn(ns, "", "wait", "secret/db", "--timeout=2m")).To(HaveField("Code", 0))
		Expect(runPluginIn(ns, "", "history", "deploy/web")).To(pluginExits(0, `none → member1.*No Prism server answers`))
		Expect(runPluginIn(ns, "", "drill", "member1", "--brief").Out).To(ContainSubstring("Losing member1"))
		Expect(runPlugin("", "doctor", "--settle-time=1s")).To(pluginExits(1, `Prism is not installed.*Install the chart`))
	})
})
