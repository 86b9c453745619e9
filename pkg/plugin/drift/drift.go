// Package drift compares the live objects in member clusters with their manifests.
package drift

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	workv1alpha1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha1"
	"github.com/karmada-io/karmada/pkg/resourceinterpreter/customized/declarative"
	"github.com/karmada-io/karmada/pkg/util/names"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/plugin/backend"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/state"
)

// Outcome is how a member's object compares with its manifest.
type Outcome string

// Values of Outcome.
const (
	InSync  Outcome = "InSync"
	Drifted Outcome = "Drifted"
	Missing Outcome = "Missing"
	Unknown Outcome = "Unknown"
)

// Result is about one object in one cluster.
type Result struct {
	Resource prism.ObjectReference `json:"resource"`
	Cluster  string                `json:"cluster"`
	Outcome  Outcome               `json:"outcome"`
	// Differences lead from the manifest to the live object.
	Differences []prism.Difference `json:"differences,omitempty"`
	// Message gives the cause of Unknown, or what else bears on the outcome.
	Message string `json:"message,omitempty"`
	// Unreachable is true if the member did not answer, as opposed to refusing the caller.
	Unreachable bool `json:"-"`
}

// Checker compares objects. It gives up on a member once that has not answered in time, so it serves for one pass.
type Checker struct {
	answers  backend.Backend
	objects  *backend.Objects
	patience time.Duration

	loadScripts sync.Once
	scripts     *declarative.ConfigurableInterpreter
	scriptsErr  error
	silent      sync.Map
}

// NewChecker returns a checker that waits so long for a member's answer.
func NewChecker(answers backend.Backend, objects *backend.Objects, patience time.Duration) *Checker {
	return &Checker{answers: answers, objects: objects, patience: patience}
}

// Check compares an object in each of its clusters that include accepts.
func (c *Checker) Check(
	ctx context.Context, view *prism.EffectiveBinding, include func(prism.TargetCluster) bool,
) []Result {
	clusters := slices.DeleteFunc(slices.Clone(view.Status.Clusters), func(cluster prism.TargetCluster) bool {
		return cluster.Work == prism.WorkRemoving || cluster.Work == prism.WorkEvicting || !include(cluster)
	})
	if len(clusters) == 0 {
		return nil
	}
	manifests, err := c.answers.Manifests(ctx, view, "")
	results := make([]Result, len(clusters))
	backend.Each(clusters, func(i int, cluster prism.TargetCluster) {
		at := slices.IndexFunc(manifests, func(m prism.ClusterManifest) bool { return m.Cluster == cluster.Name })
		switch {
		case err != nil:
			results[i] = unknown("Prism gave no manifest: %v", err)
			results[i].Unreachable = !apierrors.IsForbidden(err)
		case at < 0 || manifests[at].Manifest == nil:
			results[i] = unknown("there is no manifest to compare with; `kubectl prism explain` says why")
		default:
			results[i] = c.checkOne(ctx, view.Spec.Resource, cluster, manifests[at].Manifest.Raw)
		}
		results[i].Resource, results[i].Cluster = view.Spec.Resource, cluster.Name
	})
	return results
}

func unknown(format string, args ...any) Result {
	return Result{Outcome: Unknown, Message: fmt.Sprintf(format, args...)}
}

func (c *Checker) checkOne(
	ctx context.Context, resource prism.ObjectReference, cluster prism.TargetCluster, raw []byte,
) Result {
	key := state.KeyOf(resource.APIVersion, resource.Kind, resource.Namespace, resource.Name)
	manifest := &unstructured.Unstructured{}
	err := manifest.UnmarshalJSON(redact.WithoutMaskedLabel(raw))
	if err != nil || isMasked(manifest.GetName()) || isMasked(manifest.GetNamespace()) {
		return unknown("the manifest does not say which object it is")
	}
	live, err := c.read(ctx, cluster.Name, manifest)
	switch {
	case isAbsent(err, manifest.GetName()):
		return Result{Outcome: Missing, Message: whyBehind(cluster)}
	case apierrors.IsForbidden(err), apierrors.IsUnauthorized(err):
		return unknown("you may not read it there: %v", err)
	case err != nil:
		result := unknown("cannot reach the cluster: %v", err)
		result.Unreachable = true
		return result
	case live.GetDeletionTimestamp() != nil:
		return Result{Outcome: Drifted, Message: "it is being deleted"}
	}
	secret := redact.HoldsSecret(key, raw)
	if secret {
		unmask(manifest, c.secretValues(ctx, key, cluster))
	}
	canonicalize(manifest)
	c.loadScripts.Do(func() { c.scripts, c.scriptsErr = c.readScripts(ctx) })
	if manifest, err = retain(c.scripts, manifest, live); err != nil {
		return unknown("cannot tell which fields are retained: %s", redact.Error(key, err.Error()))
	}
	sortMergedLists(manifest, live)
	found := compare(manifest, live)
	if secret {
		maskValues(found.differences)
	}
	switch {
	case len(found.differences) > 0:
		return Result{Outcome: Drifted, Differences: found.differences, Message: whyBehind(cluster)}
	case found.masked > 0:
		return unknown("what an override wrote is masked for you, and was not compared; the rest is in sync")
	}
	return Result{Outcome: InSync}
}

