package interpreter

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

const endless = "while true do end"

func widget(name string) *model.Template {
	return template("example.io/v1", "Widget", name, `"spec":{"size":3}`)
}

func TestAScriptCannotExhaustTimeOrMemory(t *testing.T) {
	const megabyte = `local s = "x" for i = 1, 19 do s = s .. s end `
	// On a busy machine, a script that allocates may run out of time first.
	const anyLimit = "MiB of memory|ran for more than|deadline exceeded"
	for name, c := range map[string]struct{ script, want string }{
		"a loop":                     {endless, anyLimit},
		"a loop that ignores errors": {"while true do pcall(function() " + endless + " end) end", anyLimit},
		"doubling":                   {`local s = "x" while true do s = s .. s end`, anyLimit},
		"a growing table":            {megabyte + `local t = {} for i = 1, 1e9 do t[i] = s .. i end`, anyLimit},
		"a sparse array":             {`local t = {} t[67000000] = 1 return 1`, anyLimit},
		"one huge concatenation":     {megabyte + `local t = {} for i = 1, 999 do t[i] = s end table.concat(t)`, anyLimit},
		"one backtracking match":     {megabyte + `string.find(s, ".*.*.*.*.*.*y")`, anyLimit},
		"a deeply nested result":     {`local t = {} for i = 1, 1e6 do t = {t} end return 1, {nodeClaim = t}`, anyLimit},
		"string.rep":                 {`return #string.rep("x", 1e12)`, "rep"},
		"recursion":                  {`local function f() return 1 + f() end return f()`, "stack overflow"},
		"a huge error":               {megabyte + `error(s)`, `x\.\.\.$`},
		"a huge answer":              {megabyte + `return 1, {priorityClassName = s}`, "too large"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			i := Offline(slices.Concat(
				scripted("apps/v1", "Deployment", c.script), scripted("example.io/v1", "Widget", "return o.spec.size")))
			g.Expect(i.Replicas(deployment("web", 1))).Error().To(MatchError(MatchRegexp(c.want)))
			n, _, err := i.Replicas(widget("gear"))
			g.Expect(n, err).To(BeEquivalentTo(3))
		})
	}
}

func TestAScriptCannotChangeAnotherKindsGlobalsAndMayPrint(t *testing.T) {
	g := NewWithT(t)
	i := Offline(slices.Concat(
		scripted("apps/v1", "Deployment", `print("noise") math.max = nil return 1`),
		scripted("example.io/v1", "Widget", "return math.max(o.spec.size, 2)")))
	n, _, err := i.Replicas(deployment("web", 1))
	g.Expect(n, err).To(BeEquivalentTo(1))
	n, _, err = i.Replicas(widget("gear"))
	g.Expect(n, err).To(BeEquivalentTo(3))
}

func TestAScriptSeesTheFeatureGates(t *testing.T) {
	g := NewWithT(t)
	const script = `return 1, require("kube").accuratePodRequirements(
		{spec = {priorityClassName = "high", nodeSelector = {disk = "fast"}}})`
	t.Cleanup(func() { g.Expect(karmada.Gates{}.Activate()).Error().To(Succeed()) })
	for enabled, want := range map[bool]string{true: "high", false: ""} {
		g.Expect(karmada.Gates{karmada.ResourceQuotaEstimate: enabled}.Activate()).Error().To(Succeed())
		_, requirements, err := Offline(scripted("example.io/v1", "Widget", script)).Replicas(widget("gear"))
		g.Expect(requirements, err).To(HaveField("PriorityClassName", want))
	}
}

// unfinished counts the calls that are queued or running.
func (f *fixture) unfinished() (n int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, attempts := range f.attempts {
		n += len(attempts)
	}
	return n
}

// Left to run, these calls would take 500 s, far beyond what the test waits.
func TestOutdatedCallsAreDropped(t *testing.T) {
	for name, outdate := range map[string]func(*fixture, []*model.Template){
		"the script changes": func(f *fixture, _ []*model.Template) {
			f.SetCustomizations(scripted("apps/v1", "Deployment", "return 2"))
		},
		"the templates change": func(f *fixture, old []*model.Template) {
			for _, t := range old {
				f.Changed(deployment(t.Name, 2))
			}
		},
		"the templates go": func(f *fixture, old []*model.Template) {
			for _, t := range old {
				f.Forget(t.Key)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.SetCustomizations(scripted("apps/v1", "Deployment", "while o.spec.replicas == 1 do end return 2"))
			var old []*model.Template
			for i := range 500 {
				old = append(old, deployment(fmt.Sprint("web", i), 1))
				f.Expect(f.replicas(old[i])()).Error().To(MatchError(ErrPending))
			}
			f.Expect(f.unfinished()).To(BeNumerically(">", 400))
			outdate(f, old)
			f.Eventually(f.unfinished).Should(BeZero())
			f.Eventually(f.replicas(deployment("web499", 2))).Should(BeEquivalentTo(2))
		})
	}
}

func TestADroppedCallIsMadeAgainIfTheChangeIsUndone(t *testing.T) {
	f, web := newFixture(t), deployment("web", 3)
	f.hold.Lock()
	f.Expect(f.replicas(web)()).Error().To(MatchError(ErrPending))
	f.Changed(deployment("web", 4))
	f.Eventually(f.topics).Should(ContainElement(store.InterpretationTopic(web.Key)))
	f.hold.Unlock()
	f.Eventually(f.replicas(web)).Should(BeEquivalentTo(42))
}

func TestABadScriptSpoilsOnlyItsKind(t *testing.T) {
	f := newFixture(t)
	f.SetCustomizations(slices.Concat(
		scripted("apps/v1", "Deployment", endless), scripted("example.io/v1", "Widget", "return o.spec.size")))
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	preview := f.ForPreview(ctx)
	for i := range 500 {
		web := deployment(fmt.Sprint("web", i), 1)
		f.Expect(f.replicas(web)()).Error().To(HaveOccurred())
		f.Expect(preview.Replicas(web)).Error().To(MatchError(Or(ContainSubstring("deadline"), ContainSubstring("ran for"))))
	}
	n, _, err := preview.Replicas(widget("previewed"))
	f.Expect(n, err).To(BeEquivalentTo(3))
	f.Eventually(f.replicas(widget("live"))).Should(BeEquivalentTo(3))
}

func TestOneBadObjectDoesNotSpoilItsKind(t *testing.T) {
	g := NewWithT(t)
	i := Offline(scripted("apps/v1", "Deployment", "while o.spec.replicas == 1 do end return 2"))
	g.Expect(i.Replicas(deployment("bad", 1))).Error().To(HaveOccurred())
	n, _, err := i.Replicas(deployment("good", 2))
	g.Expect(n, err).To(BeEquivalentTo(2))
}

func TestASlowKindLeavesAPreviewTimeForTheOthers(t *testing.T) {
	f := newFixture(t)
	f.hold.Lock()
	defer f.hold.Unlock()
	ctx, cancel := context.WithTimeout(t.Context(), 4*time.Second)
	defer cancel()
	preview := f.ForPreview(ctx)
	f.Expect(preview.Replicas(deployment("first", 1))).Error().To(HaveOccurred())
	f.Expect(preview.Replicas(deployment("second", 1))).Error().To(MatchError(errKindTooSlow))
}
