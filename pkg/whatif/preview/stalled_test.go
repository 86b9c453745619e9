package preview_test

import (
	"errors"
	"strings"
	"testing"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/model"
)

// downInterpreter has no answer about replicas.
type downInterpreter struct{ engine.Interpreter }

func (downInterpreter) Revision(schema.GroupVersionKind) uint64 { return 1 << 40 }

func (downInterpreter) Replicas(*model.Template) (int32, *workv1alpha2.ReplicaRequirements, error) {
	return 0, nil, errors.New("connection refused")
}

func TestAChangeThatReachesWhatCannotBeInterpretedIsIncomplete(t *testing.T) {
	for _, mode := range []prism.Mode{prism.ModeObserve, prism.ModeFull} {
		w := newWorld(t, mode, web, one, settings)
		w.options.Interpreter = downInterpreter{w.views.Engine().Interpreter}
		w.Expect(w.preview(strings.Replace(one, "m1", "m2", 1))).To(And(
			HaveField("Incomplete", true), HaveField("Warnings", ContainElement(ContainSubstring("Deployment ns/web")))))
		w.Expect(w.preview(policy("unrelated", "app: none", "m2", ""))).To(HaveField("Incomplete", false))
	}
}
