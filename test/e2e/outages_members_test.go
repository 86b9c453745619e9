package e2e

import (
	"fmt"
	"maps"
	"strings"
	"time"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
)

// survey is one look at the members and the Works, by namespace.
type survey map[string]*namespaceSurvey

type namespaceSurvey struct {
	held holdings
	uids map[string]types.UID
	// works counts the namespace's Works, and preserving those that would leave their copy behind.
	works, preserving int
}

// reached reports whether the members hold what a round wants, and the Works would preserve just what they should.
func (r userRound) reached(in *namespaceSurvey) bool {
	last, preserving := r.actions[len(r.actions)-1].intent, 0
	if last.preserve {
		preserving = in.works
	}
	return maps.Equal(in.held, r.want) && in.works == len(last.copies()) && in.preserving == preserving
}

func (s survey) of(namespace string) *namespaceSurvey {
	if s[namespace] == nil {
		s[namespace] = &namespaceSurvey{held: holdings{}, uids: map[string]types.UID{}}
	}
	return s[namespace]
}

func (s survey) add(member string, copied metav1.Object, value string) {
	if copied.GetLabels()[util.ManagedByKarmadaLabel] == "" {
		value = asReleased(value)
	}
	in, key := s.of(copied.GetNamespace()), member+"/"+copied.GetName()
	in.held[key], in.uids[key] = value, copied.GetUID()
}

// surveyAndUnstick reads the members. In the given namespaces, it also removes the finalizer of a preserving Work that
// outlasts the release of its copy: Karmada's execution controller can get stuck on one, in stock and in full alike.
func surveyAndUnstick(g Gomega, namespaces map[string]bool) survey {
	const patience = 5 * time.Second
	s := survey{}
	for _, member := range plane.Members {
		deployments, err := member.Kube.AppsV1().Deployments("").List(ctx, metav1.ListOptions{FieldSelector: "metadata.name=" + intentWorkload})
		g.Expect(err).NotTo(HaveOccurred())
		for _, d := range deployments.Items {
			s.add(member.Name, &d, fmt.Sprintf("%s x%d", d.Spec.Template.Spec.Containers[0].Image, *d.Spec.Replicas))
		}
		configs, err := member.Kube.CoreV1().ConfigMaps("").List(ctx, metav1.ListOptions{})
		g.Expect(err).NotTo(HaveOccurred())
		for _, c := range configs.Items {
			if value := c.Data["value"]; value != "" {
				s.add(member.Name, &c, value)
			}
		}
	}
	works, err := karmadaClient.WorkV1alpha1().Works("").List(ctx, metav1.ListOptions{LabelSelector: workv1alpha2.ResourceBindingPermanentIDLabel})
	g.Expect(err).NotTo(HaveOccurred())
	for _, work := range works.Items {
		namespace, key, err := copyOf(&work)
		g.Expect(err).NotTo(HaveOccurred())
		in := s.of(namespace)
		in.works++
		if !ptr.Deref(work.Spec.PreserveResourcesOnDeletion, false) {
			continue
		}
		in.preserving++
		released := in.held[key] == "" || strings.HasPrefix(in.held[key], releasedCopy)
		overdue := work.DeletionTimestamp != nil && time.Since(work.DeletionTimestamp.Time) > patience
		if namespaces[namespace] && released && overdue {
			AddReportEntry("Karmada was stuck", namespace+" "+key)
			_, err := karmadaClient.WorkV1alpha1().Works(work.Namespace).Patch(ctx, work.Name, types.MergePatchType,
				[]byte(`{"metadata":{"finalizers":null}}`), metav1.PatchOptions{})
			g.Expect(err).To(Or(Succeed(), beNotFound()))
		}
	}
	return s
}

// expectGarbageCollector waits until it knows bindings, which takes up to 30 s on a new control plane.
func expectGarbageCollector() {
	GinkgoHelper()
	s := newScene()
	probe := s.configMap("probe")
	s.policy(placing{name: "probe", selects: byName(probe)})
	expectIn(member1, probe)
	probe.remove()
	expectUnbound(probe)
}
