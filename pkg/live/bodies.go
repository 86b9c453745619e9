package live

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/pager"

	"github.com/karmada-prism/prism/pkg/state"
)

// maxSingleFetches is how many objects of one kind and namespace are fetched one by one, before a list costs less.
const maxSingleFetches = 20

// Fetch returns the templates whole, as the API server has them now. It leaves out those that are gone.
func (s *Source) Fetch(ctx context.Context, keys []state.Key) ([]*state.Template, error) {
	names := map[state.Range][]string{}
	for _, key := range keys {
		within := state.RangeOf(key.GroupKind(), key.Namespace)
		names[within] = append(names[within], key.Name)
	}
	var fetched []*state.Template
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
			if err != nil {
				return nil, err
			}
			fetched = append(fetched, found...)
		}
	}
	return fetched, nil
}

func (s *Source) fetchAmong(
	ctx context.Context, within state.Range, fieldSelector string, wanted sets.Set[string],
) (found []*state.Template, err error) {
	resource, _ := meta.UnsafeGuessKindToResource(within.GroupKind().WithVersion("v1")) // Right for the bulky kinds.
	f := s.newFeed(state.Kind{GroupKind: within.GroupKind(), Version: resource.Version, Resource: resource.Resource}, nil)
	f.namespace, f.fieldSelector = within.Namespace, fieldSelector
	f.needsBody = func(m *state.Meta) bool { return wanted.Has(m.Name) }
	err = pager.New(f.list).EachListItem(ctx, metav1.ListOptions{}, func(object runtime.Object) error {
		if t, ok := object.(*item).object.(*state.Template); ok && wanted.Has(t.Name) {
			found = append(found, t)
		}
		return nil
	})
	return found, err
}

// streamPage is decodePage for a kind whose page may be too large to hold. It takes the items out as they arrive.
func (c collection) streamPage(stream *json.Decoder) (runtime.Object, error) {
	var items []runtime.Object
	var text json.RawMessage
	rest := map[string]json.RawMessage{}
	_, err := stream.Token()
	for err == nil && stream.More() {
		var field json.Token
		field, err = stream.Token()
		name := fmt.Sprint(field)
		switch {
		case err != nil:
		case name == "items":
			rest[name] = json.RawMessage("[]")
			items, err = c.streamItems(stream)
		default:
			err = stream.Decode(&text)
			rest[name] = slices.Clone(text)
		}
	}
	if err == nil {
		_, err = stream.Token()
	}
	if err != nil {
		return nil, fmt.Errorf("reading the list: %w", err)
	}
	envelope, _ := json.Marshal(rest) // Its values were just decoded.
	page, err := c.decodePage(envelope)
	if err != nil {
		return nil, err
	}
	page.(*metainternalversion.List).Items = items
	return page, nil
}

func (c collection) streamItems(stream *json.Decoder) (items []runtime.Object, err error) {
	opening, err := stream.Token()
	if err != nil || opening == nil {
		return nil, err
	}
	if opening != json.Delim('[') {
		return nil, errors.New("its items are no array")
	}
	var text json.RawMessage
	for stream.More() {
		if err := stream.Decode(&text); err != nil {
			return nil, err
		}
		items = append(items, c.decode(c.withType(string(text))))
	}
	_, err = stream.Token()
	return items, err
}
