package server

import (
	"context"
	"testing"
	"testing/synctest"

	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/input/interpreter"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

func TestAKindThatHangsHoldsUpOnlyItsOwnBodies(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, answer, asked := NewWithT(t), make(chan struct{}), make(chan string, 3)
		v := memo.New(&engine.Engine{Interpreter: interpreter.Offline(nil)}, store.New())
		keeper := newBodyKeeper(v, func(_ context.Context, keys []model.Key) ([]*model.Template, error) {
			asked <- keys[0].Name
			if keys[0].Kind == "Widget" {
				<-answer
			}
			return nil, nil
		})
		go keeper.run(t.Context())
		await := func(kind, name string) chan string {
			keeper.await(model.Key{Kind: kind, Name: name})
			synctest.Wait()
			return asked
		}
		g.Expect(await("Widget", "first")).To(Receive(Equal("first")))
		g.Expect(await("Widget", "second")).NotTo(Receive())
		g.Expect(await("Secret", "other")).To(Receive(Equal("other")))
		close(answer)
		synctest.Wait()
		g.Expect(asked).To(Receive(Equal("second")))
	})
}
