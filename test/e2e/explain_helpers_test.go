package e2e

import (
	"fmt"

	workv1alpha1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha1"
	"github.com/karmada-io/karmada/pkg/util/names"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
)

const (
	explainWeb       = "deployment.apps:web"
	explainSelectWeb = "resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: web}]"
	explainToMember1 = "placement: {clusterAffinity: {clusterNames: [member1]}}"
	explainToMember2 = "placement: {clusterAffinity: {clusterNames: [member2]}}"
	explainToBoth    = "placement: {clusterAffinity: {clusterNames: [member1, member2]}}"
)

// explainObject returns one YAML document.
func explainObject(apiVersion, kind, name, fields string) string {
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata: {name: %s}\n%s\n", apiVersion, kind, name, fields)
}

func explainPolicy(kind, name, spec string) string {
	return explainObject("policy.karmada.io/v1alpha1", kind, name, "spec: {"+spec+"}")
}

func explainWorkload(kind, name, image string, replicas int) string {
	return explainObject("apps/v1", kind, name, fmt.Sprintf(`spec: {replicas: %d, selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: %q}]}}}`, replicas, image))
}

func explainDeployment(image string) string { return explainWorkload("Deployment", "web", image, 2) }

// explainCRD serves the versions given, and stores the first.
func explainCRD(group, kind, plural string, versions ...string) string {
	kindsChanged = true
	var served string
	for i, version := range versions {
		served += fmt.Sprintf("{name: %s, served: true, storage: %t, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}},", version, i == 0)
	}
	return explainObject("apiextensions.k8s.io/v1", "CustomResourceDefinition", plural+"."+group,
		fmt.Sprintf("spec: {group: %s, scope: Namespaced, names: {kind: %s, plural: %s}, versions: [%s]}", group, kind, plural, served))
}

func explainState(state prismv1alpha1.State) OmegaMatcher { return HaveField("State", state) }

func explainMentions(words ...string) OmegaMatcher {
	var all []OmegaMatcher
	for _, word := range words {
		all = append(all, ContainSubstring(word))
	}
	return HaveField("Message", And(all...))
}

func explainFinding(reason finding.Reason, words ...string) OmegaMatcher {
	return HaveField("Findings", ContainElement(And(HaveField("Reason", reason.Code), explainMentions(words...))))
}

func explainCandidate(name string, outcome prismv1alpha1.Outcome, rule string, words ...string) OmegaMatcher {
	return HaveField("Candidates", ContainElement(And(HaveField("Policy.Name", name), HaveField("Outcome", outcome), HaveField("Rule", rule), explainMentions(words...))))
}

func explainCluster(name string, work prismv1alpha1.WorkState, more ...OmegaMatcher) OmegaMatcher {
	return HaveField("Clusters", ContainElement(And(append(more, HaveField("Name", name), HaveField("Work", work))...)))
}

func explainCondition(name string, status metav1.ConditionStatus) OmegaMatcher {
	return HaveField("Conditions", ContainElement(And(HaveField("Type", name), HaveField("Status", status))))
}

// explainAwait waits for a view to match, and shows its status if it never does.
func explainAwait(namespace, name string, matchers ...OmegaMatcher) {
	GinkgoHelper()
	Eventually(bindingStatus(namespace, name)).Should(And(matchers...), func() string {
		status, _ := bindingStatus(namespace, name)()
		return fmt.Sprintf("%s: %+v", name, status)
	})
}

func explainMatch(namespace, name string) func() (prismv1alpha1.PolicyMatchStatus, error) {
	return func() (prismv1alpha1.PolicyMatchStatus, error) {
		view, err := prismClient.PolicyMatches(namespace).Get(ctx, name, metav1.GetOptions{})
		return view.Status, err
	}
}

func explainWork(cluster, kind, namespace, name string) func() (*workv1alpha1.Work, error) {
	return func() (*workv1alpha1.Work, error) {
		return karmadaClient.WorkV1alpha1().Works(names.GenerateExecutionSpaceName(cluster)).Get(ctx, names.GenerateWorkName(kind, name, namespace), metav1.GetOptions{})
	}
}

func explainManifest(matcher OmegaMatcher) OmegaMatcher {
	return WithTransform(func(w *workv1alpha1.Work) string { return string(w.Spec.Workload.Manifests[0].Raw) }, matcher)
}
