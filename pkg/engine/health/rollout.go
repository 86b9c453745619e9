package health

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/util/duration"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/model"
)

// Karmada does not collect a workload's conditions, so time tells a start from a crash.
const (
	// startWait is for pods to get ready, on top of the delays that the manifest asks for.
	startWait = 30 * time.Second
	// provisionWait is for a load balancer or a volume.
	provisionWait = 5 * time.Minute
	// progressDeadline is Kubernetes' default for progressDeadlineSeconds.
	progressDeadline = 10 * time.Minute
)

// oldPodsRemain is true in a rollout. Karmada calls a Deployment healthy as soon as it has
// enough new pods and enough available ones, though the available ones may all be old.
func oldPodsRemain(work *model.Work) bool {
	r := &work.Exchange.Report
	ownKind := work.Identity.Group == "apps"
	return !r.Settled() && (ownKind || r.Verdict != "Healthy")
}

// unobserved reports whether the member's controller has yet to act on its object's generation.
func unobserved(work *model.Work) bool {
	r := &work.Exchange.Report
	if r.ObservedGeneration > 0 {
		return r.ObservedGeneration < r.Generation
	}
	// Karmada does not collect a StatefulSet's observedGeneration.
	return work.Identity.Group == "apps" && r.Verdict != "Healthy" && r.Replicas == 0
}

// unready tells what is on its way from what has failed.
func (x *reading) unready(work *model.Work) verdict {
	report, history := &work.Exchange.Report, &work.Exchange.History
	spec := gjson.GetBytes(work.Manifest.JSON(), "spec")
	deadline := cmp.Or(seconds(spec.Get("progressDeadlineSeconds")), progressDeadline)
	stuck := func(how string) verdict {
		if x.before(history.ProgressAt, deadline) {
			return progressing(how)
		}
		return x.unhealthy(work, finding.RolloutStuck, fmt.Sprintf("%s, and no progress for %s", how, duration.HumanDuration(deadline)))
	}
	switch rolling := oldPodsRemain(work); {
	case unobserved(work):
		return stuck("the member's controller has not acted on it")
	case rolling && heldBack(spec):
		return progressing(updated(work) + ", and its spec holds the rollout back")
	case rolling && report.Ready != 0:
		return stuck(updated(work))
	}
	reason, how := finding.Unhealthy, "Karmada's interpreter judges it unhealthy"+because(report)
	if report.Verdict == "Healthy" {
		how = "its status says that it is not ready" + because(report)
	}
	if report.Ready != model.NoCount && report.Replicas != model.NoCount {
		reason, how = finding.ReplicasNotReady, fmt.Sprintf("%d of %d replicas are ready", report.Ready, wanted(work))
		if report.Replicas < wanted(work) {
			how += fmt.Sprintf(", and %d exist", report.Replicas)
		}
	}
	wait := min(startWait+startDelay(spec), deadline)
	if x.classOf(work) != judged {
		wait = deadline
	}
	if lack, provisioned := provisions[work.Identity.GroupKind().String()]; provisioned {
		wait, how = provisionWait, lack
	}
	// Karmada calls a kind that nothing judges healthy from the start.
	fell := history.WasHealthy && x.classOf(work) == judged
	if !fell && x.before(history.ProgressAt, wait) {
		return progressing(how)
	}
	return x.unhealthy(work, reason, how)
}

// provisions say why Karmada calls these kinds unhealthy.
var provisions = map[string]string{
	"Service":                   "its load balancer has no address",
	"Ingress.networking.k8s.io": "it has no address",
	"PersistentVolumeClaim":     "it is not bound to a volume",
}

func wanted(work *model.Work) int32 {
	x := &work.Exchange
	// Without a rollout, more replicas than the manifest's are an autoscaler's doing.
	if x.Replicas == model.NoCount || x.Report.Replicas > x.Replicas && !oldPodsRemain(work) {
		return x.Report.Replicas
	}
	return x.Replicas
}

func updated(work *model.Work) string {
	r := &work.Exchange.Report
	return fmt.Sprintf("%d of %d replicas are updated, with %d of an earlier version left", r.Updated, wanted(work), r.Replicas-r.Updated)
}

func because(report *model.Report) string {
	if report.Cause == "" {
		return ""
	}
	return " (" + report.Cause + ")"
}

func heldBack(spec gjson.Result) bool {
	strategy := spec.Get("updateStrategy")
	return spec.Get("paused").Bool() || strategy.Get("type").Str == "OnDelete" || strategy.Get("rollingUpdate.partition").Int() > 0
}

func seconds(value gjson.Result) time.Duration { return time.Duration(value.Int()) * time.Second }

// startDelay is how long the manifest says that a pod may take to count as available.
func startDelay(spec gjson.Result) time.Duration {
	pod := spec
	if template := spec.Get("template.spec"); template.Exists() {
		pod = template
	}
	var slowest time.Duration
	for _, container := range pod.Get("containers").Array() {
		delay := seconds(container.Get("readinessProbe.initialDelaySeconds"))
		if probe := container.Get("startupProbe"); probe.Exists() {
			probing := probe.Get("failureThreshold").Int() * probe.Get("periodSeconds").Int()
			delay += seconds(probe.Get("initialDelaySeconds")) + time.Duration(probing)*time.Second
		}
		slowest = max(slowest, delay)
	}
	return slowest + seconds(spec.Get("minReadySeconds"))
}

// unhealthy notes the finding, with where to look next.
func (x *reading) unhealthy(work *model.Work, reason finding.Reason, how string) verdict {
	var next string
	switch reason {
	case finding.ReplicasNotReady:
		next = "Its pods crash, fail a probe or cannot start, and their state and logs in the member say why"
	case finding.RolloutStuck:
		next = "Undo the change, or find out in the member why its new pods do not get ready"
	default:
		next = "Its status and Events in the member say why"
	}
	object := strings.ToLower(work.Identity.GroupKind().String()) + "/" + work.Identity.Name
	if work.Identity.Namespace != "" {
		object += " -n " + work.Identity.Namespace
	}
	x.findings.Add(work.Cluster, reason.On(x.Template),
		"{object} is unhealthy in {clusters}: %s. %s. Start with: karmadactl describe %s --operation-scope=members --cluster={firstCluster}",
		how, next, object)
	return verdict{health: prism.HealthUnhealthy, message: how}
}
