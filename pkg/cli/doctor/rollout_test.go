package doctor

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	dynamicfake "k8s.io/client-go/dynamic/fake"
	"sigs.k8s.io/yaml"

	"github.com/karmada-prism/prism/pkg/input/rollout"
)

func outcome(outcome Outcome, message string) OmegaMatcher {
	return And(HaveField("Outcome", outcome), HaveField("Message", MatchRegexp(message)))
}

func only(result Outcome, message string) OmegaMatcher { return ConsistOf(outcome(result, message)) }

func TestRolloutStatusFailsOnlyIfAUsersInterpreterIsDisplaced(t *testing.T) {
	g := NewWithT(t)
	shipped, err := rollout.Shipped()
	g.Expect(shipped, err).To(HaveLen(4))
	var all []string
	for _, c := range shipped {
		content, err := yaml.Marshal(c)
		g.Expect(err).NotTo(HaveOccurred())
		all = append(all, string(content))
	}
	daemonSets, others := all[0], strings.Join(all[1:], "---\n")+"---\n"
	script := func(name, kind, operation string) string {
		return `{apiVersion: config.karmada.io/v1alpha1, kind: ResourceInterpreterCustomization,
 metadata: {name: ` + name + `}, spec: {target: {apiVersion: apps/v1, kind: ` + kind + `},
 customizations: {` + operation + `: {luaScript: x}}}}`
	}
	webhook := func(operation string) string {
		return `{apiVersion: config.karmada.io/v1alpha1, kind: ResourceInterpreterWebhookConfiguration,
 metadata: {name: own},
 webhooks: [{rules: [{operations: ["` + operation + `"], apiGroups: ["*"], apiVersions: [v1], kinds: [DaemonSet]}]}]}`
	}
	const name = "karmada-prism-daemonset"
	complete := outcome(Passed, "^Prism's customizations carry it for DaemonSets, Deployments, Jobs, StatefulSets.$")
	for title, c := range map[string]struct {
		stored string
		want   OmegaMatcher
	}{
		"none":     {"", only(Hint, "not installed for DaemonSets, Deployments, Jobs, StatefulSets")},
		"all":      {others + daemonSets, ConsistOf(complete)},
		"some":     {others, only(Hint, "carry it for Deployments.*not installed for DaemonSets,")},
		"outdated": {others + script(name, "DaemonSet", "statusReflection"), only(Hint, "DaemonSets differ")},
		"the user's script": {
			others + script("own", "DaemonSet", "statusAggregation"), only(Passed, "left to the customization own"),
		},
		"a taken name":       {others + script(name, "ReplicaSet", "retention"), only(Passed, "left to .* "+name)},
		"the user's webhook": {others + webhook("*"), only(Passed, "left to the webhook configuration own")},
		"other operations": {
			others + daemonSets + "---\n" + script("own", "DaemonSet", "retention") + "\n---\n" + webhook("Retain"),
			ConsistOf(complete),
		},
		"a hidden webhook": {
			others + daemonSets + "---\n" + webhook("InterpretStatus"),
			ConsistOf(
				And(outcome(Failed, "displaces the webhook"), HaveField("Fix", MatchRegexp(name+".*clear the conditions"))),
				outcome(Passed, "Jobs")),
		},
	} {
		var objects []runtime.Object
		for document := range strings.SplitSeq(c.stored, "---\n") {
			if object := (&unstructured.Unstructured{}); document != "" {
				g.Expect(yaml.Unmarshal([]byte(document), object)).To(Succeed())
				objects = append(objects, object)
			}
		}
		lists := map[schema.GroupVersionResource]string{rollout.Customizations: "AList", rollout.Webhooks: "BList"}
		client := dynamicfake.NewSimpleDynamicClientWithCustomListKinds(runtime.NewScheme(), lists, objects...)
		d := &doctor{Dynamic: client}
		d.checkRolloutStatus(t.Context())
		g.Expect(d.checks).To(c.want, title)
	}
}
