package inquiry

import (
	"fmt"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/cause"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// mostShown bounds the causes that are worded. JSON and YAML have all.
const mostShown = 10

// Diagnosis words an answer, which may be nil, for the plugin and the page.
func (a *Answer) Diagnosis() (d prism.Diagnosis) {
	if a == nil {
		return d
	}
	for _, c := range a.Causes[:min(len(a.Causes), mostShown)] {
		worded := prism.DiagnosedCause{Reason: string(c.Reason), Where: where(c), Pod: c.Clusters[0].Pod, Message: c.Message}
		if c.Quote != "" {
			worded.Quote = c.Clusters[0].Name + " says: " + c.Quote
		}
		d.Causes = append(d.Causes, worded)
	}
	d.FurtherCauses = int32(len(a.Causes) - len(d.Causes))
	for _, u := range a.Unread {
		d.Unread = append(d.Unread, prism.UnreadMembers{Where: words.Few(u.Clusters), Message: u.Message})
	}
	return d
}

func where(c cause.Cause) string {
	var clusters []string
	for _, place := range c.Clusters {
		clusters = append(clusters, place.Name)
	}
	in := "in " + words.Few(clusters)
	switch pods := c.Pods(); pods {
	case 0:
		return in
	case 1:
		return "1 pod " + in
	default:
		return fmt.Sprintf("%d pods %s", pods, in)
	}
}
