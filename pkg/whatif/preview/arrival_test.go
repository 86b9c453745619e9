package preview_test

import (
	"testing"

	. "github.com/onsi/gomega"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/whatif/preview"
)

func TestOnlyAnOverwriteOfWhatNoMemberHasTakenIsAGap(t *testing.T) {
	aborts, overwrites := policy("p", "app: web", "m1", ""), policy("p", "app: web", "m1", "conflictResolution: Overwrite")
	web := deployment("web", "app: web", 2)
	for name, c := range map[string]struct {
		base, change []string
		member       prism.MemberObject
		gap          bool
	}{
		"new under Abort":                {[]string{aborts}, []string{web}, prism.MemberUnasked, false},
		"new under Overwrite":            {[]string{overwrites}, []string{web}, prism.MemberUnasked, true},
		"from Abort to Overwrite":        {[]string{aborts, web}, []string{overwrites}, prism.MemberUnasked, true},
		"an edit of what is overwritten": {[]string{overwrites, web}, []string{deployment("web", "app: web", 3)}, "", false},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, prism.ModeObserve, c.base...)
			status := w.preview(c.change...)
			w.Expect(status.Objects).To(ConsistOf(HaveField("Manifests", ConsistOf(HaveField("Member", c.member)))))
			if c.gap {
				w.Expect(status.Gaps).To(ConsistOf(HaveField("Message", preview.MembersUnasked.Message)))
			} else {
				w.Expect(status.Gaps).To(BeEmpty())
			}
		})
	}
}
