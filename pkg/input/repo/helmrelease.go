package repo

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/repo/build"
)

func (c *chain) helmRelease(ctx context.Context, d *files.Document) ([]deployment, error) {
	spec, err := c.readFlux(d)
	if err != nil {
		return nil, err
	}
	chart, namespace := spec.Chart.Spec, cmp.Or(spec.TargetNamespace, spec.namespace)
	folder, origin, revision := c.locateArtifact(spec.from, chart.Chart)
	if folder == "" || !exists(filepath.Join(folder, build.ChartFile)) {
		return spec.deploy(revision, elsewhere(d, namespace, spec.inputs(), "the chart "+cmp.Or(chart.Chart, d.GetName()), origin)), nil
	}
	name := strings.TrimPrefix(spec.TargetNamespace+"-"+d.GetName(), "-")
	release := build.Release{Chart: folder, Name: cmp.Or(spec.ReleaseName, name), Namespace: namespace, SkipDefaults: len(chart.ValuesFiles) > 0}
	for _, file := range chart.ValuesFiles {
		release.Values = append(release.Values, build.Values{File: cmp.Or(c.locate("", file), filepath.Join(c.checkout.Root, file))})
	}
	var omitted []files.Omission
	var targeted []build.Values
	for _, ref := range spec.ValuesFrom {
		data, found, hidden := c.dataOf(ref, spec.namespace)
		switch text := data[cmp.Or(ref.ValuesKey, "values.yaml")]; {
		case !found && !ref.Optional, hidden:
			omitted = append(omitted, unapplied(spec, "spec.valuesFrom", "takes values from the "+ref.Kind+" "+ref.Name))
		case ref.TargetPath != "" && data != nil:
			targeted = append(targeted, build.Values{Set: ref.TargetPath + "=" + text})
		default:
			release.Values = append(release.Values, build.Values{Text: text})
		}
	}
	release.Values = append(append(release.Values, build.Values{Text: string(spec.Values)}), targeted...)
	if len(spec.PostRenderers) > 0 {
		omitted = append(omitted, unapplied(spec, "spec.postRenderers", "has post-renderers"))
	}
	return spec.deploy(revision, func() *source {
		s := c.chart(ctx, release)
		if s.Omitted = append(s.Omitted, omitted...); len(omitted) > 0 {
			excuseLackOfValues(s)
		}
		return s
	}), nil
}

// unapplied returns the omission for a part of a HelmRelease that its chart was rendered without.
func unapplied(d *fluxObject, field, what string) files.Omission {
	return files.Omission{
		At: d.PositionOf(field), Subject: files.Subject{Steers: true}, Text: d.inputs(),
		Message: "The HelmRelease " + d.GetName() + " " + what + ", and Prism rendered its chart without.",
		Remedy:  nameTheValues,
	}
}
