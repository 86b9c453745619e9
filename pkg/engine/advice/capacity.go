package advice

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util"
	"github.com/karmada-io/karmada/pkg/util/helper"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/place"
	"github.com/karmada-prism/prism/pkg/engine/render"
	"github.com/karmada-prism/prism/pkg/engine/works"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// sizing is what a variant's pods request, where the binding does not say so.
type sizing struct {
	// by is the override that changed the requests or the count, if one did.
	by *render.Edit
	// requests is nil if the binding's hold. replicas is zero if the schedule's hold.
	requests corev1.ResourceList
	replicas int64
	// unknown is set if an override resized a kind whose pods Prism cannot find.
	unknown bool
}

// sizingOf reads the manifest only if an override may have resized it, or the scheduler sees no requests.
func sizingOf(t *model.Template, v *render.Variant) (s sizing) {
	for i, edit := range v.Edits {
		if resizes.MatchString(edit.Path) {
			s.by = &v.Edits[i]
		}
	}
	if s.by == nil && !isCronJob(t) || redact.IsSecret(t.Key) {
		return sizing{}
	}
	manifest := manifestOf(t, v)
	var pod corev1.PodTemplateSpec
	if spec, _ := podSpecOf(t.Key, manifest); json.Unmarshal([]byte(spec.Raw), &pod.Spec) != nil {
		return sizing{unknown: true}
	}
	s.requests = corev1.ResourceList{}
	if requirements := helper.GenerateReplicaRequirements(&pod); requirements != nil {
		maps.Copy(s.requests, requirements.ResourceRequest)
	}
	if v.Writer("/spec/replicas") != nil {
		s.replicas = manifest.Get("spec.replicas").Int()
		s.unknown = s.replicas == 0
	}
	return s
}

// resizes matches the paths of requests and counts, and of what holds them.
var resizes = regexp.MustCompile(
	`^/spec($|(/.*)?/((resources?|replicas)(/|$)|(spec|template|\w*[cC]ontainers(/\d+)?)$))`)

func isCronJob(t *model.Template) bool { return t.Group == "batch" && t.Kind == "CronJob" }

// demandOf returns what must fit in a cluster at once, if it gets so many replicas.
func demandOf(spec *workv1alpha2.ResourceBindingSpec, s sizing, replicas int32) corev1.ResourceList {
	demand := corev1.ResourceList{}
	add := func(pods int64, requests corev1.ResourceList) {
		sum := func(name corev1.ResourceName, each resource.Quantity) {
			total := each.DeepCopy()
			total.Mul(pods)
			total.Add(demand[name])
			demand[name] = total
		}
		sum(corev1.ResourcePods, *resource.NewQuantity(1, resource.DecimalSI))
		for name, each := range requests {
			sum(name, each)
		}
	}
	if s.requests == nil {
		for _, c := range spec.Components {
			needs := ptr.Deref(c.ReplicaRequirements, workv1alpha2.ComponentReplicaRequirements{})
			add(int64(c.Replicas), needs.ResourceRequest)
		}
		s.requests = ptr.Deref(spec.ReplicaRequirements, workv1alpha2.ReplicaRequirements{}).ResourceRequest
	}
	// A Job's pods take turns, so it gets done as long as one fits.
	switch spec.Resource.Kind {
	case util.JobKind:
		replicas = min(replicas, 1)
	case "CronJob":
		replicas = 1
	}
	add(cmp.Or(s.replicas, int64(replicas)), s.requests)
	return demand
}

// misfit is a reason for which a workload is too big for some clusters.
type misfit struct {
	lacking  []corev1.ResourceName
	sizing   sizing
	clusters []string
}

