package session

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/input/kinds"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// Target is an object named on the command line. A namespaced one with no
// namespace stands for those of that name in any.
type Target struct {
	model.Key
	Served kinds.Kind
}

// NotFoundError is the error for a target that has no view.
type NotFoundError struct {
	Target Target
	// Suggestion is as words.Suggest returns it.
	Suggestion string
}

func (e *NotFoundError) Error() string {
	hint := e.Suggestion
	if hint == "" && !e.Target.IsPolicy() && !e.Target.IsCluster() {
		hint = ": it does not exist, or Karmada skips it and no policy selects it"
	}
	return e.Target.String() + " was not found" + hint
}

// ParseTargets reads TYPE/NAME..., TYPE NAME..., or the names of views.
func ParseTargets(answers *connect.Client, namespace string, args []string) ([]Target, error) {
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
	targets := make([]Target, len(args))
	for i, arg := range args {
		if targets[i], err = ParseTarget(catalog, namespace, prefix+arg); err != nil {
			return nil, err
		}
	}
	return targets, nil
}

// ParseTarget reads one TYPE/NAME.
func ParseTarget(catalog *kinds.Catalog, namespace, arg string) (Target, error) {
	typed, name, ok := strings.Cut(arg, "/")
	if !ok {
		typed, name, _ = strings.Cut(arg, ":")
	}
	if typed == "" || name == "" || strings.Contains(name, "/") {
		return Target{}, fmt.Errorf("%q names no object: use TYPE/NAME, such as deploy/nginx, and -n for its namespace", arg)
	}
	kind, err := catalog.Find(typed)
	if !kind.Namespaced {
		namespace = ""
	}
	return Target{model.Key{Group: kind.Group, Kind: kind.Kind, Namespace: namespace, Name: name}, kind}, err
}

// IsPolicy reports whether it is a propagation or override policy.
func (t Target) IsPolicy() bool { return connect.IsPolicy(t.GroupKind()) }

func (t Target) bindings(ctx context.Context, answers *connect.Client) ([]prism.EffectiveBinding, error) {
	return find(ctx, t, answers.Binding, answers.Bindings, func(view *prism.EffectiveBinding) model.Key {
		return model.KeyFor(view.Spec.Resource)
	})
}

func (t Target) matches(ctx context.Context, answers *connect.Client) ([]prism.PolicyMatch, error) {
	return find(ctx, t, answers.Match, answers.Matches, func(view *prism.PolicyMatch) model.Key { return model.PolicyKey(view.Spec.Policy) })
}

// find returns the target's views, or an error that points to a likely one.
func find[View any](
	ctx context.Context, t Target,
	get func(ctx context.Context, namespace, name string) (*View, error),
	list func(context.Context, connect.Filter) ([]View, error),
	subject func(*View) model.Key,
) ([]View, error) {
	if t.Served.Namespaced && t.Namespace == "" {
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
		return nil, &NotFoundError{t, "; did you mean -n " + subject(&elsewhere[0]).Namespace + "?"}
	}
	nearby, _ := list(ctx, connect.Filter{Namespace: t.Namespace})
	var names []string
	for i := range nearby {
		if key := subject(&nearby[i]); key.GroupKind() == t.GroupKind() {
			names = append(names, key.Name)
		}
	}
	return nil, &NotFoundError{t, words.Suggest(t.Name, slices.Values(names))}
}

// IsCluster reports whether it is a member cluster.
func (t Target) IsCluster() bool { return t.Key == model.ClusterKey(t.Name) }

// cluster returns the target's view, or an error that points to a likely one.
func (t Target) cluster(ctx context.Context, answers *connect.Client) (*prism.EffectiveCluster, error) {
	view, err := answers.Cluster(ctx, t.Name)
	if !apierrors.IsNotFound(err) {
		return view, err
	}
	all, _ := answers.Clusters(ctx) // The list only improves the message.
	var names []string
	for i := range all {
		names = append(names, all[i].Name)
	}
	return nil, &NotFoundError{t, words.Suggest(t.Name, slices.Values(names))}
}

// ViewsOf returns the *EffectiveBindings, *PolicyMatches and *EffectiveClusters that the arguments name.
func ViewsOf(ctx context.Context, answers *connect.Client, namespace string, args []string) ([]runtime.Object, error) {
	targets, err := ParseTargets(answers, namespace, args)
	if err != nil {
		return nil, err
	}
	var views []runtime.Object
	for _, t := range targets {
		found, err := t.Views(ctx, answers)
		if err != nil {
			return nil, err
		}
		views = append(views, found...)
	}
	return views, nil
}

// Views is ViewsOf for one target.
func (t Target) Views(ctx context.Context, answers *connect.Client) (views []runtime.Object, err error) {
	var bindings []prism.EffectiveBinding
	var matches []prism.PolicyMatch
	switch {
	case t.IsCluster():
		var view *prism.EffectiveCluster
		view, err = t.cluster(ctx, answers)
		views = append(views, view)
	case t.IsPolicy():
		matches, err = t.matches(ctx, answers)
	default:
		bindings, err = t.bindings(ctx, answers)
	}
	if err != nil {
		return nil, err
	}
	for i := range bindings {
		views = append(views, &bindings[i])
	}
	for i := range matches {
		views = append(views, &matches[i])
	}
	return views, nil
}

// AwaitsAssist reports whether only a wildcard selects an object, and Prism has yet to bind it.
func AwaitsAssist(view prism.EffectiveBinding) bool {
	return view.Status.Binding == nil && view.Status.Policy != nil && view.Status.Policy.By == prism.HeldByWildcard
}

// ObjectViews returns the views of the objects that the arguments name. Each must have one that is placed, and lack
// says what is wrong with it otherwise. onlyObjects says what a policy cannot do.
func ObjectViews(
	ctx context.Context, answers *connect.Client, namespace string, args []string,
	placed func(prism.EffectiveBinding) bool, lack, onlyObjects string,
) (views []prism.EffectiveBinding, err error) {
	targets, err := ParseTargets(answers, namespace, args)
	if err != nil {
		return nil, err
	}
	unknown := func(view prism.EffectiveBinding) bool { return view.Status.State == prism.StateUnknown }
	for _, t := range targets {
		if t.IsPolicy() {
			return nil, fmt.Errorf("%s is a policy, and only the objects that it selects %s", t.Key, onlyObjects)
		}
		found, err := t.bindings(ctx, answers)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(found, placed) {
			if slices.ContainsFunc(found, unknown) {
				lack = "goes to clusters that are unknown"
			}
			return nil, fmt.Errorf("%s %s; `kubectl prism explain` says why", t.Key, lack)
		}
		views = append(views, found...)
	}
	return views, nil
}
