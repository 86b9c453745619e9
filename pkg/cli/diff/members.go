package diff

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/workqueue"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/drift"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
	"github.com/karmada-prism/prism/pkg/input/kinds"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/whatif/preview"
)

// mostReads bounds the requests of one diff, and readsInFlight those to one member at a time.
const mostReads, readsInFlight = 2000, 4

// foreseer is a drift.Checker.
type foreseer interface {
	Foresee(context.Context, model.Key, prism.ManifestChange, func() *unstructured.Unstructured) drift.Arrival
}

// survey asks members what they have where a preview sends an object that Karmada does not manage there yet.
type survey struct {
	checker foreseer
	// template returns an object as the change leaves it, or nil if the caller may not get it.
	template func(context.Context, model.Key) *unstructured.Unstructured
	// conflictsMatter is set if the user asked about refusals by name. A member that was not asked is then always a gap.
	conflictsMatter bool
}

func newSurvey(checker foreseer, objects *connect.Objects, c *change) *survey {
	supplied := map[model.Key]*unstructured.Unstructured{}
	for _, document := range c.apply {
		supplied[kinds.KeyOf(document)] = document.Unstructured
	}
	for i, document := range c.replace {
		supplied[kinds.KeyOf(document)] = c.stored[i]
	}
	var read sync.Map
	return &survey{checker: checker, template: func(ctx context.Context, key model.Key) *unstructured.Unstructured {
		if object := supplied[key]; object != nil {
			return object
		}
		get, _ := read.LoadOrStore(key, sync.OnceValues(func() (*unstructured.Unstructured, error) {
			return objects.Get(ctx, key)
		}))
		object, _ := get.(func() (*unstructured.Unstructured, error))() // Without it, values stay masked, which is a gap.
		return object
	}}
}

// question is about one object in one cluster.
type question struct {
	object   *prism.ObjectChange
	manifest *prism.ManifestChange
	answer   drift.Arrival
}

var tooMany = prism.Gap{
	Reason: prism.GapNoEvidence, Remedy: "Preview the change in parts.",
	Message: "The change is too large to ask members about all of it.",
}

// ask puts the members' answers in a preview. It takes out the gap that they close, and returns those that are left.
func (s *survey) ask(ctx context.Context, status *prism.PropagationPreviewStatus) (gaps []prism.Gap) {
	var overwrites, others []*question
	listed := int32(0)
	for i := range status.Objects {
		object, before := &status.Objects[i], len(overwrites)
		for j := range object.Manifests {
			m := &object.Manifests[j]
			q := &question{object, m, drift.Arrival{Member: m.Member, Gap: &tooMany}}
			switch {
			case m.Member == "", m.After == nil:
			case m.Overwrite:
				overwrites = append(overwrites, q)
			default:
				others = append(others, q)
			}
		}
		if len(overwrites) > before {
			listed++
		}
	}
	questions := slices.Concat(overwrites, others)
	if len(questions) == 0 {
		return nil
	}
	s.read(ctx, questions[:min(len(questions), mostReads)])

	status.Warnings = verdict.OtherWarnings(status.Warnings, status.Gaps)
	status.Gaps = slices.DeleteFunc(status.Gaps, func(gap prism.Gap) bool {
		return gap.Message == preview.MembersUnasked.Message
	})
	if slices.ContainsFunc(status.Summary.Risks, func(total prism.RiskCount) bool {
		return total.Type == prism.RiskOverwrites && total.Objects > listed
	}) {
		gaps = append(gaps, tooMany)
	}
	if len(others) > 0 && (status.Truncated || len(questions) > mostReads) {
		status.Assumptions = append(status.Assumptions, "The change is too large to ask members about every conflict.")
		if s.conflictsMatter {
			gaps = append(gaps, tooMany)
		}
	}
	preview.Revise(status, func() {
		for _, q := range questions {
			s.takeIn(ctx, q)
			// Under Abort, a member that was not asked loses nothing.
			if q.answer.Gap != nil && (s.conflictsMatter || q.manifest.Overwrite || q.answer.Member == prism.MemberManaged) {
				gaps = append(gaps, q.answer.Gap.On(q.object.Resource))
			}
		}
	})
	return gaps
}

