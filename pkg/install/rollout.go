package install

import (
	"context"
	"fmt"
	"slices"

	config "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/pager"
	"k8s.io/klog/v2"

	"github.com/karmada-prism/prism/pkg/input/rollout"
)

// managedBy marks the customizations that the hooks applied. They touch no other, not even a copy of the same file.
const managedBy = "app.kubernetes.io/managed-by"

func isManaged(c *rollout.Customization) bool { return c.Labels[managedBy] == fieldManager }

// applyRolloutStatus applies each shipped customization for whose kind the user has no interpreter, and deletes the
// hooks' others.
func (k *karmadaServer) applyRolloutStatus(ctx context.Context) error {
	kinds, err := rollout.Survey(ctx, k.dynamic)
	if err != nil {
		return err
	}
	var applied []string
	for _, kind := range kinds {
		if kind.Installed != nil && !isManaged(kind.Installed) {
			kind.Rival = "the customization " + kind.Installed.Name + ", which the chart did not install"
		}
		if kind.Rival != "" {
			klog.Warningf("The rollout status of %ss is left to %s", kind.Shipped.Spec.Target.Kind, kind.Rival)
			continue
		}
		metav1.SetMetaDataLabel(&kind.Shipped.ObjectMeta, managedBy, fieldManager)
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(kind.Shipped)
		if err != nil {
			return err
		}
		if err := k.apply(ctx, &unstructured.Unstructured{Object: content}); err != nil {
			return err
		}
		applied = append(applied, kind.Shipped.Name)
	}
	return k.deleteRolloutStatus(ctx, func(name string) bool { return !slices.Contains(applied, name) })
}

func (k *karmadaServer) removeRolloutStatus(ctx context.Context) error {
	return k.deleteRolloutStatus(ctx, func(string) bool { return true })
}

// yieldRolloutStatus deletes those of the hooks' customizations that hide a webhook which was added after them.
// Karmada itself refuses a second customization.
func (k *karmadaServer) yieldRolloutStatus(ctx context.Context) error {
	// Most control planes have none, and so are spared a list of all scripts in each round.
	webhooks, err := k.dynamic.Resource(rollout.Webhooks).List(ctx, metav1.ListOptions{Limit: 1})
	if err != nil || len(webhooks.Items) == 0 {
		return err
	}
	kinds, err := rollout.Survey(ctx, k.dynamic)
	if err != nil {
		return err
	}
	for _, kind := range kinds {
		if kind.Rival != "" && kind.Installed != nil && isManaged(kind.Installed) {
			klog.Warningf("The rollout status of %ss is now left to %s", kind.Shipped.Spec.Target.Kind, kind.Rival)
			if err := k.deleteCustomization(ctx, kind.Installed); err != nil {
				return err
			}
		}
	}
	return nil
}

// deleteRolloutStatus goes by the label, so it also finds what only another version of Prism ships.
func (k *karmadaServer) deleteRolloutStatus(ctx context.Context, unwanted func(name string) bool) error {
	stored, err := rollout.Stored(ctx, k.dynamic)
	if err != nil {
		return err
	}
	for _, object := range stored {
		if isManaged(object) && unwanted(object.Name) {
			if err := k.deleteCustomization(ctx, object); err != nil {
				return err
			}
		}
	}
	return nil
}

// deleteCustomization fails if the user has changed the object since it was read, and so may have made it theirs.
func (k *karmadaServer) deleteCustomization(ctx context.Context, object *rollout.Customization) error {
	// Once it is deleted, a second try would not know that conditions are left.
	if err := k.clearConditions(ctx, object.Spec.Target); err != nil {
		return fmt.Errorf("clearing the conditions of the customization %s: %w", object.Name, err)
	}
	unchanged := metav1.NewRVDeletionPrecondition(object.GetResourceVersion())
	err := k.dynamic.Resource(rollout.Customizations).Delete(ctx, object.Name, *unchanged)
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("deleting the customization %s: %w", object.Name, err)
	}
	klog.InfoS("Deleted", "customization", object.Name)
	// Karmada may have written some again meanwhile.
	if err := k.clearConditions(ctx, object.Spec.Target); err != nil {
		return fmt.Errorf("clearing the conditions that %s left; do so as in docs/status.md: %w", object.Name, err)
	}
	return nil
}

// clearConditions removes what a customization last wrote, which Karmada would keep for good and tools take for news.
// Karmada writes a Job's conditions itself.
func (k *karmadaServer) clearConditions(ctx context.Context, target config.CustomizationTarget) error {
	if target.APIVersion != appsv1.SchemeGroupVersion.String() {
		return nil
	}
	resource, _ := meta.UnsafeGuessKindToResource(appsv1.SchemeGroupVersion.WithKind(target.Kind))
	templates := k.dynamic.Resource(resource)
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return templates.List(ctx, options)
	})
	pages.PageSize, pages.PageBufferSize = 100, 0 // The pod has little memory.
	return pages.EachListItem(ctx, metav1.ListOptions{}, func(item runtime.Object) error {
		template := item.(*unstructured.Unstructured)
		conditions, _, _ := unstructured.NestedSlice(template.Object, "status", "conditions")
		if !slices.ContainsFunc(conditions, isVerdict) {
			return nil
		}
		_, err := templates.Namespace(template.GetNamespace()).Patch(ctx, template.GetName(), types.MergePatchType,
			[]byte(`{"status":{"conditions":null}}`), metav1.PatchOptions{}, "status")
		if apierrors.IsNotFound(err) {
			return nil
		}
		return err
	})
}

// isVerdict recognizes the condition that the customizations always write. They keep nobody else's beside it.
func isVerdict(condition any) bool {
	fields, _ := condition.(map[string]any)
	return fields["reason"] == "RunsEverywhere" || fields["reason"] == "AwaitingClusters"
}
