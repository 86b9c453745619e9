package model

import (
	"cmp"
	"slices"
	"strings"

	"github.com/karmada-io/karmada/pkg/events"
	"github.com/tidwall/gjson"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Warning is an Event in which a controller says why it could not write for an object, or carry its status.
type Warning struct {
	Meta
	// About is that object, and AboutUID tells it from an earlier one of its name.
	About           Key
	AboutUID        types.UID
	Reason, Message string
	// FirstAt and LastAt are in Unix seconds, by the controller's clock.
	FirstAt, LastAt int64
	Count           int64
}

// refusalReasons are those of Karmada's detector, binding controller and
// distributor, and that of Prism's own loop. Other failures have a condition.
var refusalReasons = []string{
	events.EventReasonApplyPolicyFailed, events.EventReasonSyncWorkFailed, events.EventReasonCleanupWorkFailed,
	events.EventReasonSyncScheduleResultToDependenciesFailed, "ActionFailed",
}

// statusReasons are those of the controllers that carry a status from a member to a Work, and on to the template.
var statusReasons = []string{
	events.EventReasonReflectStatusFailed, events.EventReasonInterpretHealthFailed, events.EventReasonAggregateStatusFailed,
}

// WarningOf returns the Warning in an Event, nil if it is none. A conflict is none, as the retry succeeds.
func WarningOf(event *Template) *Warning {
	fields := gjson.GetManyBytes(event.JSON, "reason", "message", "involvedObject", "firstTimestamp", "lastTimestamp", "count")
	about := fields[2]
	w := &Warning{
		Meta:     Meta{Key: event.Key, ResourceVersion: event.ResourceVersion},
		About:    KeyOf(about.Get("apiVersion").Str, about.Get("kind").Str, about.Get("namespace").Str, about.Get("name").Str),
		AboutUID: types.UID(about.Get("uid").Str), Reason: fields[0].Str, Message: fields[1].Str,
		FirstAt: fields[3].Time().Unix(), LastAt: fields[4].Time().Unix(), Count: fields[5].Int(),
	}
	switch {
	case !slices.Contains(refusalReasons, w.Reason) && !w.OnStatus(),
		strings.Contains(w.Message, "the object has been modified"), strings.Contains(w.Message, "already exists"):
		return nil
	case event.Namespace != cmp.Or(w.About.Namespace, metav1.NamespaceDefault):
		return nil // A tenant may write Events that name any object.
	}
	return w
}

// OnStatus reports whether it is about a status, which decides no write.
func (w *Warning) OnStatus() bool { return slices.Contains(statusReasons, w.Reason) }

// Version says when the Event last recurred.
func (w *Warning) Version() uint64 { return Version(w.ResourceVersion) }
