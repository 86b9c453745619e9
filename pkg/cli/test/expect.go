package test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/jsonpath"
	"k8s.io/utils/ptr"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/cli/session"
	"github.com/karmada-prism/prism/pkg/model"
)

// expect notes each way in which an object is not as expected. The error is about the expectation itself.
func (r *testRun) expect(ctx context.Context, e Expectation) error {
	views, err := session.ViewsOf(ctx, r.answers, cmp.Or(e.Namespace, r.test.Namespace), []string{e.Object})
	if err != nil {
		return err
	}
	if len(views) > 1 {
		return fmt.Errorf("it is in %d namespaces; name one", len(views))
	}
	switch view := views[0].(type) {
	case *prism.EffectiveBinding:
		if r.noteGaps(e, view) {
			return r.expectHolder(e, view)
		}
		r.expectFindings(e, view.Status.Findings)
		return errors.Join(r.expectHolder(e, view), r.expectPlacement(ctx, e, &view.Status), r.expectFields(ctx, e, view),
			r.expectHealth(ctx, e, view))
	case *prism.PolicyMatch:
		if e.Findings != nil && e.State+e.Policy == "" && !e.AboutManifests() {
			r.expectFindings(e, view.Status.Findings)
			r.gaps = append(r.gaps, view.Status.Gaps...)
			return nil
		}
	}
	return errors.New("only findings can be expected of a policy, and nothing of a cluster")
}

// noteGaps notes those that bear on an expectation, and reports whether only the object's policy is known.
func (r *testRun) noteGaps(e Expectation, view *prism.EffectiveBinding) (unknown bool) {
	if e.State == string(prism.StateUnknown) {
		return false
	}
	beyondPolicy := e.State != "" || e.Findings != nil || e.AboutManifests()
	for _, gap := range view.Status.Gaps {
		if gap.Reason == prism.GapRulesUnjudged && e.Findings == nil {
			continue
		}
		if beyondPolicy || len(gap.Objects) == 0 {
			r.gaps = append(r.gaps, gap)
		}
	}
	return view.Status.State == prism.StateUnknown
}

func (r *testRun) compare(e Expectation, what string, got, want any) {
	if fmt.Sprint(got) != fmt.Sprint(want) {
		r.failf("%s: %s %v, want %v", e.Object, what, got, want)
	}
}

func (r *testRun) expectFindings(e Expectation, findings []prism.Finding) {
	if e.Findings == nil {
		return
	}
	reasons := sets.New[string]()
	for _, f := range findings {
		if !f.Ignored {
			reasons.Insert(f.Reason)
		}
	}
	r.compare(e, "its findings are", sets.List(reasons), sets.List(sets.New(*e.Findings...)))
}

func (r *testRun) expectHolder(e Expectation, view *prism.EffectiveBinding) error {
	if e.Policy == "" {
		return nil
	}
	got, want := display.HolderName(view.Status.Policy), "none"
	if e.Policy != want {
		targets, err := session.ParseTargets(r.answers, view.Namespace, []string{e.Policy})
		if err != nil {
			return fmt.Errorf("policy: %w", err)
		}
		want = targets[0].String()
	}
	r.compare(e, "its policy is", got, want)
	return nil
}

func (r *testRun) expectPlacement(ctx context.Context, e Expectation, status *prism.EffectiveBindingStatus) error {
	if e.State != "" {
		r.compare(e, "its state is", status.State, e.State)
	}
	if status.State == prism.StateUnknown && (e.Clusters != nil || len(e.Replicas) > 0) {
		return errors.New("an object that is Unknown has no clusters to expect")
	}
	clusters, replicas := []string{}, map[string]int32{}
	for _, c := range status.Clusters {
		clusters = append(clusters, c.Name)
		replicas[c.Name] = ptr.Deref(cmp.Or(c.ManifestReplicas, c.Replicas), 0)
	}
	if e.Clusters != nil {
		r.compare(e, "it goes to", clusters, slices.Sorted(slices.Values(*e.Clusters)))
	}
	for _, cluster := range slices.Sorted(maps.Keys(e.Replicas)) {
		if !r.answers.HasCluster(ctx, cluster) {
			return fmt.Errorf("replicas: there is no cluster named %q", cluster)
		}
		r.compare(e, "its replicas in "+cluster+" are", replicas[cluster], e.Replicas[cluster])
	}
	return nil
}

