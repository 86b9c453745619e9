package stock

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"

	jsonpatch "github.com/evanphx/json-patch/v5"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util"
	"github.com/karmada-io/karmada/pkg/webhook/clusterpropagationpolicy"
	"github.com/karmada-io/karmada/pkg/webhook/overridepolicy"
	"github.com/karmada-io/karmada/pkg/webhook/propagationpolicy"
	"github.com/karmada-io/karmada/pkg/webhook/work"
	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/karmada-prism/prism/pkg/karmada"
)

var (
	decoder  = admission.NewDecoder(scheme)
	webhooks = map[string]admission.Handler{
		karmada.KindPropagationPolicy:        propagationpolicy.NewMutatingHandler(decoder),
		karmada.KindClusterPropagationPolicy: clusterpropagationpolicy.NewMutatingHandler(decoder),
		karmada.KindOverridePolicy:           &overridepolicy.MutatingAdmission{Decoder: decoder},
		karmada.KindWork:                     &work.MutatingAdmission{Decoder: decoder},
	}
	idLabels = map[string]string{
		karmada.KindPropagationPolicy:        policyv1alpha1.PropagationPolicyPermanentIDLabel,
		karmada.KindClusterPropagationPolicy: policyv1alpha1.ClusterPropagationPolicyPermanentIDLabel,
		karmada.KindResourceBinding:          workv1alpha2.ResourceBindingPermanentIDLabel,
		karmada.KindClusterResourceBinding:   workv1alpha2.ClusterResourceBindingPermanentIDLabel,
		karmada.KindWork:                     workv1alpha2.WorkPermanentIDLabel,
	}
)

// admit runs Karmada's mutating webhooks, with IDs derived from the UID in place
// of random ones, so that a world plays the same each time.
func admit(o client.Object, create bool) (client.Object, error) {
	kind := keyOf(o).Kind
	assignID := func() {
		if label := idLabels[kind]; create && label != "" {
			hash := fnv.New32a()
			_, _ = hash.Write([]byte(o.GetUID()))
			util.MergeLabel(o, label, fmt.Sprintf("id-%x", hash.Sum32()))
		}
	}
	assignID()
	if spec, ok := specOf(o).(*workv1alpha2.ResourceBindingSpec); ok {
		spec.ConflictResolution = cmp.Or(spec.ConflictResolution, policyv1alpha1.ConflictAbort)
	}
	webhook := webhooks[kind]
	if webhook == nil {
		return o, nil
	}
	request := admissionv1.AdmissionRequest{Operation: admissionv1.Update, Namespace: o.GetNamespace(), Object: runtime.RawExtension{Raw: Encode(o)}}
	if create {
		request.Operation = admissionv1.Create
	}
	response := webhook.Handle(context.Background(), admission.Request{AdmissionRequest: request})
	if !response.Allowed {
		return nil, errors.New(response.Result.Message)
	}
	if len(response.Patches) == 0 {
		return o, nil
	}
	patch, err := jsonpatch.DecodePatch(Encode(response.Patches))
	if err != nil {
		return nil, err
	}
	data, err := patch.Apply(request.Object.Raw)
	if err != nil {
		return nil, err
	}
	if o, err = decode(data); err != nil {
		return nil, err
	}
	assignID()
	return o, nil
}