func (c *Checker) read(
	ctx context.Context, cluster string, manifest *unstructured.Unstructured,
) (*unstructured.Unstructured, error) {
	silence := fmt.Errorf("it did not answer within %s", c.patience)
	if _, silent := c.silent.Load(cluster); silent {
		return nil, silence
	}
	kind := manifest.GroupVersionKind()
	resource, err := c.objects.Resource(kind.GroupKind())
	if err != nil {
		return nil, err
	}
	resource.Version = kind.Version
	member, err := c.objects.Member(cluster)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, c.patience)
	defer cancel()
	client := member.Resource(resource).Namespace(manifest.GetNamespace())
	live, err := client.Get(ctx, manifest.GetName(), metav1.GetOptions{})
	if errors.Is(err, context.DeadlineExceeded) {
		c.silent.Store(cluster, true)
		return nil, silence
	}
	return live, err
}

// isAbsent tells the member's NotFound from Karmada's, which is about the Cluster or its Secret.
func isAbsent(err error, name string) bool {
	var status *apierrors.StatusError
	if !errors.As(err, &status) || !apierrors.IsNotFound(err) {
		return false
	}
	details := status.ErrStatus.Details
	return details == nil || details.Group != clusterv1alpha1.GroupName && (details.Name == name || details.Name == "")
}

func whyBehind(cluster prism.TargetCluster) string {
	if cluster.Work == prism.WorkApplied {
		return ""
	}
	return "its Work is " + string(cluster.Work)
}

// secretValues returns a document with the values that Prism masks in a Secret's manifest, if the caller may read one.
// They are only compared.
func (c *Checker) secretValues(ctx context.Context, key state.Key, cluster prism.TargetCluster) map[string]any {
	if len(cluster.Overrides) == 0 {
		template, err := c.objects.Get(ctx, key)
		if err != nil {
			return nil
		}
		return template.Object
	}
	if !slices.Contains([]prism.WorkState{prism.WorkApplied, prism.WorkRendered, prism.WorkApplyFailed}, cluster.Work) {
		return nil
	}
	work, err := c.objects.Get(ctx, state.Key{
		Group: workv1alpha1.GroupName, Kind: karmada.KindWork,
		Namespace: names.GenerateExecutionSpaceName(cluster.Name),
		Name:      names.GenerateWorkName(key.Kind, key.Name, key.Namespace),
	})
	if err != nil {
		return nil
	}
	manifests, _, _ := unstructured.NestedSlice(work.Object, "spec", "workload", "manifests")
	if len(manifests) != 1 {
		return nil
	}
	manifest, _ := manifests[0].(map[string]any)
	return manifest
}

func maskValues(differences []prism.Difference) {
	for i := range differences {
		for _, value := range []*string{&differences[i].Before, &differences[i].After} {
			if *value != "" {
				*value = strconv.Quote(redact.Masked)
			}
		}
	}
}

// readScripts always returns an interpreter. With an error, it has no scripts.
func (c *Checker) readScripts(ctx context.Context) (*declarative.ConfigurableInterpreter, error) {
	scripts := declarative.NewConfigurableInterpreter(nil)
	const plural = configv1alpha1.ResourcePluralResourceInterpreterCustomization
	resource := schema.GroupVersion(configv1alpha1.GroupVersion).WithResource(plural)
	list, err := c.objects.Content.Resource(resource).List(ctx, metav1.ListOptions{})
	if err != nil {
		return scripts, err
	}
	customizations := make([]*configv1alpha1.ResourceInterpreterCustomization, len(list.Items))
	for i := range list.Items {
		customizations[i] = &configv1alpha1.ResourceInterpreterCustomization{}
		err := runtime.DefaultUnstructuredConverter.FromUnstructured(list.Items[i].Object, customizations[i])
		if err != nil {
			return scripts, err
		}
	}
	scripts.LoadConfig(customizations)
	return scripts, nil
}

// ScriptsErr says why the users' retention scripts were left out of the comparisons so far, if they were.
func (c *Checker) ScriptsErr() error { return c.scriptsErr }

// Count returns how many results have each outcome.
func Count(results []Result) map[Outcome]int {
	counts := map[Outcome]int{}
	for _, result := range results {
		counts[result.Outcome]++
	}
	return counts
}
