package match_test

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"github.com/karmada-io/karmada/pkg/detector"
	"github.com/karmada-io/karmada/pkg/util/fedinformer/keys"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// listedPolicies hands Karmada its policies at no cost, which flatters it: its
// real cache builds the list anew for each look-up.
type listedPolicies struct {
	client.Client
	items []policyv1alpha1.PropagationPolicy
}

func (l listedPolicies) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	list.(*policyv1alpha1.PropagationPolicyList).Items = l.items
	return nil
}

// BenchmarkChoose finds one Deployment's policy in a namespace where each
// Deployment has its own.
func BenchmarkChoose(b *testing.B) {
	for _, by := range []string{"name", "label", "shared-label"} {
		for _, count := range []int{100, 10_000} {
			s, policies := policiesSelectingBy(b, by, count)
			template := decodeForBenchmark(b, json.RawMessage(`{"apiVersion":"apps/v1","kind":"Deployment",
				"metadata":{"namespace":"shop","name":"app-42","labels":{"app":"app-42","env":"prod"}}}`)).(*model.Template)
			prefix := fmt.Sprintf("by=%s/policies=%d/", by, count)
			b.Run(prefix+"prism", func(b *testing.B) {
				for b.Loop() {
					if c := match.Choose(s.Reader(), karmada.Settings{}, &template.Meta, nil); c.Winner == nil || c.Winner.Policy.Name != template.Name {
						b.Fatalf("chose %+v", c.Winner)
					}
				}
			})
			b.Run(prefix+"karmada", func(b *testing.B) {
				stock, object := detector.ResourceDetector{Client: listedPolicies{items: policies}}, template.Object()
				for b.Loop() {
					if p, err := stock.LookForMatchedPolicy(object, keys.ClusterWideKey{Namespace: "shop"}); p == nil || p.Name != template.Name {
						b.Fatalf("chose %+v: %v", p, err)
					}
				}
			})
		}
	}
}

func policiesSelectingBy(b *testing.B, by string, count int) (*store.Store, []policyv1alpha1.PropagationPolicy) {
	s, policies := store.New(), make([]policyv1alpha1.PropagationPolicy, count)
	for i := range policies {
		name := fmt.Sprint("app-", i)
		selector := policyv1alpha1.ResourceSelector{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "shop"}
		switch by {
		case "name":
			selector.Name = name
		case "label":
			selector.LabelSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"app": name}}
		default:
			selector.LabelSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"app": name, "env": "prod"}}
		}
		policies[i] = policyv1alpha1.PropagationPolicy{
			TypeMeta:   metav1.TypeMeta{APIVersion: policyv1alpha1.GroupVersion.String(), Kind: karmada.KindPropagationPolicy},
			ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name},
			Spec:       policyv1alpha1.PropagationSpec{ResourceSelectors: []policyv1alpha1.ResourceSelector{selector}},
		}
		s.Put(decodeForBenchmark(b, &policies[i]))
	}
	return s, policies
}

func decodeForBenchmark(b *testing.B, value any) model.Object {
	data, err := json.Marshal(value)
	if err != nil {
		b.Fatal(err)
	}
	object, err := model.Decode(data)
	if err != nil {
		b.Fatal(err)
	}
	return object
}