// read asks all members side by side. The first answer of each says whether more can be had.
func (s *survey) read(ctx context.Context, questions []*question) {
	byCluster := map[string][]*question{}
	for _, q := range questions {
		byCluster[q.manifest.Cluster] = append(byCluster[q.manifest.Cluster], q)
	}
	var all sync.WaitGroup
	for cluster, questions := range byCluster {
		all.Go(func() {
			var hopeless atomic.Pointer[prism.Gap]
			ask := func(q *question) {
				if q.answer.Gap = hopeless.Load(); q.answer.Gap != nil {
					return
				}
				key := model.KeyFor(q.object.Resource)
				q.answer = s.checker.Foresee(ctx, key, *q.manifest, func() *unstructured.Unstructured {
					if target := targetIn(q.object, cluster); target == nil || len(target.Overrides) > 0 {
						return nil
					}
					return s.template(ctx, key)
				})
				if q.answer.Hopeless {
					hopeless.Store(q.answer.Gap)
				}
			}
			ask(questions[0])
			workqueue.ParallelizeUntil(ctx, readsInFlight, len(questions)-1, func(i int) { ask(questions[i+1]) })
		})
	}
	all.Wait()
}

func targetIn(object *prism.ObjectChange, cluster string) *prism.TargetCluster {
	for i := 0; object.After != nil && i < len(object.After.Clusters); i++ {
		if object.After.Clusters[i].Name == cluster {
			return &object.After.Clusters[i]
		}
	}
	return nil
}

// takeIn replaces what the server supposed of a member with its answer.
func (s *survey) takeIn(ctx context.Context, q *question) {
	object, m, key := q.object, q.manifest, model.KeyFor(q.object.Resource)
	if q.answer.Gap != nil && q.answer.Has == nil && q.answer.Member == m.Member {
		return
	}
	drop := func(types ...prism.RiskType) {
		object.Risks = slices.DeleteFunc(object.Risks, func(risk prism.Risk) bool {
			return risk.Cluster == m.Cluster && slices.Contains(types, risk.Type)
		})
	}
	if m.Member == prism.MemberUnmanaged {
		drop(prism.RiskRefused)
	}
	m.Member = q.answer.Member
	switch {
	case q.answer.Has != nil:
		drop(prism.RiskOverwrites, prism.RiskRefused, prism.RiskRestarts, prism.RiskScaledUp, prism.RiskScaledDown)
		risks := preview.TakeoverRisks(key.GroupKind(), m.Cluster, q.answer.Has, q.answer.Gets, q.answer.Gap == nil)
		object.Risks = append(object.Risks, risks...)
		show := func(manifest []byte) *redact.Document {
			return redact.Viewer{}.Manifest(redact.Template{Key: key}, m.Cluster, manifest, nil)
		}
		has, gets := show(q.answer.Has), show(q.answer.Gets)
		m.Differences = redact.Compare(has, gets)
		m.Before, m.After = &runtime.RawExtension{Raw: has.JSON()}, &runtime.RawExtension{Raw: gets.JSON()}
	case isRefused(*m):
		template := &model.Meta{Key: key}
		if known := s.template(ctx, key); known != nil {
			const annotation = workv1alpha2.ResourceConflictResolutionAnnotation
			template.Annotations = template.Annotations.With(annotation, known.GetAnnotations()[annotation])
		}
		hasPolicy := object.After != nil && object.After.Policy != nil
		object.Risks = append(object.Risks, preview.ConflictRisk(template, m.After.Raw, hasPolicy, m.Cluster))
		if target := targetIn(object, m.Cluster); target != nil {
			target.Work = prism.WorkApplyFailed
		}
	case q.answer.Gap == nil:
		drop(prism.RiskOverwrites)
	case m.Member == prism.MemberUnmanaged:
		m.Before, m.Differences = nil, nil
	}
}
