package cause

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// In these tests, @11:58:00 is a time on the day of noon.
var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

func decode[T any](format string, args ...any) (value T) {
	parts := strings.Split(fmt.Sprintf(format, args...), "@")
	for i, part := range parts[1:] {
		parts[i+1] = `"2026-01-01T` + part[:8] + `Z"` + part[8:]
	}
	if err := yaml.Unmarshal([]byte(strings.Join(parts, "")), &value); err != nil {
		panic(err)
	}
	return value
}

func object(apiVersion, kind, metadata, rest string) *unstructured.Unstructured {
	return decode[*unstructured.Unstructured](`{apiVersion: %s, kind: %s, metadata: {name: web, uid: web, %s}, %s}`,
		apiVersion, kind, metadata, rest)
}

// pod returns one of web's, with one container.
func pod(name, metadata, container, status string) corev1.Pod {
	return decode[corev1.Pod](`{metadata: {name: %s, uid: %[1]s, %s
  ownerReferences: [{kind: StatefulSet, name: web, uid: web, controller: true}]},
  spec: {nodeName: n1, restartPolicy: Always, containers: [{name: main, image: "app:1", %s}]}, status: {%s}}`,
		name, metadata, container, status)
}

func event(uid, reason, at, message string) corev1.Event {
	return decode[corev1.Event](`{involvedObject: {uid: %s, fieldPath: "spec.containers{main}"}, type: Warning,
  reason: %s, count: 3, lastTimestamp: @%s, message: %q}`, uid, reason, at, message)
}

func its(status string) string { return "containerStatuses: [{name: main, " + status + "}]" }

func looping(end string) string {
	return its("restartCount: 4, state: {waiting: {reason: CrashLoopBackOff}}, " +
		"lastState: {terminated: {startedAt: @11:57:00, finishedAt: @11:58:00, " + end + "}}")
}

func told(members ...Evidence) (lines []string) {
	for _, c := range Diagnose(noon, members...) {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %d: %s %s", c.Reason, c.Pods(), c.Message, c.Quote)))
	}
	return lines
}

func of(workload *unstructured.Unstructured, pods []corev1.Pod, events ...corev1.Event) Evidence {
	return Evidence{Cluster: "paris", Object: workload, Owner: OwnerOf(workload, nil), Pods: pods, Events: events}
}

const (
	probe    = `Probe: {httpGet: {path: "/ok?token=hunter2", port: 80}, periodSeconds: 10, failureThreshold: 3}`
	ready    = `phase: Running, conditions: [{type: Ready, status: "True"}]`
	creating = "phase: Pending, containerStatuses: [{name: main, state: {waiting: {reason: ContainerCreating}}}]"
	noVolume = `MountVolume.SetUp failed for volume "tls" : secret "tls" not found`
)

var crashing = looping("exitCode: 1, reason: Error, message: the password is hunter2")

