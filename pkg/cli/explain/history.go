package explain

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/cli/session"
	"github.com/karmada-prism/prism/pkg/history/archive"
	"github.com/karmada-prism/prism/pkg/history/describe"
	"github.com/karmada-prism/prism/pkg/history/topic"
	"github.com/karmada-prism/prism/pkg/model"
)

// historyPatience bounds the wait for the history, without which the answer is still whole.
const historyPatience = 3 * time.Second

// lastChange is an object's newest effect, and the entry that has it.
type lastChange struct {
	entry  *prism.PropagationChangeStatus
	effect *prism.Effect
}

// lastChanges returns those of the objects among the views, as far as the history can be read.
func lastChanges(ctx context.Context, answers *connect.Client, views []runtime.Object) map[model.Key]lastChange {
	if offline := answers.Config == nil; offline {
		return nil
	}
	ctx, stop := context.WithTimeout(ctx, historyPatience)
	defer stop()
	changes := map[model.Key]lastChange{}
	for _, view := range views {
		if object, _ := view.(*prism.EffectiveBinding); object != nil {
			key := model.KeyFor(object.Spec.Resource)
			changes[key] = lastChangeOf(ctx, answers, key)
		}
	}
	return changes
}

func lastChangeOf(ctx context.Context, answers *connect.Client, key model.Key) (last lastChange) {
	// An object that changes often has many entries, and the last is among the recent ones.
	for _, since := range []time.Time{time.Now().Add(-time.Hour), {}} {
		list, err := answers.Changes(ctx, archive.Scope{Namespace: key.Namespace}, topic.Object(key.ViewName()), topic.Since(since))
		if err != nil {
			break
		}
		for i := range list.Items {
			entry := &list.Items[i].Status
			for j := range entry.Effects {
				effect := &entry.Effects[j]
				if model.KeyFor(effect.Object) == key && (last.effect == nil || !effect.LastTime.Before(&last.effect.LastTime)) {
					last = lastChange{entry, effect}
				}
			}
		}
		if last.effect != nil || list.Since == nil {
			break
		}
	}
	return last
}

func (last lastChange) print(p *display.Printer) {
	if last.effect != nil {
		when := last.effect.LastTime.UTC().Format(time.RFC3339)
		p.Wrapped("", "  ", display.Bold("Last change"), display.Dim("  "+when+"  "), display.Plain(describe.Why(last.entry)))
		p.Wrapped("  ", "  ", display.Plain(describe.Outcome(*last.effect)))
	}
}

// pointToHistory adds to the error for an object that was not found, if the history has an entry about that very one.
func pointToHistory(ctx context.Context, answers *connect.Client, err error) error {
	var missing *session.NotFoundError
	if offline := answers.Config == nil; offline || !errors.As(err, &missing) {
		return err
	}
	ctx, stop := context.WithTimeout(ctx, historyPatience)
	defer stop()
	target := missing.Target
	scopes, where := []archive.Scope{{Namespace: target.Namespace}}, " -n "+target.Namespace
	switch {
	case !target.Served.Namespaced:
		scopes, where = append(scopes, archive.Scope{AllNamespaces: true}), ""
	case target.Namespace == "":
		scopes, where = []archive.Scope{{AllNamespaces: true}}, " -A"
	}
	isTarget := func(object prism.ObjectReference) bool {
		key := model.KeyFor(object)
		return key.GroupKind() == target.GroupKind() && key.Name == target.Name && model.Overlap(key.Namespace, target.Namespace)
	}
	namesTarget := func(entry prism.PropagationChange) bool {
		return slices.ContainsFunc(entry.Status.Causes, func(c prism.Cause) bool { return isTarget(c.Object) }) ||
			slices.ContainsFunc(entry.Status.Effects, func(e prism.Effect) bool { return isTarget(e.Object) })
	}
	for _, scope := range scopes {
		if list, listErr := answers.Changes(ctx, scope, topic.Object(target.ViewName())); listErr == nil && slices.ContainsFunc(list.Items, namesTarget) {
			name := strings.Replace(target.ViewName(), ":", "/", 1)
			return fmt.Errorf("%w\nit was there before: see `kubectl prism history %s%s`", err, name, where)
		}
	}
	return err
}
