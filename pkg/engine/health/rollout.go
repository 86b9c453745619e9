package health

import (
	"cmp"
	"fmt"
	"time"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/model"
)

// Where no condition of the member's tells a start from a crash, time must.
const (
	// startWait is for pods to get ready, on top of the delays that the manifest asks for.
	startWait = 30 * time.Second
	// provisionWait is for a load balancer or a volume.
	provisionWait = 5 * time.Minute
	// progressDeadline is Kubernetes' default for progressDeadlineSeconds.
	progressDeadline = 10 * time.Minute
	// admissionWait is for what arrives together with a workload, as its ServiceAccount does.
	admissionWait = 10 * time.Second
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
	// By itself, Karmada does not collect a StatefulSet's observedGeneration.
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
	case report.PodsRefused || report.Rollout != model.RolloutUnwatched:
		return x.byConditions(work)
	case rolling && report.Ready != 0:
		return stuck(updated(work) + x.because(work))
	}

	reason, how := finding.Unhealthy, "Karmada's interpreter judges it unhealthy"
	if report.Verdict == "Healthy" {
		how = "its status says that it is not ready"
	}
	if report.Ready != model.NoCount && report.Replicas != model.NoCount {
		reason, how = finding.ReplicasNotReady, ready(work)
	}
	how += x.because(work)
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

// byConditions is for a workload whose controller in the member says how it stands.
func (x *reading) byConditions(work *model.Work) verdict {
	report, how := &work.Exchange.Report, ready(work)
	if oldPodsRemain(work) && report.Ready != 0 {
		how = updated(work)
	}
	how += x.because(work)
	// A quota may refuse a rollout's extra pods until old ones have gone.
	// And while new pods start, the refusal may be that of the revision that they replace.
	starting := report.Updated > 0 && report.Ready < report.Replicas
	mayPass := report.Rollout == model.RolloutUnderway && (!report.Unavailable || starting)
	switch {
	case report.PodsRefused && !mayPass && !x.before(work.Exchange.History.ProgressAt, admissionWait):
		return x.unhealthy(work, finding.PodsRefused, how)
	case report.Rollout == model.RolloutTimedOut:
		return x.unhealthy(work, finding.RolloutStuck, how)
	}
	return progressing(how)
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

func ready(work *model.Work) string {
	r := &work.Exchange.Report
	how := fmt.Sprintf("%d of %d replicas are ready", r.Ready, wanted(work))
	if r.Replicas < wanted(work) {
		how += fmt.Sprintf(", and %d exist", r.Replicas)
	}
	return how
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