func TestEachPodGetsItsOwnCauseAndNoStaleOne(t *testing.T) {
	running := func(since string) string {
		return "phase: Running, " + its("state: {running: {startedAt: @"+since+"}}")
	}
	again := func(since string) string {
		return its("restartCount: 3, state: {running: {startedAt: @" + since + "}}, " +
			"lastState: {terminated: {exitCode: 139, startedAt: @11:50:00, finishedAt: @11:50:20}}")
	}
	unhealthy := func(at, message string) []corev1.Event { return []corev1.Event{event("p", "Unhealthy", at, message)} }
	unmounted := []corev1.Event{
		event("p", "FailedMount", "11:58:00", noVolume),
		event("p", "FailedMount", "11:59:00", "Unable to attach or mount volumes: unmounted volumes=[tls]"),
	}
	for name, c := range map[string]struct {
		container, status string
		events            []corev1.Event
		want              string
	}{
		"a crash, without its logs": {status: crashing, want: "Crashed 1: The container main exits with code 1."},
		"an exit that is clean": {
			status: looping("exitCode: 0"),
			want:   "Crashed 1: The container main exits with code 0, but is meant to keep running.",
		},
		"between two crashes": {
			status: again("11:59:50"), want: "Crashed 1: The container main exits with code 139 (SIGSEGV).",
		},
		"outliving the last crash": {status: again("11:59:00")},
		"memory": {
			container: "resources: {limits: {memory: 64Mi}}", status: looping("exitCode: 137, reason: OOMKilled"),
			want: "OutOfMemory 1: The container main is killed for lack of memory, with a limit of 64Mi.",
		},
		"a command that is missing": {
			status: looping(`exitCode: 128, reason: StartError,
  message: 'exec: "hunter2": executable file not found in $PATH'`),
			want: "CannotStart 1: The container main cannot be started. executable file not found in $PATH",
		},
		"an older kubelet's pull": {
			status: its(`state: {waiting: {reason: ImagePullBackOff, message: 'Back-off pulling image "app:1"'}}`),
			events: []corev1.Event{
				event("p", "Failed", "11:59:00", "Error: ImagePullBackOff"),
				event("p", "Failed", "11:50:00", `Failed to pull image "app:1": rpc error: code = Unknown desc = `+
					`GET https://cdn/b?signature=hunter2 403 Forbidden`),
			},
			want: "ImageNotPulled 1: The container main cannot pull its image app:1. GET https://cdn/b 403 Forbidden",
		},
		"a liveness probe": {
			container: "liveness" + probe, status: looping("exitCode: 137"),
			events: unhealthy("11:57:55", "Liveness probe failed: dial tcp 10.0.0.1:80: connect: connection refused"),
			want: "ProbeFailed 1: The container main is killed for failing its liveness probe (GET /ok on port 80). " +
				"connection refused",
		},
		"a liveness probe of an earlier run": {
			container: "liveness" + probe, status: crashing, events: unhealthy("11:30:00", "Liveness probe failed: "),
			want: "Crashed 1: The container main exits with code 1.",
		},
		"a readiness probe, without its output": {
			container: "readiness" + probe, status: running("11:50:00"),
			events: unhealthy("11:59:00", "Readiness probe failed: hunter2"),
			want:   "ProbeFailed 1: The container main fails its readiness probe (GET /ok on port 80).",
		},
		"a readiness probe while starting": {
			container: "readiness" + probe, status: running("11:59:45"),
			events: unhealthy("11:59:50", "Readiness probe failed: "),
		},
		"a startup probe that has time left": {
			container: "readiness" + probe, status: its("started: false, state: {running: {startedAt: @11:50:00}}"),
		},
		"well again":    {status: ready, events: unmounted},
		"being created": {status: creating},
		"a volume": {
			status: creating, events: unmounted, want: "VolumeNotReady 1: A volume cannot be mounted. " + noVolume,
		},
		"a volume that has been mounted since": {
			status: creating + `, conditions: [{type: PodReadyToStartContainers, status: "True"}]`, events: unmounted,
		},
		"a volume that was mounted before a long pull": {
			status: creating, events: append(unmounted[:2:2], event("p", "Pulling", "11:59:00", "Pulling image")),
		},
		"a taint": {
			status: `conditions: [{type: PodScheduled, reason: Unschedulable,
  message: "1 node(s) had untolerated taint {example.com/gpu: yes}."}]`,
			want: "NoNodeFits 1: No node can take the pod. 1 node(s) had untolerated taint example.com/gpu.",
		},
		"the volume of an earlier pod of the name": {
			status: creating, events: []corev1.Event{event("earlier", "FailedMount", "11:59:00", noVolume)},
		},
		"a scheduling gate": {status: `conditions: [{type: PodScheduled, status: "False", reason: SchedulingGated}]`},
		"a lost node": {
			status: `phase: Running, conditions: [{type: Ready, status: "False", lastTransitionTime: @11:59:00}], ` +
				its("ready: true"),
			events: []corev1.Event{event("p", "NodeNotReady", "11:59:00", "Node is not ready")},
			want:   "NodeNotReady 1: The pod's node is not ready.",
		},
		"an eviction": {
			status: "phase: Failed, reason: Evicted, message: Low on disk., conditions: [{lastTransitionTime: @11:59:00}]",
			want:   "Evicted 1: The node evicted the pod. Low on disk.",
		},
		"an eviction long ago": {status: "phase: Failed, reason: Evicted, conditions: [{lastTransitionTime: @09:00:00}]"},
	} {
		t.Run(name, func(t *testing.T) {
			e := of(object("apps/v1", "StatefulSet", "", ""), []corev1.Pod{pod("p", "", c.container, c.status)}, c.events...)
			NewWithT(t).Expect(strings.Join(told(e), "\n")).To(Equal(c.want))
		})
	}
}

func TestACauseIsSaidOnceWhateverItsFigures(t *testing.T) {
	in := func(cluster string, messages ...string) Evidence {
		e := of(object("apps/v1", "StatefulSet", "", ""), nil)
		e.Cluster = cluster
		for i, message := range messages {
			e.Pods = append(e.Pods, pod(fmt.Sprint(cluster, i), "", "",
				fmt.Sprintf(`conditions: [{type: PodScheduled, reason: Unschedulable, message: %q}]`, message)))
		}
		return e
	}
	const few, many = "0/3 nodes: 3 Insufficient cpu.", "0/40 nodes: 40 Insufficient cpu. preemption: none"
	NewWithT(t).Expect(Diagnose(noon, in("oslo", "0/1 nodes: 1 taint."), in("paris", few, few), in("rome", many))).
		To(HaveExactElements(
			And(HaveField("Quote", few), HaveField("Clusters", []Place{{"paris", 2, "paris0"}, {"rome", 1, "rome0"}})),
			HaveField("Clusters", []Place{{"oslo", 1, "oslo0"}})))
}

