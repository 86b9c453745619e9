package model

import (
	"cmp"
	"strings"
	"time"

	workv1alpha1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/tidwall/gjson"
)

// NoCount stands for a count that a manifest or a status does not have.
const NoCount = -1

// Exchange is what a Work last asked of its member, and what came back. None of it
// decides a write. Times are the API server's, in Unix seconds, and 0 if unknown.
type Exchange struct {
	// TemplateGeneration and Replicas are those in the manifest.
	TemplateGeneration int64
	Replicas           int32
	Report             Report
	// SentAt and ReportedAt are the last writes of the Work's spec and status.
	SentAt, ReportedAt int64
	// AppliedAt is when the condition Applied turned true, by the clock of whoever applied the Work.
	AppliedAt int64
	History   History
}

// Report is what Karmada collected about the object in a member.
type Report struct {
	// Verdict is the interpreter's. It is empty until the member has reported.
	Verdict workv1alpha1.ResourceHealth
	// Cause is a reason that the status gives for a failure, such as CrashLoopBackOff. Message goes with it, and is
	// the member's free text: see redact.Error.
	Cause, Message string
	// Generation and ObservedGeneration are those of the member's object, and
	// TemplateGeneration is that of the template it was made from. Each may be 0.
	Generation, ObservedGeneration, TemplateGeneration int64
	// Replicas, Ready and Updated count pods. Each may be NoCount.
	Replicas, Ready, Updated int32
	HasStatus                bool
	// Failed and Complete are set by true conditions of those names, and NotReady by a false Ready or a true Stalled.
	Failed, Complete, NotReady bool
	// HadPods is set if a Job's status counts any pod, running or ended.
	HadPods bool
	// Rollout, Unavailable and PodsRefused are from the conditions that only a customization has Karmada collect.
	Rollout                  Rollout
	Unavailable, PodsRefused bool
}

// MemberGeneration returns the newest generation that the report shows, or 0.
func (r *Report) MemberGeneration() int64 { return max(r.Generation, r.ObservedGeneration) }

var generationPath = gjson.Escape(workv1alpha2.ResourceTemplateGenerationAnnotationKey)

func decodeExchange(identity Key, spec, annotations, status, managedFields string) Exchange {
	x := Exchange{Replicas: count(gjson.Get(spec, "replicas"))}
	x.TemplateGeneration = gjson.Get(annotations, generationPath).Int()
	x.Report = decodeReport(identity, gjson.Get(status, "manifestStatuses.0"))
	for _, entry := range gjson.Parse(managedFields).ForEach {
		at, err := time.Parse(time.RFC3339, entry.Get("time").Str)
		switch {
		case err != nil:
		case entry.Get("subresource").Str == "status":
			x.ReportedAt = max(x.ReportedAt, at.Unix())
		case entry.Get("fieldsV1.f:spec").Exists():
			x.SentAt = max(x.SentAt, at.Unix())
		}
	}
	return x
}

func decodeReport(identity Key, collected gjson.Result) Report {
	r := Report{Replicas: NoCount, Ready: NoCount, Updated: NoCount}
	if !collected.Exists() {
		return r
	}
	r.Verdict = cmp.Or(workv1alpha1.ResourceHealth(strings.Clone(collected.Get("health").Str)), workv1alpha1.ResourceUnknown)
	raw := collected.Get("status")
	if r.HasStatus = raw.IsObject(); !r.HasStatus {
		return r
	}
	status := split(raw.Raw)
	number := func(field string) gjson.Result { return gjson.Parse(status.get(field)) }
	r.Generation, r.ObservedGeneration = number("generation").Int(), number("observedGeneration").Int()
	r.TemplateGeneration = number("resourceTemplateGeneration").Int()
	r.Replicas, r.Ready, r.Updated = count(number("replicas")), count(number("readyReplicas")), count(number("updatedReplicas"))
	// Kubernetes' own kinds leave out a count that is 0.
	if identity.Group == "apps" {
		if identity.Kind == "DaemonSet" {
			r.Replicas, r.Ready = count(number("desiredNumberScheduled")), count(number("numberReady"))
			r.Updated = count(number("updatedNumberScheduled"))
		}
		r.Replicas, r.Ready, r.Updated = max(r.Replicas, 0), max(r.Ready, 0), max(r.Updated, 0)
		if identity.Kind == "ReplicaSet" {
			r.Updated = NoCount
		}
	}
	r.HadPods = identity.Group == "batch" && number("active").Int()+number("succeeded").Int()+number("failed").Int() > 0
	r.readConditions(status, identity.Group == "apps")
	return r
}

// count returns a JSON number as a count, or NoCount.
func count(value gjson.Result) int32 {
	if value.Type != gjson.Number {
		return NoCount
	}
	return int32(max(value.Int(), NoCount))
}

// withStatusOf returns a copy of a Work with the version and status of another.
func (w *Work) withStatusOf(other *Work) *Work {
	copied := atVersion(w, other.ResourceVersion)
	copied.Applied, copied.AppliedMessage, copied.Exchange = other.Applied, other.AppliedMessage, other.Exchange
	return copied
}
