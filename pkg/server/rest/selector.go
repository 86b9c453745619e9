package rest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apiserver/pkg/endpoints/request"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/history/topic"
	"github.com/karmada-prism/prism/pkg/server/watchcache"
)

const (
	nameField      = "metadata.name"
	namespaceField = "metadata.namespace"
)

// registerFields makes the server refuse field selectors that the kind lacks.
func (k kind[T]) registerFields(scheme *runtime.Scheme) error {
	supported := append([]string{nameField, namespaceField}, slices.Sorted(maps.Keys(k.fields))...)
	return scheme.AddFieldLabelConversionFunc(prism.SchemeGroupVersion.WithKind(k.name), func(field, value string) (string, string, error) {
		if !slices.Contains(supported, field) {
			return "", "", fmt.Errorf("%s cannot be selected by field %q: use %s", k.plural, field, strings.Join(supported, ", "))
		}
		return field, value, checkValue(field, value)
	})
}

// checkValue refuses a selector of the history that could only select nothing, which would pass for a quiet time.
func checkValue(field, value string) error {
	switch field {
	case topic.SinceField:
		if _, err := time.Parse(time.RFC3339, value); err != nil {
			return fmt.Errorf("%s=%s: give an RFC 3339 time, such as 2026-01-31T09:00:00Z", field, value)
		}
	case topic.ObjectField:
		if kind, _, found := strings.Cut(value, ":"); !found || kind != strings.ToLower(kind) {
			return fmt.Errorf("%s=%s: give the name of a view, such as deployment.apps:nginx or propagationpolicy:web", field, value)
		}
	}
	return nil
}

// filter applies the request's namespace and selectors.
func (k kind[T]) filter(ctx context.Context, options *internalversion.ListOptions) watchcache.Filter[T] {
	filter := watchcache.Filter[T]{Namespace: request.NamespaceValue(ctx)}
	var required fields.Requirements
	if options.FieldSelector != nil {
		required = options.FieldSelector.Requirements()
	}
	selector := options.LabelSelector
	if selector == nil {
		selector = labels.Everything()
	}
	if len(required) == 0 && selector.Empty() {
		return filter
	}
	filter.Match = func(item *watchcache.Item[T]) bool {
		for _, r := range required {
			if k.has(item, r.Field, r.Value) == (r.Operator == selection.NotEquals) {
				return false
			}
		}
		return selector.Matches(labels.Set(k.meta(item.Value).Labels))
	}
	return filter
}

func (k kind[T]) has(item *watchcache.Item[T], field, value string) bool {
	switch field {
	case nameField:
		return item.Name == value
	case namespaceField:
		return item.Namespace == value
	}
	has, known := k.fields[field]
	return known && has(item.Value, value)
}

// selectedName returns the one name that a list or watch asks for, if any.
func selectedName(options *internalversion.ListOptions) string {
	if options.FieldSelector == nil {
		return ""
	}
	name, _ := options.FieldSelector.RequiresExactMatch(nameField)
	return name
}
