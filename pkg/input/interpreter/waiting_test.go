package interpreter

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

func replicasBy(i engine.Interpreter, t *model.Template) func() (int32, error) {
	return func() (int32, error) {
		n, _, err := i.Replicas(t)
		return n, err
	}
}

// Were each call waited for, this would take 500 s.
func TestWaitingRecoversOnceALoopingScriptIsMended(t *testing.T) {
	f := newFixture(t)
	waiting := f.Waiting()
	f.SetCustomizations(scripted("apps/v1", "Deployment", endless))
	for i := range 500 {
		f.Expect(waiting.Replicas(deployment(fmt.Sprint("web", i), 1))).Error().To(HaveOccurred())
	}
	f.SetCustomizations(scripted("apps/v1", "Deployment", "return 2"))
	for i := range 500 {
		f.Expect(replicasBy(waiting, deployment(fmt.Sprint("web", i), 1))()).To(BeEquivalentTo(2))
	}
}

func TestWaitingRecoversOnceAWebhookIsBack(t *testing.T) {
	f, web := newFixture(t), deployment("web", 3)
	ask := replicasBy(f.Waiting(), web)
	f.broken.Store(true)
	f.Expect(ask()).Error().To(MatchError(ContainSubstring("webhook failed")))
	f.broken.Store(false)
	f.Eventually(f.topics).Should(ContainElement(store.InterpretationTopic(web.Key)))
	f.Eventually(ask).Should(BeEquivalentTo(42))
}
