package cause

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// container is one that has a status.
type container struct {
	*corev1.Container
	status *corev1.ContainerStatus
	init   bool
}

func containersOf(pod *corev1.Pod) (all []container) {
	pair := func(specs []corev1.Container, statuses []corev1.ContainerStatus, init bool) {
		for i := range specs {
			at := slices.IndexFunc(statuses, func(s corev1.ContainerStatus) bool { return s.Name == specs[i].Name })
			if at >= 0 {
				all = append(all, container{&specs[i], &statuses[at], init})
			}
		}
	}
	pair(pod.Spec.InitContainers, pod.Status.InitContainerStatuses, true)
	pair(pod.Spec.Containers, pod.Status.ContainerStatuses, false)
	return all
}

func (c container) waitsFor(reasons ...string) bool {
	return c.status.State.Waiting != nil && slices.Contains(reasons, c.status.State.Waiting.Reason)
}

func (c container) fault(reason Reason, quote, format string, args ...any) *fault {
	subject := "The container "
	if c.init {
		subject = "The init container "
	}
	return &fault{reason: reason, quote: quote, message: subject + c.Name + " " + fmt.Sprintf(format, args...) + "."}
}

// about returns a test for the container's Events that start with some text.
func (c container) about(start string) func(*corev1.Event) bool {
	return func(e *corev1.Event) bool {
		return strings.HasSuffix(e.InvolvedObject.FieldPath, "{"+c.Name+"}") && strings.HasPrefix(e.Message, start)
	}
}

// Termination messages and the output of commands may hold logs, and the runtime's errors the environment. Any may
// hold a Secret's value, so only these phrases are passed on.
var harmless = regexp.MustCompile(`executable file not found in \$PATH|no such file or directory|permission denied|` +
	`exec format error|not a directory|read-only file system|no command specified|memory limit too low|` +
	`HTTP probe failed with statuscode: \d{3}\b|connection refused|connection reset by peer|no route to host|` +
	`context deadline exceeded|i/o timeout|timed out|server gave HTTP response to HTTPS client|NOT_SERVING`)

func (p patient) faultOf(c container) *fault {
	state, last := c.status.State, c.status.LastTerminationState.Terminated
	switch {
	case c.status.Ready && p.Status.Phase != corev1.PodFailed:
		return nil
	case c.waitsFor("ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull", "ImageInspectError",
		"RegistryUnavailable", "SignatureValidationFailed"):
		return c.fault(ImageNotPulled, p.registryAnswer(c), "cannot pull its image %s", c.Image)
	case c.waitsFor("CreateContainerConfigError"):
		quote, _, _ := strings.Cut(state.Waiting.Message, " (pod: ")
		return c.fault(BadConfig, quote, "cannot be configured")
	case c.waitsFor("CreateContainerError", "RunContainerError"):
		return c.fault(CannotStart, harmless.FindString(state.Waiting.Message), "cannot be started")
	case c.waitsFor("PostStartHookError"):
		return c.fault(CannotStart, "", "fails in its postStart hook")
	case c.waitsFor("CrashLoopBackOff") && last == nil:
		return c.fault(Crashed, "", "keeps exiting")
	case c.waitsFor("CrashLoopBackOff"):
		return p.ending(c, last)
	case state.Terminated != nil:
		sidecar := c.init && c.RestartPolicy != nil
		mustStay := (sidecar || !c.init) && p.Spec.RestartPolicy == corev1.RestartPolicyAlways
		stopped := sidecar && p.Status.Phase == corev1.PodFailed
		if stopped || state.Terminated.ExitCode == 0 && (!mustStay || last == nil) {
			// It has done its work, or was stopped with the pod.
			return nil
		}
		return p.ending(c, state.Terminated)
	case state.Running != nil && p.isBetweenCrashes(c):
		return p.ending(c, last)
	case state.Running != nil:
		return p.unreadiness(c)
	}
	return nil
}

// isBetweenCrashes is true of a container that keeps ending early, and has yet to outlive its last run.
func (p patient) isBetweenCrashes(c container) bool {
	// A kubelet forgets its back-off after a run this long.
	const early = 10 * time.Minute
	last := c.status.LastTerminationState.Terminated
	if last == nil || c.status.RestartCount < 2 {
		return false
	}
	lived := last.FinishedAt.Sub(last.StartedAt.Time)
	return lived < early && p.now.Sub(c.status.State.Running.StartedAt.Time) <= lived+5*time.Second
}

