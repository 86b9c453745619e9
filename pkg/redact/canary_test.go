package redact_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/klog/v2"
	"k8s.io/klog/v2/textlogger"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/reconcile"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/whatif/preview"
)

// Outlets that take long to read get fewer worlds.
const manySeeds, fewSeeds = 150, 40

var (
	values        = []string{inValue, inAnnotation, inOverride}
	keysAndValues = append([]string{inKey}, values...)
	everyCanary   = append([]string{inWildcard}, keysAndValues...)
)

// outlet is one way out of Prism.
type outlet struct {
	name  string
	read  func(*world) string
	seeds uint64
	// hides are the canaries that it may not hold.
	hides []string
	// shows are texts that some world must bring out, or the search would prove little.
	shows []string
}

var outlets = []outlet{
	{"views", (*world).allViews, manySeeds, everyCanary,
		[]string{"WorkDrifted", "OverrideFailed", "ApplyFailed", "ScriptFailed", "OrphanWork", "ObjectsFailing"}},
	{"manifests", func(w *world) string { return w.manifests(nil) }, fewSeeds, values,
		[]string{inKey, redact.MaskedAfter, `"written":`}},
	{"a tenant's manifests", func(w *world) string { return w.manifests(tenant) }, manySeeds, keysAndValues,
		[]string{`"own":"text"`, `"blame":`}},
	{"previews", func(w *world) string { return w.previews(nil) }, fewSeeds, values,
		[]string{inKey, redact.MaskedAfter}},
	{"a tenant's previews", func(w *world) string { return w.previews(tenant) }, manySeeds, keysAndValues,
		[]string{`"own":"text"`}},
	{"preview errors", (*world).previewErrors, fewSeeds, values, []string{"spec.apply[0]"}},
	{"snapshot", func(w *world) string { return w.text(w.snapshot()) }, manySeeds,
		append([]string{inWildcard}, values...), []string{inKey, "(override 1)"}},
	{"explain and check", func(w *world) string { return w.plugin("explain secret/s -A", "check -A") }, fewSeeds,
		everyCanary, []string{"OverrideFailed"}},
	{"render", func(w *world) string { return w.plugin("render -A") }, fewSeeds, values, []string{inKey}},
	{"blame", func(w *world) string { return w.plugin("render -A --blame") }, fewSeeds, values,
		[]string{"'***' # "}},
	{"Events", (*world).events, manySeeds, keysAndValues, []string{"ActionFailed", "OverrideFailed"}},
	{"logs", (*world).log, fewSeeds, keysAndValues, []string{"Write failed"}},
	{"metrics", (*world).metrics, fewSeeds, everyCanary, []string{"karmada_prism_reconcile_actions_total"}},
}

// seeds returns how many worlds to try. A short run has too few to bring out every text.
func seeds(whole uint64) uint64 {
	if testing.Short() {
		return 2
	}
	return whole
}

func TestNoOutletShowsACanary(t *testing.T) {
	defer klog.CaptureState().Restore()
	captureLog()
	for _, o := range outlets {
		t.Run(o.name, func(t *testing.T) {
			unseen := slices.Clone(o.shows)
			for seed := range seeds(o.seeds) {
				text := o.read(newWorld(t, seed))
				unseen = slices.DeleteFunc(unseen, func(shown string) bool { return strings.Contains(text, shown) })
				if place := find(text, o.hides); place != "" {
					t.Errorf("seed %d leaks: …%s", seed, place)
				}
			}
			if len(unseen) > 0 && !testing.Short() {
				t.Errorf("no world brought out %q", unseen)
			}
		})
	}
}

func TestAMaskedSnapshotGivesTheSameViews(t *testing.T) {
	defer klog.CaptureState().Restore()
	captureLog()
	for seed := range seeds(manySeeds) {
		w := newWorld(t, seed)
		live := w.allViews()
		w.objects = w.snapshot()
		w.Expect(strings.Split(w.allViews(), ",")).To(BeComparableTo(strings.Split(live, ",")), "seed %d", seed)
	}
}

