package rules

import (
	"fmt"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

// floor is the fewest replicas that Karmada's autoscalers may leave a workload, and the field that says so.
type floor struct {
	replicas int32
	field    string
}

// floorOf has no field if nothing scales the binding's workload down.
func (j *judge) floorOf(b *model.Binding) floor {
	lowest := floor{replicas: b.Spec.Replicas}
	if b.Spec.Replicas == 0 || b.Namespace == "" {
		return lowest
	}
	lower := func(replicas int64, field string, scaler *model.Template) {
		if replicas < int64(lowest.replicas) {
			lowest = floor{int32(replicas), fmt.Sprintf("%s of %s", field, scaler.Key)}
		}
	}
	byTime := func(target model.Key, field string) {
		for _, cron := range j.scalersOf(target, karmada.CronAutoscalerKind, karmada.CronAutoscalerController) {
			for i, rule := range gjson.GetBytes(cron.JSON, "spec.rules").Array() {
				if replicas := rule.Get(field); replicas.Type == gjson.Number && !rule.Get("suspend").Bool() {
					lower(replicas.Int(), fmt.Sprintf("spec.rules[%d].%s", i, field), cron)
				}
			}
		}
	}
	workload := b.SubjectMeta().Key
	byTime(workload, "targetReplicas")
	for _, hpa := range j.scalersOf(workload, karmada.AutoscalerKind, karmada.AutoscalerController) {
		lower(max(1, gjson.GetBytes(hpa.JSON, "spec.minReplicas").Int()), "spec.minReplicas", hpa)
		byTime(hpa.Key, "targetMinReplicas")
	}
	return lowest
}

func (j *judge) scalersOf(target model.Key, kind schema.GroupKind, controller string) (scalers []*model.Template) {
	if !j.Settings.Controllers.Runs(controller) {
		return nil
	}
	for _, listed := range j.reader.Templates(kind, target.Namespace) {
		// A list says nothing of a change of content.
		scaler := j.reader.Template(listed.Key)
		ref := gjson.GetBytes(scaler.JSON, "spec.scaleTargetRef")
		if model.KeyOf(ref.Get("apiVersion").Str, ref.Get("kind").Str, target.Namespace, ref.Get("name").Str) == target {
			scalers = append(scalers, scaler)
		}
	}
	return scalers
}
