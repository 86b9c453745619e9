package drift

import (
	"cmp"
	"context"
	"fmt"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	"github.com/karmada-io/karmada/pkg/resourceinterpreter/customized/declarative"
	"github.com/karmada-io/karmada/pkg/util/interpreter"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
)

// retention is what users have told Karmada to leave to members.
type retention struct {
	scripts  *declarative.ConfigurableInterpreter
	webhooks []*configv1alpha1.ResourceInterpreterWebhookConfiguration
	// err says why some of it could not be read.
	err error
}

func readRetention(ctx context.Context, objects *connect.Objects) *retention {
	scripts, scriptsErr := listConfig[configv1alpha1.ResourceInterpreterCustomization](
		ctx, objects, configv1alpha1.ResourcePluralResourceInterpreterCustomization)
	webhooks, webhooksErr := listConfig[configv1alpha1.ResourceInterpreterWebhookConfiguration](
		ctx, objects, configv1alpha1.ResourcePluralResourceInterpreterWebhookConfiguration)
	r := &retention{declarative.NewConfigurableInterpreter(nil), webhooks, cmp.Or(scriptsErr, webhooksErr)}
	r.scripts.LoadConfig(scripts)
	return r
}

func listConfig[T any](ctx context.Context, objects *connect.Objects, plural string) ([]*T, error) {
	list, err := objects.Content.Resource(schema.GroupVersion(configv1alpha1.GroupVersion).WithResource(plural)).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	all := make([]*T, len(list.Items))
	for i := range all {
		all[i] = new(T)
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(list.Items[i].Object, all[i]); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// doubt says why a difference in an object of a kind may be no drift. It is nil if there is no such doubt.
func (r *retention) doubt(kind schema.GroupVersionKind) *cause {
	switch {
	case r.scripts.HookEnabled(kind, configv1alpha1.InterpreterOperationRetain):
		return nil
	case apierrors.IsForbidden(r.err):
		return &cause{
			prism.GapNotVisible, "You may not list the interpreters, which may have Karmada retain the fields in which these differ.",
			"Ask for list on resourceinterpretercustomizations and resourceinterpreterwebhookconfigurations.", true,
		}
	case r.err != nil:
		message := fmt.Sprintf("The interpreters, which may have Karmada retain the fields in which these differ, cannot be listed (%v).", r.err)
		return &cause{prism.GapNotRead, message, "Ask again.", false}
	}
	for _, configuration := range r.webhooks {
		for _, webhook := range configuration.Webhooks {
			for _, rule := range webhook.Rules {
				if m := (interpreter.Matcher{ObjGVK: kind, Operation: configv1alpha1.InterpreterOperationRetain, Rule: rule}); m.Matches() {
					return &retainedByWebhook
				}
			}
		}
	}
	return nil
}
