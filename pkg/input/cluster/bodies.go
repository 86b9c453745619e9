package cluster

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// maxSingleFetches is how many objects of one kind and namespace are fetched one by one, before a list costs less.
const maxSingleFetches = 20

// Fetch returns the templates whole, as the API server has them now. It leaves out those that are gone.
// Beside an error it returns what it got of the other kinds and namespaces.
func (s *Source) Fetch(ctx context.Context, keys []model.Key) ([]*model.Template, error) {
	names := map[store.Range][]string{}
	for _, key := range keys {
		within := store.RangeOf(key.GroupKind(), key.Namespace)
		names[within] = append(names[within], key.Name)
	}
	var fetched []*model.Template
	var errs []error
	for within, wanted := range names {
		selectors := []string{""}
		if len(wanted) <= maxSingleFetches {
			selectors = nil
			for _, name := range wanted {
				selectors = append(selectors, fields.OneTermEqualSelector("metadata.name", name).String())
			}
		}
		for _, selector := range selectors {
			found, err := s.fetchAmong(ctx, within, selector, sets.New(wanted...))
			fetched = append(fetched, found...)
			if err != nil {
				errs = append(errs, err)
				break
			}
		}
	}
	return fetched, errors.Join(errs...)
}

func (s *Source) fetchAmong(
	ctx context.Context, within store.Range, fieldSelector string, wanted sets.Set[string],
) (found []*model.Template, err error) {
	kind, served := s.fetchable.Load(within.GroupKind())
	if !served {
		return nil, nil
	}
	f := s.newFeed(kind.(model.Kind), nil)
	f.namespace, f.fieldSelector = within.Namespace, fieldSelector
	f.needsBody = func(m *model.Meta) bool { return wanted.Has(m.Name) }
	list, err := f.list(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	err = meta.EachListItem(list, func(object runtime.Object) error {
		if t, ok := object.(*item).object.(*model.Template); ok && wanted.Has(t.Name) {
			found = append(found, t)
		}
		return nil
	})
	return found, err
}
