package cli

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/words"
)

func (t target) isCluster() bool { return t.Key == model.ClusterKey(t.Name) }

// cluster returns the target's view, or an error that points to a likely one.
func (t target) cluster(ctx context.Context, answers connect.Backend) (*prism.EffectiveCluster, error) {
	view, err := answers.Cluster(ctx, t.Name)
	if !apierrors.IsNotFound(err) {
		return view, err
	}
	all, err := answers.Clusters(ctx)
	if apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("this Prism server is too old to explain a cluster: %w", err)
	}
	var names []string
	for i := range all {
		names = append(names, all[i].Name)
	}
	return nil, fmt.Errorf("%s was not found%s", t.Key, words.Suggest(t.Name, slices.Values(names)))
}

// withOutages lists each cluster that is not ready once, at that cluster, in place of what each of its objects
// says. The cluster's own view also names what is at stake, for a caller who may read it. With everywhere,
// that covers the clusters that have none of the checked objects.
func withOutages(
	ctx context.Context, answers connect.Backend, findings []display.ReportedFinding, everywhere bool,
) ([]display.ReportedFinding, error) {
	var outages, others []display.ReportedFinding
	find := func(cluster string) int {
		return slices.IndexFunc(outages, func(f display.ReportedFinding) bool { return f.Resource.Name == cluster })
	}
	for _, f := range findings {
		switch {
		case f.Reason != finding.ClusterNotReady.Code || f.Details == nil:
			others = append(others, f)
		case find(f.Details.Object.Name) < 0:
			outages = append(outages, display.ReportedFinding{Finding: f.Finding, Resource: f.Details.Object})
		}
	}
	if len(outages) == 0 && !everywhere {
		return others, nil
	}
	clusters, err := answers.Clusters(ctx)
	if err != nil && !apierrors.IsForbidden(err) && !apierrors.IsNotFound(err) {
		return nil, err
	}
	for c := range clusters {
		view := &clusters[c]
		for _, f := range view.Status.Findings {
			if i := find(view.Name); i >= 0 {
				outages[i].Finding = f
			} else if everywhere {
				outages = append(outages, display.ReportedFinding{Finding: f, Resource: view.Spec.Cluster})
			}
		}
	}
	return append(outages, others...), nil
}
