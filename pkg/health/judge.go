package health

import (
	"time"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	workv1alpha1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha1"
	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/runtime/schema"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/state"
)

const (
	// reportWait is for a report that should come. It does not if the change means nothing to the member.
	// It is longer than Karmada takes to notice that a cluster is gone.
	reportWait = 90 * time.Second
	// refusalWait is for a change that only a refusal would answer.
	refusalWait = 3 * time.Second
	// longestRetry is the most that Karmada pauses between two attempts to apply a Work.
	longestRetry = 1000 * time.Second
)

// judge gives the health of a Work that the member has applied, now or earlier.
func (x *reading) judge(work *state.Work, cluster *state.Cluster) verdict {
	exchange := &work.Exchange
	report := &exchange.Report
	if report.Verdict == "" {
		return progressing("the member has not reported on it yet")
	}
	if exchange.History.Unanswered {
		if x.awaitsRetry(exchange.SentAt, cluster) {
			return progressing("it changed while the cluster was not ready, and Karmada may not have tried again yet")
		}
		wait := refusalWait
		if exchange.History.DueGeneration > 0 {
			wait = reportWait
		}
		if x.before(exchange.SentAt, wait) {
			return progressing("the member has not reported on this manifest yet")
		}
	}
	v := x.judgeReport(work)
	if v.health == prism.HealthHealthy && exchange.History.Unanswered {
		v.message = "assumes that the member took the last change, as it has not refused it"
	}
	return v
}

// awaitsRetry is true of a manifest that was sent during an outage. Karmada doubles
// its pause after each attempt, so the pause is at most as long as all before it.
func (x *reading) awaitsRetry(sentAt int64, cluster *state.Cluster) bool {
	back := cluster.Ready().LastTransitionTime.Unix()
	if cluster.DownAt == 0 || sentAt < cluster.DownAt || sentAt > back {
		return false
	}
	return x.before(back, min(time.Duration(back-sentAt)*time.Second, longestRetry)+refusalWait)
}

func (x *reading) judgeReport(work *state.Work) verdict {
	report := &work.Exchange.Report
	switch {
	case report.Verdict == workv1alpha1.ResourceUnknown:
		return verdict{prism.HealthUnknown, "the health interpreter failed: the Work's Event InterpretHealthFailed has the cause"}
	case report.Verdict != workv1alpha1.ResourceHealthy, oldPodsRemain(work), unobserved(work):
		return x.unready(work)
	}
	if x.classOf(work) == unjudged {
		if report.Failed && work.Identity.Group == "batch" {
			return x.unhealthy(work, finding.Unhealthy, "it has failed"+because(report))
		}
		return verdict{prism.HealthUnchecked, "no interpreter judges the status of this kind"}
	}
	return verdict{health: prism.HealthHealthy}
}

// class says what Karmada's "Healthy" is worth for a kind.
type class int

const (
	unclassified class = iota
	judged
	unjudged
	statusless
)

func (x *reading) classOf(work *state.Work) class {
	if x.class == unclassified {
		kind := schema.FromAPIVersionAndKind(work.IdentityVersion, work.Identity.Kind)
		switch {
		case x.Interpreter.HookEnabled(kind, configv1alpha1.InterpreterOperationInterpretHealth):
			x.class = judged
		case work.Exchange.Report.HasStatus || x.definesStatus(kind):
			x.class = unjudged
		default:
			x.class = statusless
		}
	}
	if x.class == statusless && work.Exchange.Report.HasStatus {
		return unjudged
	}
	return x.class
}

// definesStatus reports whether a custom kind has a status, which its objects lack until a controller writes one.
func (x *reading) definesStatus(kind schema.GroupVersionKind) bool {
	served, _ := x.reader.Kind(kind.GroupKind())
	definition := x.reader.Template(state.Key{
		Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition", Name: served.Resource + "." + kind.Group,
	})
	if definition == nil {
		return false
	}
	version := gjson.GetBytes(definition.JSON, `spec.versions.#(name=="`+kind.Version+`")`)
	return version.Get("subresources.status").Exists() || version.Get("schema.openAPIV3Schema.properties.status").Exists()
}