func TestOnlyAnObjectsPresentPodsAreBlamed(t *testing.T) {
	g := NewWithT(t)
	old := []corev1.Pod{pod("web-0", `labels: {controller-revision-hash: a, pod-template-generation: "1"},`, "", crashing)}
	set := func(spec string) *unstructured.Unstructured {
		return object("apps/v1", "StatefulSet", "", "status: {updateRevision: b}, spec: {"+spec+"}")
	}
	daemons := func(generation string) *unstructured.Unstructured {
		return object("apps/v1", "DaemonSet", `annotations: {deprecated.daemonset.template.generation: "`+generation+`"}`, "")
	}
	blamed := ConsistOf(HavePrefix("Crashed 1"))
	g.Expect(told(of(set("podManagementPolicy: Parallel"), old))).To(BeEmpty())
	g.Expect(told(of(set("podManagementPolicy: OrderedReady"), old))).To(ConsistOf(HavePrefix("OldPodInTheWay 1")))
	g.Expect(told(of(set("updateStrategy: {rollingUpdate: {partition: 1}}"), old))).To(blamed)
	g.Expect(told(of(daemons("1"), old))).To(blamed)
	g.Expect(told(of(daemons("2"), old))).To(BeEmpty())

	unseen := object("apps/v1", "StatefulSet", "generation: 2", "status: {observedGeneration: 1}")
	g.Expect(told(of(unseen, old))).To(BeEmpty())
	namesake := daemons("1")
	namesake.SetUID("later")
	g.Expect(told(of(namesake, old))).To(BeEmpty())

	replaced := []corev1.Pod{
		pod("a", "creationTimestamp: @11:55:00,", "", "phase: Failed, reason: Evicted"),
		pod("b", "creationTimestamp: @11:59:00,", "", ready),
	}
	g.Expect(told(of(object("batch/v1", "Job", "", ""), replaced))).To(BeEmpty())
	attempt := []corev1.Pod{pod("a", "creationTimestamp: @09:00:00,", "", "phase: Failed, reason: Evicted")}
	g.Expect(told(of(object("batch/v1", "Job", "", ""), attempt))).To(ConsistOf(HavePrefix("Evicted 1")))
	failed := object("batch/v1", "Job", "", `status: {conditions: [{type: Failed, status: "True"}]}`)
	g.Expect(told(of(failed, replaced))).To(ConsistOf(HavePrefix("Evicted 1")))
}

func TestARollbackMakesAnOldReplicaSetTheOwner(t *testing.T) {
	set := func(owner, revision, made string) unstructured.Unstructured {
		return *object("apps/v1", "ReplicaSet", fmt.Sprintf(`creationTimestamp: @%s,
  ownerReferences: [{uid: %s, controller: true}],
  annotations: {deployment.kubernetes.io/revision: %q}`, made, owner, revision), "")
	}
	sets := []unstructured.Unstructured{
		set("web", "9", "11:00:00"), set("web", "10", "10:00:00"), set("other", "11", "11:30:00"),
	}
	NewWithT(t).Expect(OwnerOf(object("apps/v1", "Deployment", "", ""), sets)).To(BeIdenticalTo(&sets[1]))
}

func TestARefusalLastsUntilAPodIsMade(t *testing.T) {
	g := NewWithT(t)
	refusal := event("web", "FailedCreate", "11:58:00",
		`create Pod web-1 in StatefulSet web failed error: pods "web-1" is forbidden: no`)
	with := func(replicas, made string) Evidence {
		set := object("apps/v1", "StatefulSet", "", "spec: {replicas: "+replicas+"}, status: {replicas: 1}")
		return of(set, []corev1.Pod{pod("web-0", "creationTimestamp: @"+made+",", "", ready)}, refusal)
	}
	g.Expect(told(with("2", "11:58:00"))).To(ConsistOf("PodsRefused 0: The member refuses its pods. no"))
	g.Expect(told(with("2", "11:59:00"))).To(BeEmpty())
	g.Expect(told(with("1", "11:58:00"))).To(BeEmpty())
}

func TestOtherKindsGetTheirOwnRecentWarnings(t *testing.T) {
	NewWithT(t).Expect(told(of(object("v1", "Service", "", "spec: {selector: {app: web}}"), nil,
		event("web", "SyncLoadBalancerFailed", "11:50:00", "earlier"),
		event("web", "SyncLoadBalancerFailed", "11:59:00", "no address is left"),
		event("web", "FailedToUpdateEndpoint", "10:00:00", "long ago"),
	))).To(ConsistOf(`WarningInMember 0: The member has lately reported "SyncLoadBalancerFailed". no address is left`))
}

func TestPodsAloneGiveTheNewestRevisionOfTheRightOwner(t *testing.T) {
	g := NewWithT(t)
	infer := func(image string) Evidence {
		pods := []corev1.Pod{
			pod("old", "creationTimestamp: @11:00:00, labels: {controller-revision-hash: a},", "", crashing),
			pod("new", "creationTimestamp: @11:30:00, labels: {controller-revision-hash: b},", "", looping("exitCode: 2")),
			pod("others", "creationTimestamp: @11:40:00,", "", crashing),
		}
		pods[2].OwnerReferences[0].Name = "web2"
		manifest := object("apps/v1", "StatefulSet", "", `spec: {template: {spec: {containers: [{image: "`+image+`"}]}}}`)
		return Infer("paris", manifest, true, pods)
	}
	g.Expect(told(infer("app:1"))).To(ConsistOf("Crashed 1: The container main exits with code 2."))
	g.Expect(told(infer("app:2"))).To(BeEmpty())
}
