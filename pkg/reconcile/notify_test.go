package reconcile

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/record"
)

func TestARunOfFailedWritesDoesNotSilenceOtherWarnings(t *testing.T) {
	g, correlator := NewWithT(t), record.NewEventCorrelatorWithOptions(eventLimits)
	sent := func(reason string) bool {
		result, err := correlator.EventCorrelate(&corev1.Event{
			InvolvedObject: corev1.ObjectReference{APIVersion: "v1", Kind: "ConfigMap", Name: "settings"},
			Type:           corev1.EventTypeWarning, Reason: reason,
		})
		g.Expect(err).NotTo(HaveOccurred())
		return !result.Skip
	}
	for range 100 {
		sent(reasonActionFailed)
	}
	g.Expect(sent(reasonActionFailed)).To(BeFalse())
	g.Expect(sent(reasonWriteUndone)).To(BeTrue())
}
