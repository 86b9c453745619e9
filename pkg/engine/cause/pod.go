package cause

import (
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// patient is a pod that is not well, with its Events.
type patient struct {
	*corev1.Pod
	events events
	now    time.Time
}

func podCondition(pod *corev1.Pod, name corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == name {
			return condition
		}
	}
	return corev1.PodCondition{}
}

func isReady(pod *corev1.Pod) bool {
	return podCondition(pod, corev1.PodReady).Status == corev1.ConditionTrue
}

func isUnwell(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && pod.Status.Phase != corev1.PodSucceeded && !isReady(pod)
}

// eventsMayExplain is false of a pod whose status says all.
func eventsMayExplain(pod *corev1.Pod) bool {
	if pod.Spec.NodeName == "" || pod.Status.Phase == corev1.PodFailed {
		return false
	}
	unready := slices.DeleteFunc(containersOf(pod), func(c container) bool { return c.status.Ready })
	return len(unready) == 0 || slices.ContainsFunc(unready, func(c container) bool {
		settled := c.waitsFor("CrashLoopBackOff") && c.LivenessProbe == nil && c.StartupProbe == nil
		return !settled && !c.waitsFor("CreateContainerConfigError")
	})
}

var (
	// schedulerAsides matches what the scheduler adds to every refusal.
	schedulerAsides = regexp.MustCompile(` (no new claims to deallocate,|preemption: ).*`)
	// An older scheduler names a taint in braces, which would be masked as an object.
	taints = regexp.MustCompile(`taint \{([\w./-]+): [\w.-]*\}`)
)

func (p patient) faults() []fault {
	if scheduled := podCondition(p.Pod, corev1.PodScheduled); scheduled.Reason == corev1.PodReasonUnschedulable {
		quote := taints.ReplaceAllString(schedulerAsides.ReplaceAllString(scheduled.Message, ""), "taint $1")
		if strings.Contains(strings.ToLower(quote), "persistentvolumeclaim") {
			return []fault{{reason: VolumeNotReady, message: "The pod waits for a claim.", quote: quote}}
		}
		return []fault{{reason: NoNodeFits, message: "No node can take the pod.", quote: quote}}
	}
	if p.Status.Phase == corev1.PodFailed {
		switch disrupted := podCondition(p.Pod, corev1.DisruptionTarget); {
		case p.Status.Reason == "Evicted":
			return []fault{{reason: Evicted, message: "The node evicted the pod.", quote: p.Status.Message}}
		case p.Status.Reason != "":
			quote := p.Status.Reason + ": " + p.Status.Message
			return []fault{{reason: Evicted, message: "The node ended or rejected the pod.", quote: quote}}
		case disrupted.Status == corev1.ConditionTrue:
			return []fault{{reason: Evicted, message: "The pod was evicted.", quote: disrupted.Message}}
		}
	}
	var faults []fault
	for _, c := range containersOf(p.Pod) {
		if f := p.faultOf(c); f != nil {
			faults = append(faults, *f)
		}
	}
	if slices.ContainsFunc(faults, func(f fault) bool { return f.reason == ImageNotPulled }) {
		if event := p.lately("FailedToRetrieveImagePullSecret", nil); event != nil {
			missing := fault{reason: BadConfig, message: "An imagePullSecret is missing.", quote: event.Message}
			faults = append(faults, missing)
		}
	}
	if len(faults) > 0 {
		return faults
	}
	return p.nodeFaults()
}

func (p patient) lately(reason string, passes func(*corev1.Event) bool) *corev1.Event {
	return p.events.latest(reason, p.now.Add(-recent), passes)
}

// nodeFaults are about what the node does around the containers.
func (p patient) nodeFaults() []fault {
	containers := containersOf(p.Pod)
	if p.Status.Phase == corev1.PodRunning {
		since := podCondition(p.Pod, corev1.PodReady).LastTransitionTime.Time
		// A node that is lost leaves its containers' statuses as they were.
		frozen := !slices.ContainsFunc(containers, func(c container) bool { return !c.status.Ready })
		if frozen && p.events.latest("NodeNotReady", since, nil) != nil {
			return []fault{{reason: NodeNotReady, message: "The pod's node is not ready."}}
		}
		return nil
	}
	begun := slices.ContainsFunc(containers, func(c container) bool { return c.status.State.Waiting == nil })
	if begun || podCondition(p.Pod, corev1.PodReadyToStartContainers).Status == corev1.ConditionTrue {
		return nil
	}
	// An older kubelet updates no status during a pull, which it begins once the volumes and the sandbox are there.
	if pull := p.events.latest("Pulling", time.Time{}, nil); pull != nil {
		p.events = slices.DeleteFunc(slices.Clone(p.events), func(event *corev1.Event) bool {
			return !lastSeen(event).After(lastSeen(pull))
		})
	}
	// Volumes come before the sandbox, so a failure of that shows that they are mounted.
	if event := p.lately("FailedCreatePodSandBox", nil); event != nil {
		return []fault{{reason: CannotStart, message: "The node cannot set up the pod.", quote: event.Message}}
	}
	// A kubelet that has yet to fill its cache fails once or twice.
	lasting := func(event *corev1.Event) bool {
		return !strings.Contains(event.Message, "failed to sync") && !strings.HasSuffix(event.Message, "not registered")
	}
	specific := func(event *corev1.Event) bool {
		return lasting(event) && !strings.HasPrefix(event.Message, "Unable to attach or mount volumes")
	}
	for _, event := range []*corev1.Event{
		p.lately("FailedMount", specific), p.lately("FailedAttachVolume", nil), p.lately("FailedMount", lasting),
	} {
		if event != nil {
			return []fault{{reason: VolumeNotReady, message: "A volume cannot be mounted.", quote: event.Message}}
		}
	}
	return nil
}
