package model

import (
	"slices"
	"strings"

	"github.com/karmada-io/karmada/pkg/events"
	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/types"
)

// Warning is an Event in which a controller says why it could not write for an object.
type Warning struct {
	Meta
	// About is that object, and AboutUID tells it from an earlier one of its name.
	About           Key
	AboutUID        types.UID
	Reason, Message string
}

// refusalReasons are those of Karmada's detector, binding controller and
// distributor, and that of Prism's own loop. Other failures have a condition.
var refusalReasons = []string{
	events.EventReasonApplyPolicyFailed, events.EventReasonSyncWorkFailed, events.EventReasonCleanupWorkFailed,
	events.EventReasonSyncScheduleResultToDependenciesFailed, "ActionFailed",
}

// WarningOf returns the Warning in an Event, nil if it is none. A conflict is none, as the retry succeeds.
func WarningOf(event *Template) *Warning {
	fields := gjson.GetManyBytes(event.JSON, "reason", "message", "involvedObject")
	reason, message, about := fields[0].Str, fields[1].Str, fields[2]
	if !slices.Contains(refusalReasons, reason) || strings.Contains(message, "the object has been modified") ||
		strings.Contains(message, "already exists") {
		return nil
	}
	return &Warning{
		Meta:     Meta{Key: event.Key, ResourceVersion: event.ResourceVersion},
		About:    KeyOf(about.Get("apiVersion").Str, about.Get("kind").Str, about.Get("namespace").Str, about.Get("name").Str),
		AboutUID: types.UID(about.Get("uid").Str), Reason: reason, Message: message,
	}
}

// Version says when the Event last recurred.
func (w *Warning) Version() uint64 { return Version(w.ResourceVersion) }
