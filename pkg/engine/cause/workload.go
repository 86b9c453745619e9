package cause

import (
	"fmt"
	"regexp"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// Witnesses returns the objects and the pods whose Events may tell more than statuses do.
func (e Evidence) Witnesses() (objects, pods []types.UID) {
	for i := range e.Pods {
		if pod := &e.Pods[i]; e.owns(pod) && isUnwell(pod) && eventsMayExplain(pod) {
			pods = append(pods, pod.UID)
		}
	}
	if kindOf(e.Object) == cronJob || e.isOtherKind() {
		objects = append(objects, e.Object.GetUID())
	}
	if e.lacksPods() {
		objects = append(objects, e.Owner.GetUID())
	}
	return objects, pods
}

func (e Evidence) isOtherKind() bool {
	return kindOf(e.Object) != barePod && !MakesPods(e.Object.GroupVersionKind().GroupKind())
}

func (e Evidence) faults(now time.Time) []fault {
	if c := conditionOf(e.Object, "Progressing"); c.Reason == "ReplicaSetCreateError" {
		// The pods that there are, are of an earlier revision.
		return []fault{{reason: PodsRefused, message: "The member refuses its ReplicaSet.", quote: c.Message}}
	}
	told := byObject(e.Events)
	faults := slices.Concat(e.refusals(now, told), e.podFaults(now, told))
	if len(faults) == 0 && kindOf(e.Object) == cronJob && has(e.Owner, "Failed") {
		quote := conditionOf(e.Owner, "Failed").Message
		return []fault{{reason: JobFailed, message: "Its latest Job failed.", quote: quote}}
	}
	if e.isOtherKind() {
		faults = append(faults, warnings(now, told[e.Object.GetUID()])...)
	}
	return faults
}

func (e Evidence) podFaults(now time.Time, told map[types.UID]events) (faults []fault) {
	if e.Owner != nil && kindOf(e.Owner) == job && has(e.Owner, "Complete") {
		return nil
	}
	for i := range e.Pods {
		pod := &e.Pods[i]
		if !e.owns(pod) || !isUnwell(pod) || pod.Status.Phase == corev1.PodFailed && e.isPast(now, pod) {
			continue
		}
		found := patient{pod, told[pod.UID], now}.faults()
		if e.replaces(pod) {
			ordered := text(e.Object, "spec", "podManagementPolicy") == string(appsv1.OrderedReadyPodManagement)
			if len(found) == 0 || !ordered {
				continue
			}
			found = []fault{{
				reason:  OldPodInTheWay,
				message: "A pod of an earlier revision is broken, and holds up the rollout. Delete it in the member.",
			}}
		}
		for _, f := range found {
			f.pod = pod.Name
			faults = append(faults, f)
		}
	}
	return faults
}

// isPast reports whether a failed pod, which stays until it is collected, no longer bears on its owner.
func (e Evidence) isPast(now time.Time, failed *corev1.Pod) bool {
	if failed.UID == e.Object.GetUID() || has(e.Owner, "Failed") {
		return false
	}
	ended := failed.CreationTimestamp.Time
	for _, c := range failed.Status.Conditions {
		if c.LastTransitionTime.After(ended) {
			ended = c.LastTransitionTime.Time
		}
	}
	// A Job's failures count against it for good.
	expired := now.Sub(ended) > recent && kindOf(e.Owner) != job
	return expired || slices.ContainsFunc(e.Pods, func(other corev1.Pod) bool {
		return e.owns(&other) && isReady(&other) && other.CreationTimestamp.After(failed.CreationTimestamp.Time)
	})
}

// lacksPods reports whether the owner, by its status, wants more pods than it has made. A ReplicaSet says why itself.
func (e Evidence) lacksPods() bool {
	if e.Owner == nil {
		return false
	}
	count := func(path ...string) int64 { return number(e.Owner, path...) }
	switch kindOf(e.Owner) {
	case statefulSet:
		return count("status", "replicas") < count("spec", "replicas")
	case daemonSet:
		return count("status", "currentNumberScheduled") < count("status", "desiredNumberScheduled")
	case job:
		wanted := count("spec", "parallelism")
		if completions := count("spec", "completions"); completions > 0 {
			wanted = min(wanted, completions-count("status", "succeeded"))
		}
		idle := has(e.Owner, "Complete") || has(e.Owner, "Failed") || has(e.Owner, "Suspended")
		return !idle && count("status", "active") < wanted
	}
	return false
}

// refusedPod matches the start of a refusal, which names a pod that never was.
var refusedPod = regexp.MustCompile(`^.*?pods "[^"]*" is forbidden: |^.*?(Error creating( job)?|failed error): `)

func (e Evidence) refusals(now time.Time, told map[types.UID]events) (faults []fault) {
	refuse := func(what, quote string) {
		quote = refusedPod.ReplaceAllString(quote, "")
		message := "The member refuses its " + what + "."
		faults = append(faults, fault{reason: PodsRefused, message: message, quote: quote})
	}
	// A refusal is over once something has been made after it.
	last := func(of *unstructured.Unstructured, made time.Time) *corev1.Event {
		event := told[of.GetUID()].latest("FailedCreate", made, nil)
		if event != nil && now.Sub(lastSeen(event)) <= recent {
			return event
		}
		return nil
	}
	if has(e.Owner, "ReplicaFailure") && conditionOf(e.Owner, "ReplicaFailure").Reason == "FailedCreate" {
		refuse("pods", conditionOf(e.Owner, "ReplicaFailure").Message)
	}
	var made time.Time
	if e.lacksPods() {
		for i := range e.Pods {
			if pod := &e.Pods[i]; e.owns(pod) && pod.CreationTimestamp.After(made) {
				made = pod.CreationTimestamp.Time
			}
		}
		if event := last(e.Owner, made); event != nil {
			refuse("pods", event.Message)
		}
	}
	if kindOf(e.Object) == cronJob {
		if e.Owner != nil {
			made = e.Owner.GetCreationTimestamp().Time
		}
		if event := last(e.Object, made); event != nil {
			refuse("Jobs", event.Message)
		}
	}
	return faults
}

// warnings returns the latest of each kind, for an object whose workings Prism does not know.
func warnings(now time.Time, own events) (faults []fault) {
	const most = 3
	said := map[string]bool{}
	for _, event := range own {
		// A claim that no volume fits gets only a Normal Event.
		warns := event.Type == corev1.EventTypeWarning || event.Reason == "FailedBinding"
		if warns && !said[event.Reason] && len(said) < most && now.Sub(lastSeen(event)) <= recent {
			said[event.Reason] = true
			message := fmt.Sprintf("The member has lately reported %.64q.", event.Reason)
			faults = append(faults, fault{reason: WarningInMember, message: message, quote: event.Message})
		}
	}
	return faults
}