// find returns where text holds a canary, in clear or at any offset of a base64 text.
func find(text string, canaries []string) string {
	for _, canary := range canaries {
		forms := []string{canary}
		for offset := range 3 {
			aligned := canary[offset:]
			forms = append(forms, encoded(aligned[:len(aligned)/3*3]))
		}
		for _, form := range forms {
			if i := strings.Index(text, form); i >= 0 {
				return text[max(0, i-150) : i+len(form)]
			}
		}
	}
	return ""
}

// tenant may get ConfigMaps and policies in home, and nothing else.
func tenant(key model.Key) bool { return key.Namespace == "home" && key.Kind != "Secret" }

// captureLog sets up logging as the server does, at the highest verbosity.
func captureLog() *gbytes.Buffer {
	log := gbytes.NewBuffer()
	config := textlogger.NewConfig(textlogger.Output(redact.Log(log)), textlogger.Verbosity(10))
	klog.SetLoggerWithOptions(textlogger.NewLogger(config), klog.ContextualLogger(true))
	return log
}

func (w *world) options() reconcile.Options {
	var options reconcile.Options
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	options.AddFlags(flags)
	w.Expect(flags.Parse([]string{
		"--reconcile=" + string(w.mode), "--settle-time=0s", "--events=actions,findings,karmada",
	})).To(Succeed())
	return options
}

func (w *world) allViews() string {
	v := w.views(w.objects)
	var all []any
	for _, result := range v.Results() {
		all = append(all, result.View)
	}
	return w.text(append(all, v.Matches()))
}

func (w *world) manifests(may redact.Access) string {
	v := w.views(w.objects)
	var all []any
	for _, result := range v.Results() {
		if result.View != nil && may.Allows(result.Key) {
			all = append(all, v.ManifestsOf(result, "", may))
		}
	}
	return w.text(all)
}

func (w *world) preview(v *memo.Views, may redact.Access, documents ...string) string {
	var spec prism.PropagationPreviewSpec
	for _, document := range documents {
		spec.Apply = append(spec.Apply, runtime.RawExtension{Raw: w.json(document)})
	}
	status, err := preview.Run(w.t.Context(), v, spec, preview.Options{May: may})
	return w.text(status) + w.text(err)
}

func (w *world) previews(may redact.Access) string {
	v := w.views(w.objects)
	answers := w.preview(v, may, configMap, propagation("supplied")) + w.preview(v, may, w.secret(inValue+"3"))
	for range 3 {
		// Callers see what their own overrides write into their own objects, so these hold no canary.
		override := strings.NewReplacer(inKey, "key", inOverride, "value", encoded(inOverride), "dmFsdWU=").
			Replace(w.override("supplied"))
		answers += w.preview(v, may, configMap, propagation("supplied"), override)
	}
	return answers
}

// previewErrors asks about Secrets that the control plane would refuse.
func (w *world) previewErrors() string {
	broken := pick(w, "data: {%s: [%s]}", "stringData: {%s: {a: %s}}", "data: {%s: %s!}", "%s: %s", "data: [%s, %s]")
	metadata := pick(w, "", "annotations: {a: {"+inAnnotation+": 1}}", "annotations: ["+inAnnotation+"]",
		"ownerReferences: [{name: "+inAnnotation+"}]")
	secret := fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {namespace: %s, name: s, %s}, %s}",
		w.namespace, metadata, fmt.Sprintf(broken, inKey, inValue))
	return w.preview(w.views(w.objects), nil, secret)
}

func (w *world) snapshot() []*unstructured.Unstructured {
	var objects []*unstructured.Unstructured
	for _, object := range w.objects {
		objects = append(objects, object.DeepCopy())
	}
	w.Expect(redact.Snapshot(objects)).To(Succeed())
	return objects
}

// plugin runs commands on the world as files, which hold the Secret in clear.
func (w *world) plugin(commands ...string) string {
	w.t.Setenv("KUBECONFIG", os.DevNull)
	files := ""
	for _, object := range w.objects {
		files += "---\n" + w.text(object) + "\n"
	}
	var out strings.Builder
	for _, command := range commands {
		args := append(strings.Fields(command), "--offline", "-f", "-", "--reconcile="+string(w.mode))
		streams := genericiooptions.IOStreams{In: strings.NewReader(files), Out: &out, ErrOut: &out}
		cli.Run(w.t.Context(), args, streams)
	}
	return out.String()
}
