package model

import (
	"slices"
	"strings"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"github.com/karmada-io/karmada/pkg/util"
	"github.com/karmada-io/karmada/pkg/util/helper"
	"k8s.io/utils/lru"

	"github.com/karmada-prism/prism/pkg/karmada"
)

// decoded remembers recent values by their JSON, so that objects share those that they have in common.
type decoded[T any] struct {
	recent *lru.Cache
	decode func(text []byte) (T, error)
}

func newDecoded[T any](decode func(text []byte) (T, error)) decoded[T] {
	const remembered = 256
	return decoded[T]{lru.New(remembered), decode}
}

// get returns a value that the caller must not change. It is the zero value for no text.
func (d decoded[T]) get(text string) (value T, err error) {
	if text == "" {
		return value, nil
	}
	if known, found := d.recent.Get(text); found {
		return known.(T), nil
	}
	value, err = d.decode([]byte(text))
	if err == nil {
		d.recent.Add(strings.Clone(text), value)
	}
	return value, err
}

var finalizerLists = newDecoded(func(text []byte) (list []string, err error) {
	err = unmarshal("the list", text, &list)
	return slices.Clip(list), err
})

type placement struct {
	*policyv1alpha1.Placement
	// hasUnknown is set if the JSON has fields or values that the type lacks.
	hasUnknown bool
}

var placements = newDecoded(func(text []byte) (p placement, err error) {
	p.hasUnknown = len(karmada.UnknownFields[policyv1alpha1.Placement](string(text))) > 0
	err = unmarshal("spec.placement", text, &p.Placement)
	return p, err
})

var appliedPlacements = newDecoded(func(text []byte) (*policyv1alpha1.Placement, error) {
	return helper.GetAppliedPlacement(map[string]string{util.PolicyPlacementAnnotation: string(text)})
})
