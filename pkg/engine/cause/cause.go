// Package cause says why a member's copy of an object does not run, from the member's own pods and Events.
package cause

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
)

// Reason is a kind of cause.
type Reason string

// Values of Reason. More may be added.
const (
	ImageNotPulled  Reason = "ImageNotPulled"
	Crashed         Reason = "Crashed"
	OutOfMemory     Reason = "OutOfMemory"
	ProbeFailed     Reason = "ProbeFailed"
	CannotStart     Reason = "CannotStart"
	BadConfig       Reason = "BadConfig"
	VolumeNotReady  Reason = "VolumeNotReady"
	NoNodeFits      Reason = "NoNodeFits"
	NodeNotReady    Reason = "NodeNotReady"
	Evicted         Reason = "Evicted"
	PodsRefused     Reason = "PodsRefused"
	OldPodInTheWay  Reason = "OldPodInTheWay"
	JobFailed       Reason = "JobFailed"
	WarningInMember Reason = "WarningInMember"
)

// recent is how long a past failure counts. Controllers that still fail try again sooner.
const recent = 20 * time.Minute

// Cause is one thing that is wrong, wherever it is.
type Cause struct {
	Reason Reason `json:"reason"`
	// Message is in Prism's words.
	Message string `json:"message"`
	// Quote is in the words of the first cluster.
	Quote string `json:"quote,omitempty"`
	// Clusters are where it was found.
	Clusters []Place `json:"clusters"`
}

// Place is a cluster that has a cause.
type Place struct {
	Name string `json:"name"`
	// Pods counts those that have it, and Pod names one.
	Pods int    `json:"pods,omitempty"`
	Pod  string `json:"pod,omitempty"`
}

// Evidence is what was read in one member. It may hold others' pods and Events too.
type Evidence struct {
	Cluster string
	Object  *unstructured.Unstructured
	// Owner makes the object's present pods. See OwnerOf.
	Owner  *unstructured.Unstructured
	Pods   []corev1.Pod
	Events []corev1.Event
}

// Diagnose returns each cause once, the commonest first.
func Diagnose(now time.Time, members ...Evidence) []Cause {
	var causes []Cause
	index := map[string]int{}
	for _, member := range members {
		about := model.Key{Group: member.Object.GroupVersionKind().Group, Kind: member.Object.GetKind()}
		for _, f := range member.faults(now) {
			f.quote = tidy(about, f.quote)
			key := f.identity()
			if _, known := index[key]; !known {
				index[key] = len(causes)
				causes = append(causes, Cause{Reason: f.reason, Message: f.message, Quote: f.quote})
			}
			causes[index[key]].add(member.Cluster, f.pod)
		}
	}
	slices.SortStableFunc(causes, func(a, b Cause) int { return cmp.Compare(b.Pods(), a.Pods()) })
	return causes
}

// Pods counts those that have the cause.
func (c *Cause) Pods() (count int) {
	for _, place := range c.Clusters {
		count += place.Pods
	}
	return count
}

func (c *Cause) add(cluster, pod string) {
	if len(c.Clusters) == 0 || c.Clusters[len(c.Clusters)-1].Name != cluster {
		c.Clusters = append(c.Clusters, Place{Name: cluster, Pod: pod})
	}
	if pod != "" {
		c.Clusters[len(c.Clusters)-1].Pods++
	}
}

// fault is a cause in one pod, or in the object itself.
type fault struct {
	reason              Reason
	message, quote, pod string
}

var (
	addressesAndIDs = regexp.MustCompile(`\d+(\.\d+){3}(:\d+)?|\[[0-9a-f:]+\](:\d+)?|[0-9a-f-]{32,}`)
	amounts         = regexp.MustCompile(`\d[\w.]*`)
	// A registry may redirect to a URL that is signed.
	urlQueries = regexp.MustCompile(`(https?://[^\s"?]+)\?[^\s"]+`)
)

// identity leaves out what differs between pods and clusters that have the same trouble.
func (f fault) identity() string {
	quote := f.quote
	if f.pod != "" {
		quote = strings.ReplaceAll(quote, f.pod, "")
	}
	quote = addressesAndIDs.ReplaceAllString(quote, "")
	if f.reason == NoNodeFits || f.reason == Evicted || f.reason == PodsRefused {
		quote = amounts.ReplaceAllString(quote, "")
	}
	return f.message + "\n" + quote
}

func tidy(about model.Key, quote string) string {
	quote = strings.TrimPrefix(quote, "(combined from similar events): ")
	return redact.Error(about, urlQueries.ReplaceAllString(strings.TrimSpace(quote), "$1"))
}

// events are those of one object, the latest first.
type events []*corev1.Event

// byObject goes by UID, as an earlier object may have had the same name.
func byObject(all []corev1.Event) map[types.UID]events {
	sorted := map[types.UID]events{}
	for i := range all {
		sorted[all[i].InvolvedObject.UID] = append(sorted[all[i].InvolvedObject.UID], &all[i])
	}
	for _, own := range sorted {
		slices.SortStableFunc(own, func(a, b *corev1.Event) int { return lastSeen(b).Compare(lastSeen(a)) })
	}
	return sorted
}

// latest returns the last Event since a time that has a reason and passes a test, or nil.
func (all events) latest(reason string, since time.Time, passes func(*corev1.Event) bool) *corev1.Event {
	for _, event := range all {
		if event.Reason == reason && !lastSeen(event).Before(since) && (passes == nil || passes(event)) {
			return event
		}
	}
	return nil
}

func lastSeen(event *corev1.Event) time.Time {
	if event.Series != nil {
		return event.Series.LastObservedTime.Time
	}
	if !event.LastTimestamp.IsZero() {
		return event.LastTimestamp.Time
	}
	return event.EventTime.Time
}
