// Package inquiry asks members, with the caller's rights, why objects do not run there.
package inquiry

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/workqueue"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/cause"
	"github.com/karmada-prism/prism/pkg/input/members"
	"github.com/karmada-prism/prism/pkg/model"
)

const (
	// mostObjects is how many objects one command asks about.
	mostObjects = 20
	// inFlight is how many of them one member is asked about at once.
	inFlight = 8
)

// Manifests reads an object's manifests from Prism, for one cluster or for all.
type Manifests interface {
	Manifests(ctx context.Context, view *prism.EffectiveBinding, cluster string) ([]prism.ClusterManifest, error)
}

var cronJobKind = schema.GroupKind{Group: "batch", Kind: "CronJob"}

// Answer is what members say of one object.
type Answer struct {
	Causes []cause.Cause `json:"causes,omitempty"`
	// Unread says where causes may have been missed.
	Unread []Unread `json:"unread,omitempty"`
}

// Needed reports whether an object has a copy that Ask would ask about.
func Needed(view *prism.EffectiveBinding) bool { return len(clustersToAsk(view)) > 0 }

func clustersToAsk(view *prism.EffectiveBinding) (clusters []prism.TargetCluster) {
	if key := keyOf(view); key.Group == "" && (key.Kind == "Secret" || key.Kind == "ConfigMap") {
		// They hold data, and nothing runs.
		return nil
	}
	for _, c := range view.Status.Clusters {
		health := c.Health
		switch {
		case health == prism.HealthUnknown && c.UnconfirmedHealth != "":
			// No record is about to come.
			health = c.UnconfirmedHealth
		case c.Work == prism.WorkApplyFailed, c.Work != prism.WorkApplied && health != prism.HealthUnhealthy:
			// The member has an earlier version, or none.
			continue
		}
		// Nothing on the control plane says how a CronJob's runs end.
		unjudged := health == prism.HealthUnchecked && keyOf(view).GroupKind() == cronJobKind
		if health == prism.HealthUnhealthy || health == prism.HealthProgressing || unjudged {
			clusters = append(clusters, c)
		}
	}
	return clusters
}

func keyOf(view *prism.EffectiveBinding) model.Key { return model.KeyFor(view.Spec.Resource) }

// Ask returns the answers about those objects of which there is something to say. Members are asked side by side.
// Each has so much patience for a request, and twice that in all.
func Ask(
	ctx context.Context, answers Manifests, objects *members.Access, patience time.Duration,
	views []*prism.EffectiveBinding,
) map[model.Key]*Answer {
	ctx, cancel := context.WithTimeout(ctx, 2*patience)
	defer cancel()
	byObject, byCluster := map[model.Key][]*question{}, map[string][]*question{}
	for _, view := range views {
		key := keyOf(view)
		if byObject[key] != nil {
			continue
		}
		about := &subject{
			view: view,
			template: sync.OnceValue(func() *unstructured.Unstructured {
				template, _ := objects.Get(ctx, key)
				return template
			}),
			manifests: sync.OnceValue(func() []prism.ClusterManifest {
				all, _ := answers.Manifests(ctx, view, "")
				return all
			}),
		}
		tooMany := len(byObject) >= mostObjects
		for _, cluster := range clustersToAsk(view) {
			q := &question{subject: about, cluster: cluster}
			byObject[key] = append(byObject[key], q)
			if tooMany {
				q.unread = &notAsked
			} else {
				byCluster[cluster.Name] = append(byCluster[cluster.Name], q)
			}
		}
	}
	reader := members.NewReader(objects.Member, patience)
	var clusters sync.WaitGroup
	for name, questions := range byCluster {
		clusters.Go(func() {
			proxyless := objects.LacksProxy(ctx, name)
			// Even after the deadline, so that each question says why it has no answer.
			workqueue.ParallelizeUntil(context.Background(), inFlight, len(questions), func(i int) {
				if q := questions[i]; proxyless {
					q.unread = &noProxy
				} else {
					q.ask(ctx, objects, reader)
				}
			})
		})
	}
	clusters.Wait()
	found := map[model.Key]*Answer{}
	for key, questions := range byObject {
		found[key] = sumUp(questions)
	}
	maps.DeleteFunc(found, func(_ model.Key, a *Answer) bool { return len(a.Causes)+len(a.Unread) == 0 })
	return found
}

func sumUp(questions []*question) *Answer {
	answer := &Answer{}
	var evidence []cause.Evidence
	for _, q := range questions {
		if q.evidence.Object != nil {
			evidence = append(evidence, q.evidence)
		}
		if q.unread == nil || q.unread == &noProxy && q.cluster.Health == prism.HealthUnchecked {
			continue
		}
		at := slices.IndexFunc(answer.Unread, func(u Unread) bool { return u.Message == q.unread.Message })
		if at < 0 {
			at, answer.Unread = len(answer.Unread), append(answer.Unread, *q.unread)
		}
		answer.Unread[at].Clusters = append(answer.Unread[at].Clusters, q.cluster.Name)
	}
	answer.Causes = cause.Diagnose(time.Now(), evidence...)
	return answer
}
