package e2e

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/test/controlplane"
)

const pipelinePolicy = `
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: app}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}, {apiVersion: v1, kind: ConfigMap}]
  placement: {clusterAffinity: {clusterNames: [member1, member2]}}
`

// pipelineDeployment has a short deadline, after which Prism calls it Unhealthy.
func pipelineDeployment(image string) string {
	return fmt.Sprintf(`---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 3
  progressDeadlineSeconds: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: %q}]}
`, image)
}

func pipelineSettings(colour string) string {
	return explainObject("v1", "ConfigMap", "settings", "data: {colour: "+colour+"}")
}

// pipelineOverride replaces a field of the Deployment in member2.
func pipelineOverride(path, value string) string {
	return explainPolicy("OverridePolicy", "local", fmt.Sprintf(`%s, overrideRules: [{
  targetCluster: {clusterNames: [member2]}, overriders: {plaintext: [{path: %s, operator: replace, value: %s}]}}]`,
		explainSelectWeb, path, value))
}

// runPluginIn is runPlugin in a namespace. A failed spec shows what it printed.
func runPluginIn(namespace, stdin, command string, args ...string) pluginOutcome {
	GinkgoHelper()
	outcome := runPlugin(stdin, append([]string{command, "-n", namespace}, args...)...)
	GinkgoWriter.Printf("$ kubectl prism %s %s\n%s%s", command, strings.Join(args, " "), outcome.Out, outcome.Err)
	return outcome
}

// pipeline deploys to a namespace as a CI job would.
type pipeline struct{ ns string }

// newPipeline sends the Deployments and ConfigMaps of a new namespace to both members.
func newPipeline() pipeline {
	GinkgoHelper()
	p := pipeline{newNamespace()}
	applyYAML(p.ns, pipelinePolicy)
	for _, member := range plane.Members {
		// Until then, the member would refuse what it is sent.
		Eventually(objectIn(member, "v1", "Namespace", "", p.ns)).ShouldNot(BeNil())
	}
	return p
}

func (p pipeline) wait(timeout string, args ...string) pluginOutcome {
	GinkgoHelper()
	return runPluginIn(p.ns, "", "wait", append(args, "--timeout="+timeout)...)
}

func (p pipeline) explain(target string) pluginOutcome {
	GinkgoHelper()
	return runPluginIn(p.ns, "", "explain", target)
}

// deploy applies documents, and at once waits for them, which must pass.
func (p pipeline) deploy(text string) {
	GinkgoHelper()
	applyYAML(p.ns, text)
	Expect(runPluginIn(p.ns, text, "wait", "-f", "-", "--timeout=2m")).
		To(pluginExits(0, `Done after \S+: \d of \d objects? healthy\.\n$`))
}

// deployInVain is deploy for a wait that must never pass, and must come to give this cause.
func (p pipeline) deployInVain(text, cause string, args ...string) {
	GinkgoHelper()
	applyYAML(p.ns, text)
	Eventually(func() pluginOutcome {
		outcome := runPluginIn(p.ns, text, "wait", append(args, "-f", "-", "--timeout=1s")...)
		Expect(outcome.Code).To(Equal(1), outcome.Out+outcome.Err)
		return outcome
	}).Should(pluginExits(1, cause+`.*(Timed out|Could not tell) after`))
}

// imagesIn returns those of the pods in a member that are not being deleted.
func (p pipeline) imagesIn(member *controlplane.APIServer) ([]string, error) {
	const images = `{{range .items}}{{if not .metadata.deletionTimestamp}}` +
		`{{(index .spec.containers 0).image}} {{end}}{{end}}`
	out, err := member.Kubectl(ctx, "get", "pods", "-n", p.ns, "-o", "go-template="+images)
	return strings.Fields(out), err
}