func (r *testRun) expectFields(ctx context.Context, e Expectation, view *prism.EffectiveBinding) error {
	for _, field := range e.Fields {
		manifests, err := r.manifests(ctx, view, field.Cluster)
		if err != nil {
			return err
		}
		want := "absent"
		if !field.Absent {
			want = compactJSON(field.Value)
		}
		for _, m := range manifests {
			if m.Manifest == nil {
				return fmt.Errorf("%s gets no manifest: %s", m.Cluster, m.Error)
			}
			got, err := valueAt(m.Manifest.Raw, field.Path)
			if err != nil {
				return fmt.Errorf("path %q: %w", field.Path, err)
			}
			r.compare(e, field.Path+" in "+m.Cluster+" is", got, want)
		}
	}
	return nil
}

// valueAt returns the JSON of what a JSONPath finds, as a list if it finds several.
func valueAt(manifest []byte, expression string) (string, error) {
	var object any
	path := jsonpath.New("field").AllowMissingKeys(true)
	err := errors.Join(json.Unmarshal(manifest, &object), path.Parse("{."+strings.TrimPrefix(expression, ".")+"}"))
	if err != nil {
		return "", err
	}
	results, err := path.FindResults(object)
	if err != nil {
		return "", err
	}
	var values []any
	for _, result := range slices.Concat(results...) {
		values = append(values, result.Interface())
	}
	switch len(values) {
	case 0:
		return "absent", nil
	case 1:
		return compactJSON(values[0]), nil
	}
	return compactJSON(values), nil
}

func compactJSON(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		return fmt.Sprint(value)
	}
	return string(text)
}

// manifests returns what one cluster gets, or with none named, what each does. It fails if that is nothing.
func (r *testRun) manifests(
	ctx context.Context, view *prism.EffectiveBinding, cluster string,
) ([]prism.ClusterManifest, error) {
	manifests, err := r.answers.Manifests(ctx, view, cluster)
	if err == nil && len(manifests) == 0 {
		return nil, fmt.Errorf("it does not go to %s", cmp.Or(cluster, "any cluster"))
	}
	return manifests, err
}

// expectHealth runs InterpretHealth on the object as a member would have it.
func (r *testRun) expectHealth(ctx context.Context, e Expectation, view *prism.EffectiveBinding) error {
	kind := schema.FromAPIVersionAndKind(view.Spec.Resource.APIVersion, view.Spec.Resource.Kind)
	if len(e.Health) > 0 && !r.Files.Interpreter.HookEnabled(kind, configv1alpha1.InterpreterOperationInterpretHealth) {
		return errors.New("health: its kind has no healthInterpretation script, so Karmada calls it healthy whatever its status")
	}
	for i, h := range e.Health {
		manifests, err := r.manifests(ctx, view, h.Cluster)
		if err != nil {
			return err
		}
		for _, m := range manifests {
			if m.Manifest == nil {
				return fmt.Errorf("%s gets no manifest: %s", m.Cluster, m.Error)
			}
			object, err := inMember(m.Manifest.Raw, h.Status)
			if err != nil {
				return fmt.Errorf("health[%d]: %w", i, err)
			}
			healthy, err := r.Files.Interpreter.Healthy(ctx, object)
			if err != nil {
				r.failf("%s: health[%d] in %s: %v", e.Object, i, m.Cluster, err)
				continue
			}
			r.compare(e, fmt.Sprintf("health[%d] in %s gives healthy:", i, m.Cluster), healthy, *h.Healthy)
		}
	}
	return nil
}

// inMember returns a manifest as a member has it after creating it, with a status.
func inMember(manifest []byte, status map[string]any) (*model.Template, error) {
	object := &unstructured.Unstructured{}
	if err := object.UnmarshalJSON(manifest); err != nil {
		return nil, err
	}
	object.SetGeneration(1)
	if status != nil {
		object.Object["status"] = status
	}
	data, err := object.MarshalJSON()
	key := model.KeyOf(object.GetAPIVersion(), object.GetKind(), object.GetNamespace(), object.GetName())
	return &model.Template{Meta: model.Meta{Key: key, APIVersion: object.GetAPIVersion()}, JSON: data}, err
}
