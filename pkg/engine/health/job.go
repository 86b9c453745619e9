package health

import (
	"strings"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/duration"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/model"
)

var jobKind = schema.GroupKind{Group: "batch", Kind: "Job"}

const jobFailed = "it has failed"

// judgeJob does what no interpreter of Karmada's does: it calls every Job healthy.
func (x *reading) judgeJob(work *model.Work) verdict {
	report := &work.Exchange.Report
	switch {
	case report.Failed:
		return x.unhealthy(work, finding.Unhealthy, jobFailed+x.because(work))
	case report.Complete:
		return verdict{health: prism.HealthHealthy}
	case gjson.GetBytes(work.Manifest.JSON(), "spec.suspend").Bool():
		return progressing("it is suspended")
	case report.HadPods:
		return progressing("it has not completed yet")
	case x.before(work.Exchange.History.ProgressAt, progressDeadline):
		return progressing("it has no pod yet")
	}
	return x.unhealthy(work, finding.RolloutStuck, "it has got no pod for "+duration.HumanDuration(progressDeadline))
}

// FailedForGood reports whether a cluster's copy is a Job that has failed, from which it does not recover.
func FailedForGood(c prism.TargetCluster) bool {
	return c.Health == prism.HealthUnhealthy && c.UnconfirmedHealth == "" && strings.HasPrefix(c.HealthMessage, jobFailed)
}
