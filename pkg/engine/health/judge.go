package health

import (
	"time"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	workv1alpha1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha1"
	"github.com/karmada-io/karmada/pkg/events"
	"github.com/tidwall/gjson"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/model"
)

// reportWait is how long a member counts as on its way without a word. It is longer than Karmada takes to notice
// that a cluster is gone. What follows is never Healthy.
const reportWait = 90 * time.Second

// judge gives the health of a Work that is as it should be, and that the member has not refused.
func (x *reading) judge(work *model.Work, cluster *model.Cluster, evidence Evidence) verdict {
	exchange := &work.Exchange
	if x.reader.Partial() && x.customized(configv1alpha1.InterpreterOperationInterpretStatus) {
		x.reader.NeedWarningsOn(&work.Meta) // Only they show that a script has stopped renewing the report.
	}
	if failure := x.recurring(&work.Meta, events.EventReasonReflectStatusFailed); failure != nil {
		return x.notCollected(work, "read its status", failure)
	}
	if evidence == Answered && exchange.Report.Verdict != "" {
		return x.judgeReport(work)
	}
	waiting := x.before(max(exchange.History.SentAt, cluster.Ready().LastTransitionTime.Unix()), reportWait)
	switch {
	case work.Applied != metav1.ConditionTrue || exchange.OldTemplate():
		return x.owed(work, waiting, "the member has not taken this manifest")
	case exchange.Report.Verdict == "":
		return x.owed(work, waiting, "the member has not reported on it")
	}
	// Karmada drops Events under load and they expire, so their lack is no finding.
	lack := "no record shows that the member took this manifest"
	if evidence == Taken {
		lack = "the member took this manifest, and its last report is from before"
	}
	if waiting {
		// What may be old raises no finding yet.
		aside := *x
		aside.findings = finding.ByCluster{}
		last := aside.judgeReport(work)
		x.recheck = aside.recheck
		return verdict{prism.HealthProgressing, lack, last.health}
	}
	last := x.judgeReport(work)
	if last.health == prism.HealthUnhealthy {
		return verdict{last.health, last.message, last.health}
	}
	return verdict{prism.HealthUnknown, lack, last.health}
}

// owed is for a word that Karmada would have put in the Work's status.
func (x *reading) owed(work *model.Work, waiting bool, lack string) verdict {
	if waiting {
		return progressing(lack + " yet")
	}
	// Karmada collects no status for a Work that was written by hand.
	if work.BindingID() != "" {
		x.findings.Add(work.Cluster, finding.MemberSilent.On(x.Template),
			"{object} was sent to {clusters} over 90 seconds ago, and %s. Check that its API server answers, and that Karmada's "+
				"controller manager runs, or for a Pull cluster its karmada-agent. After an outage, Karmada can take 17 minutes to try again.", lack)
	}
	return unknown(lack)
}

func (x *reading) judgeReport(work *model.Work) verdict {
	report := &work.Exchange.Report
	switch {
	case report.Verdict == "":
		return progressing("the member has not reported on it yet")
	case report.Verdict == workv1alpha1.ResourceUnknown:
		return x.notCollected(work, "judge its health", newest(x.reader.StatusWarningsOn(&work.Meta, events.EventReasonInterpretHealthFailed)))
	case report.Verdict != workv1alpha1.ResourceHealthy, oldPodsRemain(work), unobserved(work):
		return x.unready(work)
	}
	switch class := x.classOf(work); {
	case class != judged && work.Identity.GroupKind() == jobKind:
		return x.judgeJob(work)
	case class != unjudged:
		return verdict{health: prism.HealthHealthy}
	case report.Failed || report.NotReady:
		return x.unready(work)
	}
	return verdict{health: prism.HealthUnchecked, message: "no interpreter judges the status of this kind"}
}

// class says what Karmada's "Healthy" is worth for a kind.
type class int

const (
	unclassified class = iota
	judged
	unjudged
	statusless
)

func (x *reading) classOf(work *model.Work) class {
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
	definition := x.reader.CRD(kind.GroupKind())
	if definition == nil {
		return false
	}
	version := gjson.GetBytes(definition.JSON, `spec.versions.#(name=="`+kind.Version+`")`)
	return version.Get("subresources.status").Exists() || version.Get("schema.openAPIV3Schema.properties.status").Exists()
}
