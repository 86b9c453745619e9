package apiserver

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"github.com/karmada-io/karmada/pkg/util"
	"github.com/karmada-io/karmada/pkg/webhook/clusteroverridepolicy"
	"github.com/karmada-io/karmada/pkg/webhook/clusterpropagationpolicy"
	"github.com/karmada-io/karmada/pkg/webhook/overridepolicy"
	"github.com/karmada-io/karmada/pkg/webhook/propagationpolicy"
	"github.com/karmada-io/karmada/pkg/webhook/resourcedeletionprotection"
	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metavalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	webhookerrors "k8s.io/apiserver/pkg/admission/plugin/webhook/errors"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

// policyKind is what stands between a policy and etcd.
type policyKind struct {
	crd              func(karmada.Version) *crd
	mutate, validate admission.Handler
	idLabel          string
}

var (
	propagationCRD = crdByVersion(karmada.Version.PropagationSchema)
	overrideCRD    = crdByVersion(karmada.Version.OverrideSchema)

	policyKinds = map[string]policyKind{
		karmada.KindPropagationPolicy: {
			crd: propagationCRD, idLabel: policyv1alpha1.PropagationPolicyPermanentIDLabel,
			mutate:   propagationpolicy.NewMutatingHandler(decoder),
			validate: &propagationpolicy.ValidatingAdmission{Decoder: decoder},
		},
		karmada.KindClusterPropagationPolicy: {
			crd: propagationCRD, idLabel: policyv1alpha1.ClusterPropagationPolicyPermanentIDLabel,
			mutate:   clusterpropagationpolicy.NewMutatingHandler(decoder),
			validate: &clusterpropagationpolicy.ValidatingAdmission{Decoder: decoder},
		},
		karmada.KindOverridePolicy: {
			crd:      overrideCRD,
			mutate:   &overridepolicy.MutatingAdmission{Decoder: decoder},
			validate: &overridepolicy.ValidatingAdmission{Decoder: decoder},
		},
		karmada.KindClusterOverridePolicy: {
			crd:      overrideCRD,
			validate: &clusteroverridepolicy.ValidatingAdmission{Decoder: decoder},
		},
	}
)

// admitPolicy takes the API server's steps in its order, so that of several
// faults the same one is reported.
func admitPolicy(version karmada.Version, object, stored *unstructured.Unstructured) error {
	if err := checkVersion(object, policyv1alpha1.GroupVersion.Version); err != nil {
		return err
	}
	kind := policyKinds[object.GetKind()]
	namespaced, _ := Namespaced(model.KeyOfObject(object))
	if !namespaced {
		object.SetNamespace("")
	}
	if err := kind.crd(version).decode(object); err != nil {
		return err
	}
	hook := strings.ToLower(object.GetKind()) + ".karmada.io"
	if kind.mutate != nil {
		id := object.GetLabels()[kind.idLabel]
		if id == "" || object.GetUID() == "" {
			id = model.SimulatedID(model.KeyOfObject(object))
		}
		if err := review(hook, kind.mutate, object, stored); err != nil {
			return err
		}
		defaultOldGracePeriod(version, object)
		if stored == nil && kind.idLabel != "" {
			util.MergeLabel(object, kind.idLabel, id)
		}
		if err := kind.crd(version).decode(object); err != nil {
			return err
		}
	}
	errs := validateMetadata(object, metavalidation.NameIsDNSSubdomain, namespaced)
	if err := invalid(object, append(errs, kind.crd(version).validate(object)...)); err != nil {
		return err
	}
	translated, err := translate(version, object)
	if err != nil {
		return undecodable(object, err)
	}
	return review(hook, kind.validate, translated, stored)
}

func checkVersion(object *unstructured.Unstructured, served string) error {
	if object.GroupVersionKind().Version == served {
		return nil
	}
	return apierrors.NewBadRequest(fmt.Sprintf("no matches for kind %q in version %q", object.GetKind(), object.GetAPIVersion()))
}

func checkDeletionProtection(stored *unstructured.Unstructured) error {
	handler := &resourcedeletionprotection.ValidatingAdmission{Decoder: decoder}
	return review("resourcedeletionprotection.karmada.io", handler, nil, stored)
}

// review calls one of Karmada's webhook handlers, and applies its patch to
// object. Either object may be nil, for a create or a delete.
func review(hook string, handler admission.Handler, object, stored *unstructured.Unstructured) (err error) {
	var request admission.Request
	request.Operation = admissionv1.Update
	if stored == nil {
		request.Operation = admissionv1.Create
	} else if request.OldObject.Raw, err = json.Marshal(stored.Object); err != nil {
		return apierrors.NewInternalError(err)
	}
	if object == nil {
		request.Operation = admissionv1.Delete
	} else {
		request.Namespace = object.GetNamespace()
		if request.Object.Raw, err = json.Marshal(object.Object); err != nil {
			return apierrors.NewInternalError(err)
		}
	}
	response := handler.Handle(context.Background(), request)
	if !response.Allowed {
		return webhookerrors.ToStatusErr(hook, response.Result)
	}
	if len(response.Patches) == 0 {
		return nil
	}
	if err := applyPatch(object, request.Object.Raw, response); err != nil {
		return apierrors.NewInternalError(err)
	}
	return nil
}

func applyPatch(object *unstructured.Unstructured, data []byte, response admission.Response) error {
	operations, err := json.Marshal(response.Patches)
	if err != nil {
		return err
	}
	patch, err := jsonpatch.DecodePatch(operations)
	if err != nil {
		return err
	}
	if data, err = patch.Apply(data); err != nil {
		return err
	}
	object.Object = nil
	return utiljson.Unmarshal(data, &object.Object)
}
