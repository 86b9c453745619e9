package history

import (
	"context"
	"errors"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/session"
	"github.com/karmada-prism/prism/pkg/history/archive"
	"github.com/karmada-prism/prism/pkg/input/kinds"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// setTarget reads TYPE/NAME or TYPE NAME. The type may be one that only the history still knows.
func (q *question) setTarget(ctx context.Context, args []string) error {
	if len(args) == 0 {
		return nil
	}
	targets, err := session.ParseTargets(q.answers, q.namespace, args)
	if errors.Is(err, kinds.ErrUnknown) {
		former := *q.answers
		former.Kinds = func() (*kinds.Catalog, error) { return q.recordedKinds(ctx), nil }
		if found, formerErr := session.ParseTargets(&former, q.namespace, args); formerErr == nil {
			targets, err = found, nil
		}
	}
	switch {
	case err != nil:
		return err
	case len(targets) > 1:
		return errors.New("name one object, policy or cluster, or none for all")
	}
	q.target = &targets[0]
	return nil
}

func (q *question) recordedKinds(ctx context.Context) *kinds.Catalog {
	var recorded []kinds.Kind
	for object := range q.recorded(ctx, scopeOf(q.namespace), clusterScoped) {
		kind := schema.FromAPIVersionAndKind(object.APIVersion, object.Kind)
		plural, _ := meta.UnsafeGuessKindToResource(kind)
		recorded = append(recorded, kinds.Kind{
			Group: kind.Group, Kind: kind.Kind, Versions: []string{kind.Version}, Resource: plural.Resource, Namespaced: object.Namespace != "",
		})
	}
	return kinds.New(recorded)
}

// recorded returns the causes and the templates in the history of those scopes that can be read.
func (q *question) recorded(ctx context.Context, scopes ...archive.Scope) map[prism.ObjectReference]bool {
	objects := map[prism.ObjectReference]bool{}
	for _, scope := range scopes {
		list, err := q.answers.Changes(ctx, scope)
		if err != nil {
			continue
		}
		for i := range list.Items {
			for _, cause := range list.Items[i].Status.Causes {
				objects[cause.Object] = true
			}
			for _, effect := range list.Items[i].Status.Effects {
				objects[effect.Object] = true
			}
		}
	}
	return objects
}

// doubts says which names in the question may be misspelt, as nothing has them now.
func (q *question) doubts(ctx context.Context) (doubts []string) {
	var targets []session.Target
	if q.target != nil {
		targets = append(targets, *q.target)
	}
	if q.cluster != "" {
		targets = append(targets, session.Target{Key: model.ClusterKey(q.cluster)})
	}
	for _, target := range targets {
		var missing *session.NotFoundError
		if _, err := target.Views(ctx, q.answers); !errors.As(err, &missing) {
			continue
		}
		// One namespace's history is small enough to search for a deleted object.
		names := map[string]bool{}
		if target.Namespace != "" {
			for object := range q.recorded(ctx, scopeOf(target.Namespace)) {
				if key := model.KeyFor(object); key.GroupKind() == target.GroupKind() {
					names[key.Name] = true
				}
			}
		}
		if names[target.Name] {
			continue
		}
		if missing.Suggestion == "" {
			missing.Suggestion = words.Suggest(target.Name, maps.Keys(names))
		}
		doubts = append(doubts, missing.Error())
	}
	return slices.Compact(doubts)
}
