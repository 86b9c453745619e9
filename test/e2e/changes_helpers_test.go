package e2e

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/history/describe"
	"github.com/karmada-prism/prism/test/controlplane"
)

// happening is what one entry of the history says of one object.
type happening struct {
	prismv1alpha1.Effect
	Entry     string
	Causes    []prismv1alpha1.Cause
	Unwatched *prismv1alpha1.Unwatched
}

// GomegaString keeps a failure readable.
func (h happening) GomegaString() string {
	const clock = "15:04:05.000"
	text := h.Entry + ", " + h.Time.UTC().Format(clock) + ", " + describe.Effect(h.Effect)
	for _, c := range h.Causes {
		text += "\n  from " + c.Time.UTC().Format(clock) + " " + describe.Cause(c)
	}
	if h.Unwatched != nil {
		text += "\n  " + describe.Unwatched
	}
	return text
}

func (t thing) reference() prismv1alpha1.ObjectReference {
	return prismv1alpha1.ObjectReference{APIVersion: t.apiVersion, Kind: t.kind, Namespace: t.namespace, Name: t.name}
}

func clusterOf(member *controlplane.APIServer) thing {
	return thing{"cluster.karmada.io/v1alpha1", "Cluster", "", member.Name}
}

// happeningsIn returns a namespace's history, or without one, that of the cluster-scoped objects.
func happeningsIn(namespace string) (all []happening, err error) {
	add := func(name string, status prismv1alpha1.PropagationChangeStatus) {
		for _, effect := range status.Effects {
			all = append(all, happening{effect, name, status.Causes, status.Unwatched})
		}
	}
	if namespace == "" {
		list, err := prismClient.ClusterPropagationChanges().List(ctx, metav1.ListOptions{})
		for _, entry := range list.Items {
			add(entry.Name, entry.Status)
		}
		return all, err
	}
	list, err := prismClient.PropagationChanges(namespace).List(ctx, metav1.ListOptions{})
	for _, entry := range list.Items {
		add(entry.Name, entry.Status)
	}
	return all, err
}

// happenedSince returns a getter of the object's history from a time on.
func (t thing) happenedSince(since time.Time) func() ([]happening, error) {
	return func() ([]happening, error) {
		all, err := happeningsIn(t.namespace)
		return slices.DeleteFunc(all, func(h happening) bool { return h.Object != t.reference() || h.Time.Time.Before(since) }), err
	}
}

// expectOneEntry waits until the object has exactly one entry since a time, whose effect and causes are dated
// between then and now.
func (t thing) expectOneEntry(since time.Time, matchers ...OmegaMatcher) happening {
	GinkgoHelper()
	var found []happening
	Eventually(func() (_ []happening, err error) {
		found, err = t.happenedSince(since)()
		return found, err
	}, 45*time.Second).Should(HaveExactElements(And(matchers...)), "the history of %s", t)
	meanwhile := And(BeTemporally(">=", since), BeTemporally("<=", time.Now()))
	Expect(found[0].LastTime.Time).To(And(meanwhile, BeTemporally(">=", found[0].Time.Time)))
	if found[0].Unwatched == nil {
		Expect(found[0].Causes).To(HaveEach(HaveField("Time.Time", meanwhile)))
	}
	return found[0]
}

// causedBy matches a happening that was watched, and has this cause alone.
func causedBy(t thing, operation prismv1alpha1.Operation, more ...OmegaMatcher) OmegaMatcher {
	return And(HaveField("Unwatched", BeNil()), HaveField("Causes", HaveExactElements(beCause(t, operation, more...))))
}

func beCause(t thing, operation prismv1alpha1.Operation, more ...OmegaMatcher) OmegaMatcher {
	return And(append(more, HaveField("Object", t.reference()), HaveField("Operation", operation))...)
}

// patchedBy is causedBy for what thing.patch does.
func patchedBy(t thing, paths ...string) OmegaMatcher {
	return causedBy(t, prismv1alpha1.OperationUpdated, HaveField("Paths", Equal(paths)), HaveField("Manager", "another-tool"))
}

// went matches the clusters before and after, each such as "member1", "member1=3" or "member1+override".
func went(before, after string) OmegaMatcher {
	return WithTransform(func(h happening) [2]string { return [2]string{clustersIn(h.Before), clustersIn(h.After)} }, Equal([2]string{before, after}))
}

func clustersIn(standing *prismv1alpha1.Standing) string {
	if standing == nil {
		return ""
	}
	var clusters []string
	for _, c := range standing.Clusters {
		text := c.Name
		if c.Replicas != nil {
			text += "=" + strconv.Itoa(int(*c.Replicas))
		}
		for _, override := range c.Overrides {
			text += "+" + override.Name
		}
		clusters = append(clusters, text)
	}
	return strings.Join(clusters, " ")
}

// expectHistoryStored waits until the replica leads, and has stored all that it has seen.
func expectHistoryStored(replica *controlplane.Prism) {
	GinkgoHelper()
	Eventually(replica.HistoryStored).WithArguments(ctx).Should(Succeed())
}

// storedHistory returns the text in the history's ConfigMaps.
func storedHistory() (string, error) {
	list, err := kubeClient.CoreV1().ConfigMaps("karmada-system").List(ctx, metav1.ListOptions{LabelSelector: prismv1alpha1.HistoryLabel})
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for _, stored := range list.Items {
		for _, data := range stored.BinaryData {
			unpacked, err := gzip.NewReader(bytes.NewReader(data))
			if err == nil {
				_, err = io.Copy(&text, unpacked) //nolint:gosec // Prism wrote it.
			}
			if err != nil {
				return "", err
			}
		}
	}
	return text.String(), nil
}

// recordWritesOnceConverged is recordPrismWrites for a namespace in which nothing is to change. Earlier specs'
// objects may still be leaving, so the history's writes count only if they store more about this namespace.
func recordWritesOnceConverged(namespace string) func() ([]controlplane.Write, error) {
	GinkgoHelper()
	mentions := func() (int, error) {
		expectHistoryStored(prism)
		text, err := storedHistory()
		return strings.Count(text, strconv.Quote(namespace)), err
	}
	before, err := mentions()
	Expect(err).NotTo(HaveOccurred())
	recorded := recordPrismWrites()
	return func() ([]controlplane.Write, error) {
		after, unread := mentions()
		writes, err := recorded()
		return slices.DeleteFunc(writes, func(w controlplane.Write) bool { return w.OfHistory() && after <= before }), errors.Join(unread, err)
	}
}
