package e2e

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	prismv1alpha1client "github.com/karmada-prism/prism/generated/clientset/versioned/typed/prism/v1alpha1"
)

func historyAccessSpecs() {
	// Every planted key and value starts so. Its length is a multiple of three, so their base64 forms start alike too.
	const planted = "history-planted"
	var (
		home, away     scene
		mine, theirs   thing
		secret, shared thing
		entry          string
	)
	sharedOverride := func(value string) string {
		return shared.manifest(tree{}, tree{"spec": tree{
			"resourceSelectors": byName(mine, theirs),
			"overrideRules": []tree{{"overriders": tree{
				"plaintext":            []tree{{"path": "/data", "operator": "replace", "value": tree{planted + "-key-" + value: planted + "-" + value}}},
				"annotationsOverrider": []tree{{"operator": "add", "value": tree{planted + "-note-" + value: planted}}},
			}}},
		}})
	}

	BeforeAll(func() {
		home, away = newScene(), newScene()
		mine, theirs = home.configMap("mine"), away.configMap("theirs")
		secret = home.create(thing{"v1", "Secret", home.ns, "login"}, tree{"stringData": tree{planted + "-kept": planted, planted + "-removed": planted}})
		shared = thing{"policy.karmada.io/v1alpha1", "ClusterOverridePolicy", "", home.ns}
		applyYAML("", sharedOverride("first"))
		home.policy(placing{name: "own", selects: byName(mine, secret)})
		away.policy(placing{name: "neighbours", selects: byName(theirs)})
		kubectl("create", "rolebinding", "-n", home.ns, "view", "--clusterrole=view", "--user="+home.ns)
		expectArrivals(mine, theirs, secret)

		since := time.Now()
		applyYAML("", sharedOverride("second"))
		secret.patch(`{"data":{"%[1]s-removed":null},"stringData":{"%[1]s-kept":"%[1]s-changed","%[1]s-added":"%[1]s"}}`, planted)
		overridden := causedBy(shared, prismv1alpha1.OperationUpdated, HaveField("Paths", ConsistOf(
			"/spec/overrideRules/0/overriders/annotationsOverrider/0/value", "/spec/overrideRules/0/overriders/plaintext/0/value")))
		entry = mine.expectOneEntry(since, overridden, HaveField("Rewritten", ConsistOf(member1.Name))).Entry
		theirs.expectOneEntry(since, overridden, HaveField("Entry", entry))
		secret.expectOneEntry(since, causedBy(secret, prismv1alpha1.OperationUpdated, HaveField("Paths", ConsistOf("/data/***"))))
	})

	It("with view has that namespace's part of a cluster-wide override's entry, and no other", func() {
		config, err := plane.Karmada.ConfigFor(home.ns)
		Expect(err).NotTo(HaveOccurred())
		client, all := prismv1alpha1client.NewForConfigOrDie(config), metav1.ListOptions{}
		Expect(client.PropagationChanges(home.ns).Get(ctx, entry, metav1.GetOptions{})).
			To(HaveField("Status.Effects", HaveExactElements(HaveField("Object", mine.reference()))))
		list, err := client.PropagationChanges(home.ns).List(ctx, all)
		Expect(err).NotTo(HaveOccurred())
		Expect(json.Marshal(list)).To(And(ContainSubstring(entry), Not(ContainSubstring(away.ns))))
		Expect(client.PropagationChanges(home.ns).List(ctx, metav1.ListOptions{FieldSelector: "metadata.namespace=" + away.ns})).To(HaveField("Items", BeEmpty()))

		Expect([]error{
			apiError(client.PropagationChanges(away.ns).Get(ctx, entry, metav1.GetOptions{})),
			apiError(client.PropagationChanges("").List(ctx, all)),
			apiError(client.PropagationChanges("").Watch(ctx, all)),
			apiError(client.ClusterPropagationChanges().List(ctx, all)),
		}).To(HaveEach(MatchError(apierrors.IsForbidden, "IsForbidden")))
		Expect(runPluginIn(home.ns, "", "history", "--as="+home.ns)).
			To(And(pluginExits(0, `ClusterOverridePolicy \S+ updated`), HaveField("Out", Not(ContainSubstring(away.ns)))))
	})

	It("or anyone else, holds no key or value of a Secret or an override", func() {
		Eventually(mine.field(member1, "data")).Should(HaveKey(planted + "-key-second"))
		stored, err := storedHistory()
		Expect(err).NotTo(HaveOccurred())
		Eventually(prism.Log).Should(ContainSubstring(entry))
		for outlet, text := range map[string]string{
			"the API":        kubectl("get", "propagationchanges,clusterpropagationchanges", "-A", "-o", "json"),
			"the table":      kubectl("get", "propagationchanges", "-A", "-o", "wide"),
			"the plugin":     runPlugin("", "history", "-n", home.ns).Out,
			"the log":        prism.Log(),
			"the ConfigMaps": stored,
		} {
			// A failure would otherwise print all of it.
			Expect(strings.Contains(text, "login")).To(BeTrue(), "%s lacks the Secret's entry", outlet)
			for _, form := range []string{planted, base64.StdEncoding.EncodeToString([]byte(planted))} {
				Expect(strings.Contains(text, form)).To(BeFalse(), "%s holds %s", outlet, form)
			}
		}
	})

	It("with --direct is read by those who may list its ConfigMaps, and the others are told", func() {
		expectHistoryStored(prism)
		history := func(flags ...string) pluginOutcome { return runPluginIn(home.ns, "", "history", flags...) }
		entriesOf := func(outcome pluginOutcome) string {
			Expect(outcome.Code).To(BeZero(), outcome.Err)
			return gjson.Get(outcome.Out, "items.#.[metadata.name,status]").Raw
		}
		served := entriesOf(history("-o", "json"))
		Expect(served).To(ContainSubstring(entry))
		Expect(entriesOf(history("-o", "json", "--direct"))).To(MatchJSON(served))

		refused := history("--direct", "--as="+home.ns)
		Expect(refused.Code).NotTo(BeZero())
		Expect(refused.Out + refused.Err).To(And(ContainSubstring("karmada-system"), Not(ContainSubstring("mine"))))

		applyYAML("karmada-system", fmt.Sprintf(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: %[1]s}, rules: [{apiGroups: [""], resources: [configmaps], verbs: [list]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: %[1]s},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: %[1]s}, subjects: [{kind: User, name: %[1]s}]}`, home.ns))
		Eventually(history).WithArguments("--direct", "--as="+home.ns).Should(pluginExits(0, `ClusterOverridePolicy \S+ updated`))
	})
}
