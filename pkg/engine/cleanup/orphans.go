package cleanup

import (
	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/guard"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/engine/works"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

func (c *Cleanup) addOrphans(r *store.Reader, in Input) {
	s, b := in.Subject, in.Decision.Current
	if s.Template == nil && b != nil {
		c.Orphaned = true
		c.Findings = append(c.Findings, finding.TemplateGone.On(b).With(s.Meta()).Says(
			"{related} is gone, but {object} is still there. "+
				"The garbage collector normally deletes it at once; otherwise delete it yourself."))
	}
	for _, work := range s.Works {
		id := work.BindingID()
		if id == "" || b != nil && id == b.ID() || r.HasBindingID(id) || r.Binding(work.BindingKey()) != nil {
			continue
		}
		c.Orphaned = true
		facts := finding.OrphanWork.On(work).With(work.BindingKey()).In(work.Cluster)
		if work.Terminating {
			c.Findings = append(c.Findings, facts.Says(
				"{object} is being deleted. If this lasts, check that cluster {clusters} is reachable."))
			continue
		}
		c.Findings = append(c.Findings, facts.Says(
			"{object} names {related}, which is gone, so nothing updates or removes the object in {clusters}. "+
				"Delete the Work, or run Prism with --delete-orphan-works."))
		// A binding that is about to be made will adopt it.
		if in.Choice.Holder() == nil && len(in.Decision.Parents) == 0 {
			c.Writes = append(c.Writes, removeOrphan(s.Template, work))
		}
	}
}

func removeOrphan(template *model.Template, work *model.Work) plan.Write {
	w := plan.ByAssist(plan.DeleteWork, prism.JobOrphans, "%s is gone", work.BindingKey()).Guarded()
	if !work.Preserve && guard.Protection(template, work) != "" {
		return works.Preserving(w, work)
	}
	w.Evidence = []model.Key{work.BindingKey()}
	return w.Changing(work, nil)
}