// pullWrapping matches what the kubelet and the runtime put before the registry's answer.
var pullWrapping = regexp.MustCompile(`^((Back-off pulling|[Ff]ailed to pull( and unpack)?) image "[^"]*"(: |$)|` +
	`ErrImagePull: |rpc error: code = \w+ desc = |failed to resolve (reference "[^"]*"|image): )+`)

func (p patient) registryAnswer(c container) string {
	answer := pullWrapping.ReplaceAllString(c.status.State.Waiting.Message, "")
	// While it backs off, an older kubelet has the answer only in an Event.
	event := p.events.latest("Failed", time.Time{}, c.about(fmt.Sprintf("Failed to pull image %q", c.Image)))
	if answer == "" && event != nil {
		return pullWrapping.ReplaceAllString(event.Message, "")
	}
	return answer
}

var signals = map[int32]string{134: " (SIGABRT)", 137: " (SIGKILL)", 139: " (SIGSEGV)", 143: " (SIGTERM)"}

func (p patient) ending(c container, end *corev1.ContainerStateTerminated) *fault {
	switch limit := c.Resources.Limits.Memory(); {
	case end.Reason == "OOMKilled" && limit.IsZero():
		return c.fault(OutOfMemory, "", "is killed for lack of memory, and has no limit of its own")
	case end.Reason == "OOMKilled":
		return c.fault(OutOfMemory, "", "is killed for lack of memory, with a limit of %s", limit)
	case end.Reason == "StartError" || end.Reason == "ContainerCannotRun":
		return c.fault(CannotStart, harmless.FindString(end.Message), "cannot be started")
	case end.Reason == "ContainerStatusUnknown":
		// Its exit code is made up.
		return nil
	}
	for _, kill := range []struct {
		name  string
		probe *corev1.Probe
	}{{"Liveness", c.LivenessProbe}, {"Startup", c.StartupProbe}} {
		event := p.events.latest("Unhealthy", end.StartedAt.Time, c.about(kill.name+" probe"))
		if kill.probe == nil || event == nil {
			continue
		}
		// A container that ends by itself may fail a probe too, but not for long enough to be killed.
		needed := seconds(kill.probe.InitialDelaySeconds + kill.probe.PeriodSeconds*(kill.probe.FailureThreshold-1))
		if event.Count >= kill.probe.FailureThreshold && end.FinishedAt.Sub(end.StartedAt.Time) >= needed {
			return c.fault(ProbeFailed, harmless.FindString(event.Message), "is killed for failing its %s probe (%s)",
				strings.ToLower(kill.name), describe(kill.probe))
		}
	}
	if end.ExitCode == 0 {
		return c.fault(Crashed, "", "exits with code 0, but is meant to keep running")
	}
	return c.fault(Crashed, "", "exits with code %d%s", end.ExitCode, signals[end.ExitCode])
}

// unreadiness blames a running container once it has had the time that its own probes allow.
func (p patient) unreadiness(c container) *fault {
	probe, started := c.ReadinessProbe, c.status.State.Running.StartedAt.Time
	if probe == nil || c.status.Started != nil && !*c.status.Started {
		return nil
	}
	allowed := seconds(probe.InitialDelaySeconds + probe.PeriodSeconds*probe.FailureThreshold)
	event := p.events.latest("Unhealthy", started, c.about("Readiness probe"))
	if first := c.StartupProbe; first != nil && event == nil {
		// It may have only just passed that.
		allowed += seconds(first.InitialDelaySeconds + first.PeriodSeconds*first.FailureThreshold)
	}
	if p.now.Sub(started) <= allowed {
		return nil
	}
	message := cmp.Or(event, &corev1.Event{}).Message
	return c.fault(ProbeFailed, harmless.FindString(message), "fails its readiness probe (%s)", describe(probe))
}

func seconds(count int32) time.Duration { return time.Duration(count) * time.Second }

func describe(probe *corev1.Probe) string {
	switch {
	case probe.HTTPGet != nil:
		path, _, _ := strings.Cut(probe.HTTPGet.Path, "?")
		return fmt.Sprintf("GET %s on port %s", path, probe.HTTPGet.Port.String())
	case probe.TCPSocket != nil:
		return "TCP on port " + probe.TCPSocket.Port.String()
	case probe.GRPC != nil:
		return fmt.Sprintf("gRPC on port %d", probe.GRPC.Port)
	}
	return "a command"
}
