package health

import (
	"time"

	"github.com/karmada-io/karmada/pkg/util"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/model"
)

// In one round of a fight, something changes the member's object and Karmada changes it back.
const (
	// fightSteps are three rounds.
	fightSteps = 6
	// Where Karmada may retain a field, an autoscaler raises the generation in peace, every 15 seconds at most.
	retainedSteps, retainedPace = 30, 10 * time.Second
)

// noteFight reports a generation that keeps rising in the member while the manifest stays the same.
func (x *reading) noteFight(work *model.Work) {
	climb := work.Exchange.History.Climb
	if climb.Steps < fightSteps || work.Suspended {
		return
	}
	mayRetain := work.Identity.Group != "apps" || work.RetainsReplicas()
	pace := time.Duration(climb.Last-climb.Since) * time.Second / time.Duration(climb.Steps)
	if mayRetain && (climb.Steps < retainedSteps || pace >= retainedPace) || !x.before(climb.Last, model.ClimbGap) {
		return
	}
	how := "with a retention script in a ResourceInterpreterCustomization"
	if work.Identity.Group == "apps" && work.Identity.Kind == util.DeploymentKind && !work.RetainsReplicas() {
		how = "for its replicas with the label " + util.RetainReplicasLabel + "=true, and otherwise " + how
	}
	x.findings.Add(work.Cluster, finding.MemberFight.On(x.Template),
		"Something in {clusters} keeps changing {object}, and Karmada keeps changing it back: its generation there climbs "+
			"while its manifest stays the same. Its managedFields in the member name the other writer. Stop that writer, "+
			"or have Karmada retain the field, %s.", how)
}