// oversized reports the clusters that could not hold their share of a workload even if they ran nothing else.
func oversized(r *store.Reader, in Input) (findings finding.List) {
	t, b := in.Subject.Template, in.Decision.Desired
	if len(in.rendered) == 0 || in.Schedule.Failed || b.Spec.Placement == nil || !b.Spec.IsWorkload() && !isCronJob(t) {
		return nil
	}
	var misfits []misfit
	demands := map[*render.Variant]corev1.ResourceList{}
	for _, c := range in.rendered {
		s := in.Reviews.of(c.Variant).sizing
		if s.unknown {
			continue
		}
		// A variant has one count, unless no interpreter can write a share into it.
		if demands[c.Variant] == nil || !c.Variant.Sized() {
			demands[c.Variant] = demandOf(&b.Spec, s, c.Replicas)
		}
		lacking := place.Lacks(r, c.Cluster, demands[c.Variant])
		if len(lacking) == 0 || isSuspended(t, c) || hasFinished(r, in, c) {
			continue
		}
		// An override is not at fault for what the cluster lacks without it.
		if s.by != nil {
			own := place.Lacks(r, c.Cluster, demandOf(&b.Spec, sizing{}, c.Replicas))
			if own = sets.List(sets.New(own...).Intersection(sets.New(lacking...))); len(own) > 0 {
				s.by, lacking = nil, own
			}
		}
		i := slices.IndexFunc(misfits, func(m misfit) bool { return m.sizing.step() == s.step() })
		if i < 0 {
			i, misfits = len(misfits), append(misfits, misfit{sizing: s})
		}
		misfits[i].lacking = append(misfits[i].lacking, lacking...)
		misfits[i].clusters = append(misfits[i].clusters, c.Cluster)
	}
	for _, m := range misfits {
		findings = append(findings, m.finding(r, in))
	}
	return findings
}

func (s sizing) step() render.Step { return ptr.Deref(s.by, render.Edit{}).Step }

func isSuspended(t *model.Template, c works.Copy) bool {
	return manifestOf(t, c.Variant).Get("spec.suspend").Bool()
}

// hasFinished reports a Job that is over, whose nodes an autoscaler may well have taken away.
func hasFinished(r *store.Reader, in Input, c works.Copy) bool {
	if c.Work == nil || in.Subject.Key.Kind != util.JobKind {
		return false
	}
	r.Reported(in.Subject.Key)
	report := &r.Latest(c.Work).Exchange.Report
	return report.Complete || report.Failed
}

func (m misfit) finding(r *store.Reader, in Input) prism.Finding {
	t, b := in.Subject.Template, in.Decision.Desired
	var names []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(m.lacking))) {
		names = append(names, string(name))
	}
	lacking := strings.Join(names, " and ")
	const outcome = " does not fit in {clusters}: all the nodes there together have too little %s, so pods will " +
		"stay Pending unless an autoscaler adds more. "
	if by := m.sizing.by; by != nil {
		return finding.DoesNotFit.On(by.Policy).At("%s", by.Field()).With(t).In(m.clusters...).Says(
			"As {field} of {object} sizes it, {related}"+outcome+"The scheduler does not see overrides. "+
				"Ask for less in that rule, or add nodes.", lacking)
	}
	why := "The scheduler does not move replicas that it has placed"
	if what := place.IgnoresCapacity(&b.Spec); what != "" {
		why = what + " is placed whatever the clusters' capacity"
		if len(b.Spec.Placement.ClusterAffinities) > 1 {
			why += ", so no later clusterAffinities term is tried"
		}
	}
	fix := place.AskForLess(t.Kind, corev1.ResourceName(names[0])) + ", or add nodes"
	if left, field := place.Without(r, in.Settings, b, m.clusters); m.fitsIn(r, b, left) {
		fix = fmt.Sprintf("Add [%s] to %s in its policy, which leaves it %s, and deletes from %[1]s all that "+
			"the policy selects", strings.Join(m.clusters, ", "), field, words.Some(left))
	}
	return finding.DoesNotFit.On(t).In(m.clusters...).Says("{object}"+outcome+"%s. %s.", lacking, why, fix)
}

// fitsIn reports whether some clusters would each hold their share, taken to be an equal one.
func (m misfit) fitsIn(r *store.Reader, b *model.Binding, clusters []string) bool {
	if len(clusters) == 0 {
		return false
	}
	share := b.Spec.Replicas
	if b.Divides() {
		share = (share-1)/int32(len(clusters)) + 1
	}
	demand := demandOf(&b.Spec, m.sizing, share)
	return !slices.ContainsFunc(clusters, func(name string) bool { return len(place.Lacks(r, name, demand)) > 0 })
}
