package wait

import (
	"testing"

	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
)

func TestAJobThatIsDeletedPassesOnlyIfItHadCompleted(t *testing.T) {
	complete := func(s *scene) { s.view.Status.Health = prism.HealthHealthy }
	run := func(s *scene) { s.view.Status.Health = prism.HealthProgressing }
	expire := func(s *scene) {
		run(s)
		s.template.DeletionTimestamp = new(metav1.Now())
	}
	rerun := func(s *scene) {
		run(s)
		s.view.Status.Observed = &prism.ObservedVersion{UID: "2", ResourceVersion: "9"}
	}
	for name, c := range map[string]struct {
		steps []func(*scene)
		want  prism.Verdict
	}{
		"it had completed":     {[]func(*scene){run, complete}, prism.VerdictPass},
		"it was slow to go":    {[]func(*scene){complete, expire, expire}, prism.VerdictPass},
		"it was still running": {[]func(*scene){run}, prism.VerdictFail},
		"it got a new cluster": {[]func(*scene){complete, run}, prism.VerdictFail},
		"it was made anew":     {[]func(*scene){complete, rerun, rerun}, prism.VerdictFail},
	} {
		t.Run(name, func(t *testing.T) {
			g, s := NewWithT(t), newScene()
			s.template.TypeMeta = metav1.TypeMeta{APIVersion: "batch/v1", Kind: "Job"}
			s.options.Keys = []model.Key{model.KeyOf("batch/v1", "Job", "shop", "settings"), model.KeyOf("v1", "Secret", "shop", "db")}
			s.dependency = s.view.DeepCopy()
			s.view.Status.Dependencies = []prism.Dependency{
				{Resource: prism.ObjectReference{APIVersion: "v1", Kind: "Secret", Namespace: "shop", Name: "db"}},
			}
			waiter, jobs := s.waiter(t), batchv1.SchemeGroupVersion.WithResource("jobs")
			check := func() prism.Verdict {
				status, err := waiter.Check(t.Context())
				g.Expect(err).NotTo(HaveOccurred())
				return status.Verdict()
			}
			for _, step := range c.steps {
				s.view = s.view.DeepCopy()
				step(s)
				s.template.UID = s.view.Status.Observed.UID
				g.Expect(s.stored.Tracker().Update(jobs, s.template, "shop")).To(Succeed())
				check()
			}
			g.Expect(s.stored.Tracker().Delete(jobs, "shop", "settings")).To(Succeed())
			s.view = nil
			check()
			g.Expect(check()).To(Equal(c.want))

			s.dependency.Status = prism.EffectiveBindingStatus{State: prism.StateUnmatched, Observed: s.dependency.Status.Observed}
			g.Expect(check()).To(Equal(c.want), "what only the Job took along is withdrawn")
		})
	}
}
