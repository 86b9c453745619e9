package model

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	workv1alpha1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha1"
	"github.com/tidwall/gjson"
)

// Rollout is what a Deployment's controller says of a rollout.
type Rollout uint8

// Values of Rollout.
const (
	// RolloutUnwatched means that nothing says, or that the last rollout is over. The controller keeps no deadline
	// for pods that are added or lost after that.
	RolloutUnwatched Rollout = iota
	RolloutUnderway
	RolloutTimedOut
)

// maxMessage bounds what is kept of a member's text.
const maxMessage = 2000

// reasonShape admits a code, and no free text.
var reasonShape = regexp.MustCompile(`^[A-Za-z]{1,64}$`)

// failures are the conditions that tell of one, the most telling first.
var failures = []string{
	"ReplicaFailure=True", "Failed=True", "FailureTarget=True", "Stalled=True", "Degraded=True", "PodScheduled=False",
	"Ready=False", "Progressing=False", "Available=False", "Synced=False", "Healthy=False", "Ready=Unknown",
}

// readConditions reads a status. builtIn is set for Kubernetes' own workloads, whose conditions have a known meaning.
func (r *Report) readConditions(status document, builtIn bool) {
	conditions := map[string]gjson.Result{}
	for _, condition := range gjson.Parse(status.get("conditions")).ForEach {
		conditions[condition.Get("type").Str+"="+condition.Get("status").Str] = condition
	}
	has := func(state string) bool { return conditions[state].Exists() }
	r.Complete, r.Failed, r.NotReady = has("Complete=True"), has("Failed=True"), has("Ready=False") || has("Stalled=True")
	if builtIn {
		r.Unavailable = has("Available=False")
		r.PodsRefused = conditions["ReplicaFailure=True"].Get("reason").Str == "FailedCreate"
		switch {
		case has("Progressing=False"):
			r.Rollout = RolloutTimedOut
		case has("Progressing=True") && conditions["Progressing=True"].Get("reason").Str != "NewReplicaSetAvailable":
			r.Rollout = RolloutUnderway
		}
		delete(conditions, "Available=False") // It only repeats the counts.
	}
	if builtIn || r.Verdict != workv1alpha1.ResourceHealthy || r.Failed || r.NotReady {
		r.readCause(status, conditions)
	}
}

func (r *Report) readCause(status document, conditions map[string]gjson.Result) {
	text := func(field string) string { return gjson.Parse(status.get(field)).Str }
	cause, message := cmp.Or(text("reason"), text("phase"), text("state")), cmp.Or(text("message"), text("error"))
	if i := slices.IndexFunc(failures, func(state string) bool { return conditions[state].Exists() }); i >= 0 {
		cause = cmp.Or(conditions[failures[i]].Get("reason").Str, cause)
		message = cmp.Or(conditions[failures[i]].Get("message").Str, message)
	}
	if waiting := gjson.Get(status.get("containerStatuses"), "#(state.waiting).state.waiting.reason").Str; waiting != "" {
		cause = waiting
	}
	if reasonShape.MatchString(cause) {
		r.Cause = strings.Clone(cause)
	}
	r.Message = strings.Clone(strings.ToValidUTF8(message[:min(len(message), maxMessage)], ""))
}
