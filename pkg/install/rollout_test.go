package install

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	dynamicfake "k8s.io/client-go/dynamic/fake"
	clienttesting "k8s.io/client-go/testing"
	"sigs.k8s.io/yaml"

	"github.com/karmada-prism/prism/pkg/input/rollout"
)

func TestRemovalClearsOnlyTheScriptsConditionsAndCanBeTriedAgain(t *testing.T) {
	g := NewWithT(t)
	parse := func(text string) runtime.Object {
		object := &unstructured.Unstructured{}
		g.Expect(yaml.Unmarshal([]byte(text), object)).To(Succeed())
		return object
	}
	deployment := func(name, reason string) runtime.Object {
		return parse(`{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: shop, name: ` + name + `},
 status: {conditions: [{type: Available, reason: ` + reason + `}]}}`)
	}
	client := dynamicfake.NewSimpleDynamicClient(runtime.NewScheme(),
		parse(`{apiVersion: config.karmada.io/v1alpha1, kind: ResourceInterpreterCustomization,
 metadata: {name: ours, labels: {`+managedBy+`: `+fieldManager+`}},
 spec: {target: {apiVersion: apps/v1, kind: Deployment}}}`),
		deployment("running", "RunsEverywhere"), deployment("awaited", "AwaitingClusters"),
		deployment("foreign", "MinimumReplicasAvailable"))
	down := true
	client.PrependReactor("patch", "*", func(clienttesting.Action) (bool, runtime.Object, error) {
		return down, nil, errors.New("down")
	})
	karmada := &karmadaServer{dynamic: client}

	g.Expect(karmada.removeRolloutStatus(t.Context())).To(MatchError(ContainSubstring("down")))
	down = false
	g.Expect(karmada.removeRolloutStatus(t.Context())).To(Succeed())

	g.Expect(rollout.Stored(t.Context(), client)).To(BeEmpty())
	deployments := client.Resource(appsv1.SchemeGroupVersion.WithResource("deployments")).Namespace("shop")
	for name, left := range map[string]int{"running": 0, "awaited": 0, "foreign": 1} {
		template, err := deployments.Get(t.Context(), name, metav1.GetOptions{})
		g.Expect(err).NotTo(HaveOccurred())
		conditions, _, _ := unstructured.NestedSlice(template.Object, "status", "conditions")
		g.Expect(conditions).To(HaveLen(left), name)
	}
}
