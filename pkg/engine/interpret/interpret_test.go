package interpret_test

import (
	"testing"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-prism/prism/pkg/engine/interpret"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store/storetest"
)

// counting answers for replicas only, and counts how often it was asked.
type counting struct {
	interpret.Interpreter
	revision uint64
	asked    int
	native   bool
}

func (c *counting) Revision(schema.GroupVersionKind) uint64 { return c.revision }

func (*counting) HookEnabled(_ schema.GroupVersionKind, operation configv1alpha1.InterpreterOperation) bool {
	return operation == configv1alpha1.InterpreterOperationInterpretReplica
}

func (c *counting) Replicas(*model.Template) (int32, *workv1alpha2.ReplicaRequirements, error) {
	c.asked++
	return 2, nil, nil
}

func (c *counting) Native(schema.GroupVersionKind) bool { return c.native }

func TestTheInterpreterIsAskedOnlyWhatIsNeededAndNew(t *testing.T) {
	g, interpreter := NewWithT(t), &counting{}
	r := storetest.Reader(t, storetest.Web(t, ""))
	in := interpret.Input{Interpreter: interpreter, Subject: storetest.Subject(t, r)}
	g.Expect(interpret.Ask(r, in, interpret.Answers{}).Size).To(BeNil())

	in.Policy = storetest.Policy(t, "p", "", "propagateDeps: true")
	answers := interpret.Ask(r, in, interpret.Ask(r, in, interpret.Answers{}))
	g.Expect(answers).To(And(HaveField("Size.Replicas", int32(2)), HaveField("HasDependencies", false)))
	g.Expect(interpreter.asked).To(Equal(1))

	interpreter.revision++
	interpret.Ask(r, in, answers)
	g.Expect(interpreter.asked).To(Equal(2))
}

func TestAClaimIsNewsOnlyToAScript(t *testing.T) {
	for native, asked := range map[bool]int{true: 1, false: 2} {
		interpreter, r := &counting{native: native}, storetest.Reader(t, storetest.Web(t, ""))
		in := interpret.Input{Interpreter: interpreter, Subject: storetest.Subject(t, r), Policy: storetest.Policy(t, "p", "", "propagateDeps: true")}
		answers, claimed := interpret.Ask(r, in, interpret.Answers{}), in.Subject.Template.Meta
		claimed.SetClaim(in.Policy.NewClaim())
		in.Subject.Template = in.Subject.Template.WithMetadata(claimed)
		interpret.Ask(r, in, answers)
		NewWithT(t).Expect(interpreter.asked).To(Equal(asked))
	}
}
