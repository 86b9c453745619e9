package works

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-openapi/jsonpointer"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/text/jsondiff"
)

// Paths of the Work itself have this prefix; those of its manifest have none.
const (
	workPath     = redact.WorkPrefix
	suspendPath  = workPath + "/spec/suspendDispatching"
	preservePath = workPath + "/spec/preserveResourcesOnDeletion"
)

func (x comparer) preserves(cluster string) bool {
	return x.binding.Preserves() || x.Preserved.Has(x.binding, cluster)
}

// differences returns the paths at which a Work is not what Karmada would write.
func (x comparer) differences(c Copy) []string {
	var paths []string
	work := c.Work
	if due := c.Variant.Manifest(c.Identity(x.binding)); due != work.Manifest {
		// Under a Lazy policy, changes of Karmada's own keys wait too.
		waiting := x.Choice.Holder().Lazy() && !x.missesHandover(work) && !x.isOfEarlierObject(work)
		for _, path := range x.diff(work.Manifest, due) {
			if !waiting || !isKarmadasKey(path) {
				paths = append(paths, path)
			}
		}
	}
	differs := func(path string, different bool) {
		if different {
			paths = append(paths, path)
		}
	}
	differs(workPath+"/spec/workload/manifests", work.Extra > 0)
	differs(suspendPath, work.Suspended != x.binding.Suspends(c.Cluster))
	differs(preservePath, work.Preserve != x.preserves(c.Cluster))
	differs(workPath+"/metadata/labels", work.BindingID() != x.binding.ID())
	for key, value := range c.Variant.Annotations.All() {
		if work.Annotations.Get(key) != value {
			return append(paths, workPath+"/metadata/annotations")
		}
	}
	return paths
}

func (x comparer) diff(actual, due model.Manifest) []string {
	if actual.StampedLike(due) {
		actual, due = actual.Unstamped(), due.Unstamped()
	}
	pair := [2]model.Manifest{actual, due}
	paths, known := x.diffs[pair]
	if !known {
		for _, d := range jsondiff.Diff(actual.JSON(), due.JSON()) {
			paths = append(paths, d.Path)
		}
		x.diffs[pair] = paths
	}
	return paths
}

// missesHandover reports whether the binding has gone to the holder, and the Work has not.
func (x comparer) missesHandover(work *model.Work) bool {
	holder := x.Choice.Holder()
	return holder.Made(x.binding.Claim()) && !holder.Made(work.ManifestMeta().Claim())
}

// isOfEarlierObject reports whether a Work was rendered from another template of the same name.
func (x comparer) isOfEarlierObject(work *model.Work) bool {
	uid := work.ManifestMeta().Annotations.Get(workv1alpha2.ResourceTemplateUIDAnnotation)
	return uid != "" && uid != string(x.Subject.Template.UID)
}

func isKarmadasKey(path string) bool {
	for _, prefix := range []string{"/metadata/labels/", "/metadata/annotations/"} {
		if key, ok := strings.CutPrefix(path, prefix); ok {
			return karmada.OwnsKey(jsonpointer.Unescape(key))
		}
	}
	return false
}

func overridesChanged(c Copy) bool {
	return slices.ContainsFunc(karmada.OverrideAnnotations, func(key string) bool {
		return c.Work.Annotations.Get(key) != c.Variant.Annotations.Get(key)
	})
}

// setBySchedule reports whether the schedule, and not the template, sets a path.
func setBySchedule(path string) bool {
	return path == "/spec/replicas" || path == "/spec/parallelism" || path == "/spec/completions"
}

// promptsKarmada reports whether a frozen object's copy shows something that
// makes Karmada render it after all: a new schedule or a changed override.
func (x comparer) promptsKarmada(c Copy) bool {
	if c.State != prism.WorkDrifted {
		return c.State == prism.WorkMissing
	}
	rescaled := c.Variant.Sized() && slices.ContainsFunc(c.Paths, func(path string) bool {
		return setBySchedule(path) && (!x.standing || !setByOverride(c, path))
	})
	return rescaled || overridesChanged(c) && (!x.standing || x.overrideEdited(c))
}

// showsMissedEdit says what Comparison.MissedEdit does, of one copy.
func (x comparer) showsMissedEdit(c Copy) bool {
	t, holder := x.Subject.Template, x.Choice.Holder()
	if c.State != prism.WorkDrifted || x.Decision.Frozen || holder == nil || !bind.KeptByPrism(x.Mode, x.Choice) ||
		x.Decision.Current.Spec.Resource.ResourceVersion == t.ResourceVersion {
		return false
	}
	fromTemplate := slices.ContainsFunc(c.Paths, func(path string) bool {
		return !strings.HasPrefix(path, workPath) && !setBySchedule(path)
	})
	if !holder.Lazy() {
		return fromTemplate && !x.Mode.Full()
	}
	generation := c.Work.ManifestMeta().Annotations.Get(workv1alpha2.ResourceTemplateGenerationAnnotationKey)
	return fromTemplate && !t.Edited && generation != strconv.FormatInt(t.Generation, 10) && !overridesChanged(c)
}
