package diff

import (
	"cmp"
	"context"
	"errors"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/dynamic"
	authorizationv1client "k8s.io/client-go/kubernetes/typed/authorization/v1"

	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/whatif/apiserver"
)

// tool is a way to apply objects. The zero value is `kubectl apply`.
type tool struct {
	ServerSide, ForceConflicts bool
	FieldManager               string
	// Release is set for Helm and the GitOps tools, which remove the fields that they set before.
	Release bool
	// Previous holds the objects as the release last had them. Without it, the API server's record of
	// who set each field says so.
	Previous map[model.Key]*unstructured.Unstructured
}

// applied is what is known of one object once it is applied.
type applied struct {
	// Stored is nil if that is left to Prism's own `kubectl apply`.
	Stored *unstructured.Unstructured
	// Unasked says why the API server has not answered, if it has not.
	Unasked string
	// Refusal is the API server's.
	Refusal error
}

// asker makes dry runs with the user's own rights.
type asker struct {
	tool
	Objects *connect.Objects
	Reviews authorizationv1client.SelfSubjectAccessReviewInterface
}

// Apply asks about each object by itself, so one that needs another of them cannot be answered.
func (a *asker) Apply(ctx context.Context, objects []*unstructured.Unstructured) []applied {
	namespaces, defines := sets.New[string](), false
	for _, object := range objects {
		if model.KeyOfObject(object).IsNamespace() {
			namespaces.Insert(object.GetName())
		}
		defines = defines || object.GetKind() == "CustomResourceDefinition"
	}
	results := make([]applied, len(objects))
	connect.Each(objects, func(i int, object *unstructured.Unstructured) {
		results[i] = a.apply(ctx, object.DeepCopy())
		if apierrors.IsNotFound(results[i].Refusal) && (namespaces.Has(object.GetNamespace()) || defines && !lacksNamespace(results[i].Refusal)) {
			results[i] = applied{Unasked: "they need a namespace or CRD that only the change has"}
		}
	})
	return results
}

func lacksNamespace(err error) bool {
	var status apierrors.APIStatus
	return errors.As(err, &status) && status.Status().Details != nil && status.Status().Details.Kind == "namespaces"
}

func (a *asker) apply(ctx context.Context, object *unstructured.Unstructured) applied {
	key := model.KeyOfObject(object)
	resource, err := a.Objects.Resource(key.GroupKind())
	if err != nil || apiserver.Changeable(key) != nil {
		return applied{} // The preview says what is wrong with it.
	}
	preferred := resource.Version == object.GroupVersionKind().Version
	resource.Version = object.GroupVersionKind().Version
	client := a.Objects.Content.Resource(resource).Namespace(key.Namespace)
	live, err := client.Get(ctx, key.Name, metav1.GetOptions{})
	if apierrors.IsForbidden(err) {
		return applied{Unasked: "you may not get them"}
	}
	if err != nil && !apierrors.IsNotFound(err) {
		return applied{Refusal: err}
	}
	verb, predicted, stored, err := a.send(ctx, client, object, live)
	switch {
	case apierrors.IsForbidden(err) && !a.may(ctx, verb, resource, key):
		return applied{Stored: forPreview(predicted), Unasked: "you may not change them"}
	case err != nil && strings.Contains(err.Error(), "does not support dry run"):
		return applied{Stored: forPreview(predicted), Unasked: "an admission webhook allows no dry run"}
	case err != nil:
		return applied{Refusal: redact.Refusal(key, err)}
	case !preferred:
		return applied{} // The preview converts it.
	}
	return applied{Stored: forPreview(stored)}
}

// send makes the tool's request as a dry run. predicted is its result as far as the client can tell, or nil.
func (a *asker) send(
	ctx context.Context, client dynamic.ResourceInterface, object, live *unstructured.Unstructured,
) (verb string, predicted, stored *unstructured.Unstructured, err error) {
	options := metav1.PatchOptions{DryRun: []string{metav1.DryRunAll}, FieldValidation: metav1.FieldValidationStrict}
	wanted, err := a.wanted(object, live)
	switch {
	case err != nil:
		return "", nil, nil, err
	case a.ServerSide:
		options.FieldManager, options.Force = cmp.Or(a.FieldManager, "kubectl"), &a.ForceConflicts
		stored, err = client.Patch(ctx, object.GetName(), types.ApplyPatchType, wanted, options)
		return "patch", nil, stored, err
	case live == nil:
		if err := object.UnmarshalJSON(wanted); err != nil {
			return "", nil, nil, err
		}
		object.SetResourceVersion("")
		stored, err = client.Create(ctx, object, metav1.CreateOptions{DryRun: options.DryRun, FieldValidation: options.FieldValidation})
		return "create", nil, stored, err
	}
	former, errFormer := a.former(live)
	current, errCurrent := live.MarshalJSON()
	if err := errors.Join(errFormer, errCurrent); err != nil {
		return "", nil, nil, err
	}
	patch, merged, err := apiserver.ThreeWay(object.GroupVersionKind(), former, wanted, current)
	if err != nil {
		return "", nil, nil, err
	}
	if a.Release {
		predicted, err = apiserver.Parse(merged)
		if err != nil {
			return "", nil, nil, err
		}
	}
	stored, err = client.Patch(ctx, object.GetName(), patch.Type, patch.Data, options)
	return "patch", predicted, stored, err
}

// may tells a lack of rights from an admission webhook's refusal, which has the same code.
func (a *asker) may(ctx context.Context, verb string, resource schema.GroupVersionResource, key model.Key) bool {
	attributes := &authorizationv1.ResourceAttributes{Verb: verb, Group: key.Group, Resource: resource.Resource, Namespace: key.Namespace}
	if verb != "create" {
		attributes.Name = key.Name
	}
	review, err := a.Reviews.Create(ctx, &authorizationv1.SelfSubjectAccessReview{
		Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: attributes},
	}, metav1.CreateOptions{})
	return err == nil && review.Status.Allowed
}

// forPreview drops what a preview has no use for. The object may be nil.
func forPreview(object *unstructured.Unstructured) *unstructured.Unstructured {
	if object != nil {
		object.SetManagedFields(nil)
		object.SetResourceVersion("")
		delete(object.Object, "status")
	}
	return object
}
