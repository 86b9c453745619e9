package drift

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"time"

	workv1alpha1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha1"
	"github.com/karmada-io/karmada/pkg/util/names"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/input/members"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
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
	// Gap is what Unknown stands for. Lasting is true if asking again will not close it.
	Gap     prism.Gap `json:"-"`
	Lasting bool      `json:"-"`
	// Generation is that of the member's object, if it is InSync.
	Generation int64 `json:"-"`
}

// Checker compares objects. It gives up on a member once that has not answered in time, so it serves for one pass.
type Checker struct {
	answers connect.Views
	objects *connect.Objects
	members *members.Reader

	loadRules sync.Once
	rules     *retention
	proxyless sync.Map
}

// NewChecker returns a checker that waits so long for a member's answer.
func NewChecker(answers connect.Views, objects *connect.Objects, patience time.Duration) *Checker {
	return &Checker{answers: answers, objects: objects, members: members.NewReader(objects.Member, patience)}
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
	connect.Each(clusters, func(i int, cluster prism.TargetCluster) {
		at := slices.IndexFunc(manifests, func(m prism.ClusterManifest) bool { return m.Cluster == cluster.Name })
		switch {
		case apierrors.IsForbidden(err):
			results[i] = manifestHidden.result("Prism gave no manifest: %v", err)
		case err != nil:
			results[i] = noManifest.result("Prism gave no manifest: %v", err)
		case at < 0 || manifests[at].Manifest == nil:
			results[i] = noManifest.result("there is no manifest to compare with; `kubectl prism explain` says why")
		default:
			results[i] = c.checkOne(ctx, view.Spec.Resource, cluster, manifests[at].Manifest.Raw)
		}
		results[i].Resource, results[i].Cluster = view.Spec.Resource, cluster.Name
		results[i].Gap = results[i].Gap.On(view.Spec.Resource)
	})
	return results
}

func (c *Checker) checkOne(
	ctx context.Context, resource prism.ObjectReference, cluster prism.TargetCluster, raw []byte,
) Result {
	key := model.KeyFor(resource)
	manifest := decode(raw)
	if manifest == nil {
		return masked.result("the manifest does not say which object it is")
	}
	live, err := c.read(ctx, cluster.Name, manifest)
	switch {
	case err != nil:
		return unread(cluster.Name, err)
	case live == nil:
		return Result{Outcome: Missing, Message: whyBehind(cluster)}
	case live.GetDeletionTimestamp() != nil:
		return Result{Outcome: Drifted, Message: "it is being deleted"}
	}
	secret := redact.HoldsSecret(key, raw)
	if secret {
		unmask(manifest, c.secretValues(ctx, key, cluster))
	}
	if manifest, err = c.asUpdate(ctx, manifest, live); err != nil {
		return scriptFailed.result("cannot tell which fields are retained: %s", redact.Error(key, err.Error()))
	}
	var found comparison
	if isManaged(live) {
		found = compare(manifest, live)
	} else {
		found, _ = compareTakeover(manifest, live)
	}
	if secret {
		maskValues(found.differences)
	}
	switch doubt := c.rules.doubt(manifest.GroupVersionKind()); {
	case len(found.differences) > 0 && doubt != nil:
		result := doubt.result("it differs, in fields that Karmada may leave to the member")
		result.Differences = found.differences
		return result
	case found.takeover != nil:
		return Result{Outcome: Drifted, Differences: found.differences, Message: found.ofUnmanaged(cluster)}
	case len(found.differences) > 0:
		return Result{Outcome: Drifted, Differences: found.differences, Message: whyBehind(cluster)}
	case found.masked > 0:
		return masked.result("what an override wrote is masked for you, and was not compared; the rest is in sync")
	case len(found.leftOver) > 0 && cluster.Work != prism.WorkApplied:
		// Once the member has taken a manifest, nothing of an earlier one is left.
		return mayBeLeftOver.result("%s is not in the manifest: it is a default, or left from an earlier manifest", found.leftOver[0])
	}
	return Result{Outcome: InSync, Generation: live.GetGeneration()}
}

// decode returns nil for a manifest that does not say which object it is.
func decode(raw []byte) *unstructured.Unstructured {
	manifest := &unstructured.Unstructured{}
	err := manifest.UnmarshalJSON(redact.WithoutMaskedLabel(raw))
	if err != nil || isMasked(manifest.GetName()) || isMasked(manifest.GetNamespace()) {
		return nil
	}
	return manifest
}

// asUpdate returns a manifest as Karmada would write it over a live object.
func (c *Checker) asUpdate(
	ctx context.Context, manifest, live *unstructured.Unstructured,
) (*unstructured.Unstructured, error) {
	canonicalize(manifest)
	c.loadRules.Do(func() { c.rules = readRetention(ctx, c.objects) })
	manifest, err := retain(c.rules.scripts, manifest, live)
	if err == nil {
		sortMergedLists(manifest, live)
	}
	return manifest, err
}

func (c *Checker) read(
	ctx context.Context, cluster string, manifest *unstructured.Unstructured,
) (*unstructured.Unstructured, error) {
	kind := manifest.GroupVersionKind()
	resource, err := c.objects.Resource(kind.GroupKind())
	if err != nil {
		return nil, err
	}
	resource.Version = kind.Version
	return c.members.Get(ctx, cluster, resource, manifest.GetNamespace(), manifest.GetName())
}

func whyBehind(cluster prism.TargetCluster) string {
	if cluster.Work == prism.WorkApplied {
		return ""
	}
	return "its Work is " + string(cluster.Work)
}

// secretValues returns a document with the values that Prism masks in a Secret's manifest, if the caller may read one.
// They are only compared.
func (c *Checker) secretValues(ctx context.Context, key model.Key, cluster prism.TargetCluster) map[string]any {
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
	work, err := c.objects.Get(ctx, model.Key{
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

// countOutcomes returns how many results have each outcome.
func countOutcomes(results []Result) map[Outcome]int {
	counts := map[Outcome]int{}
	for _, result := range results {
		counts[result.Outcome]++
	}
	return counts
}
