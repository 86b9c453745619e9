package rules

import (
	"encoding/json"
	"slices"

	networkingv1alpha1 "github.com/karmada-io/karmada/pkg/apis/networking/v1alpha1"
	"github.com/karmada-io/karmada/pkg/util/helper"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

// sharing is a MultiClusterService that sends the object, a Service, to its providers and consumers. Its spec is
// read, as in files and previews no controller turns that into a binding.
type sharing struct {
	by   *model.Template
	spec networkingv1alpha1.MultiClusterServiceSpec
}

// findSharing returns nil if there is none.
func (j *judge) findSharing() *sharing {
	key := j.Subject.Key
	if key.Group != "" || key.Kind != "Service" || j.Subject.Template == nil ||
		!j.Settings.MayHave(karmada.MultiClusterService) ||
		!j.Settings.Controllers.Runs(karmada.MultiClusterServiceController) {
		return nil
	}
	key.Group, key.Kind = karmada.ServiceKind.Group, karmada.ServiceKind.Kind
	var mcs networkingv1alpha1.MultiClusterService
	t := j.reader.Template(key)
	if t == nil || t.Terminating || json.Unmarshal(t.JSON, &mcs) != nil ||
		!helper.MultiClusterServiceCrossClusterEnabled(&mcs) {
		return nil
	}
	return &sharing{t, mcs.Spec}
}

// sendsTo takes an empty list for all clusters, as Karmada does.
func (s *sharing) sendsTo(cluster string) bool {
	has := func(listed []networkingv1alpha1.ClusterSelector) bool {
		return len(listed) == 0 || slices.Contains(listed, networkingv1alpha1.ClusterSelector{Name: cluster})
	}
	return s != nil && (has(s.spec.ProviderClusters) || has(s.spec.ConsumerClusters))
}
