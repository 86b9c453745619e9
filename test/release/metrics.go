package release

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// listMetrics lists each metric with its type and labels. One with labels shows only after its first use.
func (s *Server) listMetrics(ctx context.Context, l Lists) error {
	if err := s.cutOffAWatch(ctx); err != nil {
		return err
	}
	metrics, err := s.Prism.Metrics(ctx)
	for name, family := range metrics {
		if !strings.HasPrefix(name, "karmada_prism_") {
			continue
		}
		l.add("metrics", "%s %s", name, family.GetType())
		for _, label := range family.GetMetric()[0].GetLabel() {
			l.add("metrics", "%s by %s", name, label.GetName())
		}
	}
	return err
}

const crowdPolicy = `
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: crowd}
spec:
  dependentOverrides: [missing]
  resourceSelectors: [{apiVersion: v1, kind: ConfigMap}]
  placement: {clusterAffinity: {}}`

// cutOffAWatch changes many views at once, until a watch falls behind the server's short history.
func (s *Server) cutOffAWatch(ctx context.Context) error {
	crowd := "apiVersion: v1\nkind: Namespace\nmetadata: {name: crowd}"
	for i := range 30 {
		crowd += fmt.Sprintf("\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: c%d}", i)
	}
	karmada := s.Plane.Karmada
	if err := karmada.Apply(ctx, "crowd", crowd); err != nil {
		return err
	}
	return Await(ctx, func() error {
		watched := make(chan error)
		go func() {
			_, err := s.Prism.Get(ctx, apiPath+"/effectivebindings?watch=true&timeoutSeconds=1")
			watched <- err
		}()
		err := errors.Join(karmada.Apply(ctx, "crowd", crowdPolicy), karmada.Delete(ctx, "crowd", crowdPolicy), <-watched)
		if err != nil {
			return err
		}
		metrics, err := s.Prism.Metrics(ctx)
		if _, counted := metrics.Sum("karmada_prism_watchers_cut_off_total"); err == nil && !counted {
			return errors.New("karmada_prism_watchers_cut_off_total counts no watch")
		}
		return err
	})
}
