// Package health says what members report about the objects that they were sent.
// None of it decides a write, so it is worked out apart from the engine's stages.
package health

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/interpret"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/engine/works"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Input is one object, as the stages left it.
type Input struct {
	Settings    karmada.Settings
	Interpreter interpret.Interpreter
	Records     plan.Records
	Template    *model.Meta
	Binding     *model.Binding
	Copies      []works.Copy
	// Latest is the newest version of the template, or nil.
	Latest *model.Template
	// Awaited is the finding for a write that Karmada has yet to make, or nil. It was asked for at AskedAt, in Unix seconds.
	Awaited *prism.Finding
	AskedAt int64
	// Now is zero where no member reports, as offline and in a preview. There is then no health.
	Now time.Time
}

// Reports are what the members say of one object.
type Reports struct {
	// Copies are in the order of the input's.
	Copies   []Copy
	Findings finding.List
	// Recheck is when the answer changes by itself, or zero.
	Recheck time.Time
}

// Copy is what is known of an object in one cluster.
type Copy struct {
	// Work and Err are those of the works.Copy, unless the member has a word on them.
	Work prism.WorkState
	Err  string

	Health  prism.Health
	Message string
	// Unconfirmed is the health by a report that may be about an earlier manifest, and
	// UnconfirmedGeneration the member's generation in that report.
	Unconfirmed           prism.Health
	UnconfirmedGeneration int64
	// Replicas and Ready may be model.NoCount.
	Replicas, Ready int32
}

// Read returns what the members report.
func Read(r *store.Reader, in Input) Reports {
	x := reading{Input: in, reader: r}
	copies := make([]Copy, len(in.Copies))
	for i := range in.Copies {
		copies[i] = x.copy(&in.Copies[i])
	}
	findings := x.findings.List()
	if x.hasHealth() && in.Awaited != nil && !x.before(in.AskedAt, patience) {
		findings = append(findings, *in.Awaited)
	}
	if x.hasHealth() && len(in.Copies) > 0 && in.Latest != nil {
		findings = append(findings, x.notWritten(in.Latest)...)
	}
	return Reports{Copies: copies, Findings: findings, Recheck: x.recheck}
}

// patience is how long Karmada may take to act on an object. It looks for new kinds twice in that time.
const patience = time.Minute

// reading collects what one object's copies have in common.
type reading struct {
	Input
	reader   *store.Reader
	findings finding.ByCluster
	recheck  time.Time
	// class is worked out for the first copy that needs it.
	class class
}

func (x *reading) hasHealth() bool { return !x.Now.IsZero() }

// before reports whether a moment is still ahead, and if so has the answer made again then.
func (x *reading) before(from int64, wait time.Duration) bool {
	moment := time.Unix(from, 0).Add(wait)
	if !x.Now.Before(moment) {
		return false
	}
	if x.recheck.IsZero() || moment.Before(x.recheck) {
		x.recheck = moment
	}
	return true
}

func (x *reading) copy(c *works.Copy) Copy {
	known := Copy{Work: c.State, Err: c.Err, Replicas: model.NoCount, Ready: model.NoCount}
	if c.Variant == nil && !c.Unbound() {
		return known
	}
	cluster := x.reader.Cluster(c.Cluster)
	// Karmada puts every Namespace in every cluster, and an empty one runs nothing.
	judged := x.hasHealth() && (c.Variant != nil || !x.Template.IsNamespace())
	if Down(cluster) {
		return x.silent(known, cluster, judged)
	}
	var work *model.Work
	if c.Work != nil {
		work = x.reader.Latest(c.Work)
	}
	evidence := NoEvidence
	if c.State == prism.WorkRendered {
		evidence = x.evidenceOn(work)
		known.Work, known.Err = x.delivery(work, evidence)
	}
	if judged {
		v := x.verdict(known.Work, work, cluster, evidence)
		known.Health, known.Message, known.Unconfirmed = v.health, v.message, v.unconfirmed
		if v.unconfirmed != "" {
			known.UnconfirmedGeneration = work.Exchange.Report.MemberGeneration()
		}
		if work != nil {
			known.Replicas, known.Ready = work.Exchange.Report.Replicas, work.Exchange.Report.Ready
			x.noteFight(work)
		}
	}
	return known
}

// silent is for a cluster that is not ready, whose last word is old.
func (x *reading) silent(known Copy, cluster *model.Cluster, judged bool) Copy {
	if known.Work == prism.WorkRendered {
		known.Work = prism.WorkUnknown
	}
	if judged {
		known.Health, known.Message = prism.HealthUnknown, "the cluster is not ready, so what it last said is old"
		x.findings.Add(cluster.Name, finding.ClusterNotReady.On(cluster), "%s", Outage(x.Settings, cluster, ""))
	}
	return known
}

// delivery says whether the member took a Work that is as it should be.
func (x *reading) delivery(work *model.Work, evidence Evidence) (prism.WorkState, string) {
	switch {
	case work.Applied == metav1.ConditionFalse:
		return prism.WorkApplyFailed, x.refusal(work)
	case work.Applied == "" && x.foreseesRefusal(work):
		return prism.WorkApplyFailed, "a cleanup left it in the member"
	case evidence >= Taken:
		return prism.WorkApplied, ""
	}
	return prism.WorkRendered, ""
}

// verdict is a health, and what it rests on.
type verdict struct {
	health  prism.Health
	message string
	// unconfirmed is as in a Copy.
	unconfirmed prism.Health
}

func progressing(message string) verdict {
	return verdict{health: prism.HealthProgressing, message: message}
}
func unknown(message string) verdict { return verdict{health: prism.HealthUnknown, message: message} }

func (x *reading) verdict(shown prism.WorkState, work *model.Work, cluster *model.Cluster, evidence Evidence) verdict {
	if cluster == nil || cluster.Ready() == nil {
		return unknown("Karmada has no word from this cluster")
	}
	switch shown {
	case prism.WorkApplied, prism.WorkRendered:
		return x.judge(work, cluster, evidence)
	case prism.WorkApplyFailed:
		return verdict{health: prism.HealthUnhealthy, message: "Karmada retries, with pauses of up to 17 minutes: " +
			"correct the object or its override, or remove the cause in the member"}
	case prism.WorkMissing, prism.WorkOutdated, prism.WorkDrifted, prism.WorkRemoving:
		return progressing("its Work does not have this manifest yet")
	}
	// The Work stays as it is, so a fault in what it runs is worth telling, but its health proves nothing.
	if work != nil && work.Applied == metav1.ConditionTrue && !work.Exchange.OldTemplate() {
		if v := x.judgeReport(work); v.health == prism.HealthUnhealthy {
			return v
		}
	}
	return unknown("the member is not being sent the current manifest")
}
