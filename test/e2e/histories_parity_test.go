package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util"
	"github.com/karmada-io/karmada/pkg/util/gclient"
	"github.com/karmada-io/karmada/pkg/util/helper"
	"github.com/karmada-io/karmada/pkg/util/names"
	"github.com/karmada-io/karmada/pkg/util/overridemanager"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/client"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/test/parity/world"
)

// expectParity holds every view of a namespace against Karmada's own objects.
func expectParity(g Gomega, namespace string, seen map[string]int) {
	views, err := prismClient.EffectiveBindings(namespace).List(ctx, metav1.ListOptions{})
	g.Expect(err).NotTo(HaveOccurred())
	bindings, err := karmadaClient.WorkV1alpha2().ResourceBindings(namespace).List(ctx, metav1.ListOptions{})
	g.Expect(err).NotTo(HaveOccurred())
	var outcomes []string
	for _, view := range views.Items {
		r, status := view.Spec.Resource, view.Status
		encoded, err := json.Marshal(status)
		g.Expect(err).NotTo(HaveOccurred())
		about := fmt.Sprintf("%s/%s: %s", namespace, view.Name, encoded)
		template, err := objectIn(plane.Karmada, r.APIVersion, r.Kind, namespace, r.Name)()
		g.Expect(err).NotTo(HaveOccurred(), about)

		var holder prismv1alpha1.PolicyReference
		if h := status.Policy; h != nil {
			holder = prismv1alpha1.PolicyReference{Kind: h.Kind, Namespace: h.Namespace, Name: h.Name}
		}
		g.Expect(holder).To(Equal(world.Claimant(template)), about)
		g.Expect(status.State).NotTo(BeElementOf(prismv1alpha1.StateUnknown, prismv1alpha1.StateOrphaned), about)

		var binding *workv1alpha2.ResourceBinding
		if i := slices.IndexFunc(bindings.Items, func(b workv1alpha2.ResourceBinding) bool { return b.Spec.Resource.UID == template.GetUID() }); i >= 0 {
			binding = bindings.Items[i].DeepCopy()
			bindings.Items = slices.Delete(bindings.Items, i, i+1)
		}
		g.Expect(status.Binding != nil).To(Equal(binding != nil), about)
		policy := claimingSpec(g, holder)
		followed := policy != nil && util.ResourceMatchSelectors(template, policy.ResourceSelectors...)
		if followed && policy.ActivationPreference == "" && (binding == nil || world.Claimant(binding) != holder) && len(status.Actions) > 0 {
			// Karmada overlooks an object that a policy claimed while it was Lazy.
			outcomes = append(outcomes, "policy no longer Lazy")
			continue
		}
		for _, action := range status.Actions {
			staleClaim := action.Type == plan.ReleaseClaim && policy != nil && !followed
			leftOver := action.Type == plan.InheritSettings && policy == nil && binding.Spec.Placement != nil
			g.Expect(staleClaim || leftOver).To(BeTrue(), "an action is due for %s", about)
		}
		if binding != nil {
			outcomes = append(outcomes, expectSameWorks(g, &view, template, binding, followed, about)...)
		}
		outcomes = append(outcomes, string(status.State))
		for _, finding := range status.Findings {
			outcomes = append(outcomes, finding.Reason)
		}
	}
	g.Expect(bindings.Items).To(BeEmpty(), "every binding has a view")
	for _, outcome := range outcomes {
		seen[outcome]++
	}
}

func claimingSpec(g Gomega, ref prismv1alpha1.PolicyReference) *policyv1alpha1.PropagationSpec {
	switch {
	case ref.Name == "":
		return nil
	case ref.Namespace == "":
		policy, err := karmadaClient.PolicyV1alpha1().ClusterPropagationPolicies().Get(ctx, ref.Name, metav1.GetOptions{})
		g.Expect(err).NotTo(HaveOccurred())
		return &policy.Spec
	}
	policy, err := karmadaClient.PolicyV1alpha1().PropagationPolicies(ref.Namespace).Get(ctx, ref.Name, metav1.GetOptions{})
	g.Expect(err).NotTo(HaveOccurred())
	return &policy.Spec
}

// karmadaCannotRender asks Karmada's own override manager, which is all that can fail in these worlds.
func karmadaCannotRender(g Gomega, template *unstructured.Unstructured, cluster string) bool {
	overrides := overridemanager.New(overrideReader(), &record.FakeRecorder{})
	_, _, err := overrides.ApplyOverridePolicies(template.DeepCopy(), cluster)
	var request apierrors.APIStatus
	g.Expect(errors.As(err, &request)).To(BeFalse(), "cannot read the overrides: %v", err)
	return err != nil
}

var overrideReader = sync.OnceValue(func() client.Client { return gclient.NewForConfigOrDie(plane.Karmada.Config) })

func expectSameWorks(
	g Gomega, view *prismv1alpha1.EffectiveBinding, template *unstructured.Unstructured, binding *workv1alpha2.ResourceBinding,
	followed bool, about string,
) (outcomes []string) {
	label := workv1alpha2.ResourceBindingPermanentIDLabel
	list, err := karmadaClient.WorkV1alpha1().Works("").List(ctx, metav1.ListOptions{LabelSelector: label + "=" + binding.Labels[label]})
	g.Expect(err).NotTo(HaveOccurred())
	works := map[string]workv1alpha1.Work{}
	for _, work := range list.Items {
		works[work.Namespace] = work
	}
	manifests, err := prismClient.EffectiveBindings(view.Namespace).GetManifests(ctx, view.Name, prismv1alpha1.ManifestsOptions{})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(view.Status.RequiredBy).To(HaveLen(len(binding.Spec.RequiredBy)), about)
	if len(binding.Spec.RequiredBy) > 0 {
		outcomes = append(outcomes, "dependency")
	}
	targets := helper.ObtainBindingSpecExistingClusters(binding.Spec)
	g.Expect(manifests.Items).To(HaveLen(targets.Len()), "every cluster of the binding is shown in %s", about)
	for _, item := range manifests.Items {
		space := names.GenerateExecutionSpaceName(item.Cluster)
		work, exists := works[space]
		delete(works, space)
		if karmadaCannotRender(g, template, item.Cluster) {
			g.Expect(item.Work).To(Equal(prismv1alpha1.WorkRenderFailed), about)
			outcomes = append(outcomes, "unrendered")
			continue
		}
		g.Expect(exists).To(BeTrue(), "a Work for %s of %s", item.Cluster, about)
		if !followed && len(binding.Spec.RequiredBy) == 0 && item.Work == prismv1alpha1.WorkHeld {
			// Nothing carries edits to this Work. It is held only if there is one to carry.
			g.Expect(item.Manifest.Raw).NotTo(MatchJSON(work.Spec.Workload.Manifests[0].Raw), about)
			continue
		}
		g.Expect(item.Work).To(BeElementOf(prismv1alpha1.WorkApplied, prismv1alpha1.WorkApplyFailed, prismv1alpha1.WorkSuspended), about)
		if view.Spec.Resource.Kind != util.SecretKind { // Their values are masked.
			g.Expect(item.Manifest.Raw).To(MatchJSON(work.Spec.Workload.Manifests[0].Raw), about)
			outcomes = append(outcomes, "manifest")
		}
	}
	g.Expect(works).To(BeEmpty(), "every Work is shown in %s", about)
	return outcomes
}
