package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/input/kinds"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// target is an object named on the command line. A namespaced one with no
// namespace stands for those of that name in any.
type target struct {
	model.Key
	kind kinds.Kind
}

// parseTargets reads TYPE/NAME..., TYPE NAME..., or the names of views.
func parseTargets(answers connect.Backend, namespace string, args []string) ([]target, error) {
	if len(args) == 0 {
		return nil, nil
	}
	catalog, err := answers.Kinds()
	if err != nil {
		return nil, err
	}
	prefix := ""
	if len(args) > 1 && !strings.ContainsAny(args[0], "/:") {
		prefix, args = args[0]+"/", args[1:]
	}
	targets := make([]target, len(args))
	for i, arg := range args {
		if targets[i], err = parseTarget(catalog, namespace, prefix+arg); err != nil {
			return nil, err
		}
	}
	return targets, nil
}

func parseTarget(catalog *kinds.Catalog, namespace, arg string) (target, error) {
	typed, name, ok := strings.Cut(arg, "/")
	if !ok {
		typed, name, _ = strings.Cut(arg, ":")
	}
	if typed == "" || name == "" || strings.Contains(name, "/") {
		return target{}, fmt.Errorf("%q names no object: use TYPE/NAME, such as deploy/nginx, and -n for its namespace", arg)
	}
	kind, err := catalog.Find(typed)
	if !kind.Namespaced {
		namespace = ""
	}
	return target{model.Key{Group: kind.Group, Kind: kind.Kind, Namespace: namespace, Name: name}, kind}, err
}

func (t target) isPolicy() bool {
	return t.Group == policyv1alpha1.GroupName && (strings.HasSuffix(t.Kind, karmada.KindPropagationPolicy) || karmada.IsOverride(t.Kind))
}

func (t target) bindings(ctx context.Context, answers connect.Backend) ([]prism.EffectiveBinding, error) {
	return find(ctx, t, answers.Binding, answers.Bindings, func(view *prism.EffectiveBinding) model.Key { return keyOf(view.Spec.Resource) })
}

func (t target) matches(ctx context.Context, answers connect.Backend) ([]prism.PolicyMatch, error) {
	return find(ctx, t, answers.Match, answers.Matches, func(view *prism.PolicyMatch) model.Key { return model.PolicyKey(view.Spec.Policy) })
}

func keyOf(r prism.ObjectReference) model.Key {
	return model.KeyOf(r.APIVersion, r.Kind, r.Namespace, r.Name)
}

// find returns the target's views, or an error that points to a likely one.
func find[View any](
	ctx context.Context, t target,
	get func(ctx context.Context, namespace, name string) (*View, error),
	list func(context.Context, connect.Filter) ([]View, error),
	subject func(*View) model.Key,
) ([]View, error) {
	if t.kind.Namespaced && t.Namespace == "" {
		if views, err := list(ctx, connect.Filter{Name: t.ViewName()}); err != nil || len(views) > 0 {
			return views, err
		}
	} else if view, err := get(ctx, t.Namespace, t.ViewName()); err == nil {
		return []View{*view}, nil
	} else if !apierrors.IsNotFound(err) {
		return nil, err
	}
	// The lists only improve the message, and the caller may not be allowed them.
	if elsewhere, _ := list(ctx, connect.Filter{Name: t.ViewName()}); len(elsewhere) > 0 {
		return nil, fmt.Errorf("%s was not found; did you mean -n %s?", t.Key, subject(&elsewhere[0]).Namespace)
	}
	nearby, _ := list(ctx, connect.Filter{Namespace: t.Namespace})
	var names []string
	for i := range nearby {
		if key := subject(&nearby[i]); key.GroupKind() == t.GroupKind() {
			names = append(names, key.Name)
		}
	}
	hint := words.Suggest(t.Name, slices.Values(names))
	if hint == "" && !t.isPolicy() {
		hint = ": it does not exist, or Karmada skips it and no policy selects it"
	}
	return nil, fmt.Errorf("%s was not found%s", t.Key, hint)
}

// unplaced is the error for a target whose views list no cluster, which may only mean that its clusters are unknown.
func (t target) unplaced(views []prism.EffectiveBinding, verdict string) error {
	if slices.ContainsFunc(views, func(view prism.EffectiveBinding) bool { return view.Status.State == prism.StateUnknown }) {
		verdict = "goes to clusters that are unknown"
	}
	return fmt.Errorf("%s %s; `kubectl prism explain` says why", t.Key, verdict)
}
