package quota_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util/gclient"
	"github.com/karmada-io/karmada/pkg/util/helper"
	"github.com/karmada-io/karmada/pkg/webhook/resourcebinding"
	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/karmada-prism/prism/pkg/engine/quota"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// quotas is the part of an API server that the webhook uses.
type quotas struct {
	client.Client
	items []policyv1alpha1.FederatedResourceQuota
}

type discarding struct{ client.SubResourceWriter }

func (q quotas) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	list.(*policyv1alpha1.FederatedResourceQuotaList).Items = q.items
	return nil
}

func (quotas) Status() client.SubResourceWriter { return discarding{} }

func (discarding) Update(context.Context, client.Object, ...client.SubResourceUpdateOption) error {
	return nil
}

func some(random *rand.Rand, most int, names ...corev1.ResourceName) corev1.ResourceList {
	list := corev1.ResourceList{}
	for _, name := range names {
		if random.IntN(3) > 0 {
			list[name] = *resource.NewQuantity(int64(random.IntN(most)), resource.DecimalSI)
		}
	}
	return list
}

func someBinding(random *rand.Rand, name string) *workv1alpha2.ResourceBinding {
	b := &workv1alpha2.ResourceBinding{
		TypeMeta:   metav1.TypeMeta{APIVersion: workv1alpha2.GroupVersion.String(), Kind: karmada.KindResourceBinding},
		ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: name},
	}
	requests := some(random, 3, "cpu", "memory", "nvidia.com/gpu")
	if random.IntN(4) == 0 {
		b.Spec.Components = []workv1alpha2.Component{
			{Name: "c", Replicas: random.Int32N(3),
				ReplicaRequirements: &workv1alpha2.ComponentReplicaRequirements{ResourceRequest: requests}},
		}
	} else {
		b.Spec.ReplicaRequirements = &workv1alpha2.ReplicaRequirements{ResourceRequest: requests}
	}
	for i := range random.IntN(3) {
		b.Spec.Clusters = append(b.Spec.Clusters,
			workv1alpha2.TargetCluster{Name: fmt.Sprint("m", i), Replicas: random.Int32N(4)})
	}
	return b
}

func TestRefusesJustWhatKarmadasWebhookDoes(t *testing.T) {
	g := NewWithT(t)
	g.Expect(karmada.Gates{karmada.FederatedQuotaEnforcement: true}.Activate()).Error().NotTo(HaveOccurred())
	encode := func(object any) []byte {
		data, err := json.Marshal(object)
		g.Expect(err).NotTo(HaveOccurred())
		return data
	}
	decode := func(object any) model.Object {
		decoded, err := model.Decode(encode(object))
		g.Expect(err).NotTo(HaveOccurred())
		return decoded
	}
	const worlds = 1000
	decoder, refused := admission.NewDecoder(gclient.NewSchema()), 0
	for seed := range uint64(worlds) {
		random, s := rand.New(rand.NewPCG(seed, 0)), store.New() //nolint:gosec // Seeded on purpose.
		other, old, next := someBinding(random, "other"), someBinding(random, "web"), someBinding(random, "web")
		for _, b := range []any{other, someBinding(random, "web"), old} {
			s.Put(decode(b))
		}
		server := quotas{items: make([]policyv1alpha1.FederatedResourceQuota, 2)}
		for i := range server.items {
			q := &server.items[i]
			q.APIVersion, q.Kind, q.Namespace, q.Name = "policy.karmada.io/v1alpha1", karmada.QuotaKind.Kind, "ns",
				fmt.Sprint("q", i)
			q.Spec.Overall, q.Status.OverallUsed = some(random, 12, "cpu", "memory", "nvidia.com/gpu", "requests.cpu",
				"pods"), corev1.ResourceList{}
			for name := range q.Spec.Overall {
				used := helper.CalculateResourceUsage(other)[name]
				used.Add(helper.CalculateResourceUsage(old)[name])
				q.Status.OverallUsed[name] = used
			}
			s.Put(decode(q))
		}
		request := admission.Request{AdmissionRequest: admissionv1.AdmissionRequest{Operation: admissionv1.Update}}
		request.Object.Raw, request.OldObject.Raw = encode(next), encode(old)
		response := (&resourcebinding.ValidatingAdmission{Client: server, Decoder: decoder}).Handle(t.Context(),
			request)

		excess := quota.Refusal(s.Reader(), decode(old).(*model.Binding), decode(next).(*model.Binding))
		g.Expect(excess == nil).To(Equal(response.Allowed), "seed %d: %v", seed, response.Result)
		if excess != nil {
			refused++
			g.Expect(response.Result.Message).To(ContainSubstring("(ns/%s)", excess.Quota.Name), "seed %d", seed)
		}
	}
	g.Expect(refused).To(BeNumerically("~", worlds/2, worlds*0.4), "the worlds must hold both outcomes")
}

func TestOnlyWhatAPodRequestsIsCounted(t *testing.T) {
	for name, counted := range map[corev1.ResourceName]bool{
		"cpu": true, "ephemeral-storage": true, "nvidia.com/gpu": true, "hugepages-2Mi": true,
		"requests.cpu": false, "limits.memory": false, "pods": false, "requests.nvidia.com/gpu": false,
		"count/jobs.batch": false,
		"requests.storage": false, "gold.storageclass.storage.k8s.io/requests.storage": false,
	} {
		NewWithT(t).Expect(quota.Counted(name)).To(Equal(counted), string(name))
	}
}
