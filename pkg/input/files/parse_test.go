package files_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/karmada-prism/prism/pkg/input/files"
)

const (
	first      = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  text: |\n    café\n    ---\n"
	second     = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: b\n"
	firstJSON  = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"},"data":{"text":"caf\u00e9\n---\n"}}`
	secondJSON = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"b"}}`
	both       = first + "---\n" + second
	policy     = "apiVersion: policy.karmada.io/v1alpha1\nkind: PropagationPolicy\nmetadata:\n  name: web\nspec:\n"
)

func utf16(order unicode.Endianness, mark unicode.BOMPolicy, text string) string {
	encoded, err := unicode.UTF16(order, mark).NewEncoder().String(text)
	if err != nil {
		panic(err)
	}
	return encoded
}

var savedForms = map[string]string{
	"two documents":      both,
	"no final newline":   strings.TrimSuffix(both, "\n"),
	"empty documents":    "---\n---\n" + first + "---\n\n---\t\n# only a comment\n---\nnull\n---\n{}\n---\n" + second + "---",
	"end markers":        "%YAML 1.2\n---\n" + first + "...\n" + second + "...\n",
	"helm template":      "---\n# Source: web/templates/a.yaml\n" + first + "--- # Source: web/templates/b.yaml\n" + second,
	"CRLF":               strings.ReplaceAll(both, "\n", "\r\n"),
	"CR":                 strings.ReplaceAll(both, "\n", "\r"),
	"byte-order marks":   "\uFEFF" + first + "\uFEFF---\n" + second,
	"PowerShell":         utf16(unicode.LittleEndian, unicode.UseBOM, strings.ReplaceAll(both, "\n", "\r\n")),
	"UTF-16 big-endian":  utf16(unicode.BigEndian, unicode.UseBOM, both),
	"JSON stream":        firstJSON + "\n\t" + secondJSON,
	"JSON array":         "[" + firstJSON + ",\n\t" + secondJSON + "]",
	"JSON with markers":  firstJSON + "\n---\n" + secondJSON,
	"List":               "apiVersion: v1\nkind: List\nitems:\n- " + firstJSON + "\n- " + secondJSON,
	"nested List":        `{"kind":"List","items":[` + firstJSON + `,{"kind":"List","items":[` + secondJSON + `]},{"kind":"List"}]}`,
	"typed list":         `{"apiVersion":"v1","kind":"ConfigMapList","items":[` + firstJSON + `,{"metadata":{"name":"b"}}]}`,
	"anchors and merges": "kind: List\nitems:\n- &a " + firstJSON + "\n- <<: *a\n  metadata: {name: b}\n",
	"a repeated label":   both + "  labels:\n    app: x\n    app: z\n",
}

func TestEveryWayOfSavingReadsAlike(t *testing.T) {
	for name, text := range savedForms {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			documents, err := files.Parse("f.yaml", []byte(text))
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(documents).To(HaveExactElements(HaveField("GetName()", "a"), HaveField("GetName()", "b")))
			g.Expect(documents[0].Object["data"]).To(Equal(map[string]any{"text": "café\n---\n"}))
			g.Expect(documents[1].GetKind()).To(Equal("ConfigMap"))
		})
	}
}

func TestScalarsReadAsInKubectl(t *testing.T) {
	g := NewWithT(t)
	documents, err := files.Parse("f.yaml", []byte(second+"spec: {mode: 0644, enabled: on, big: 9007199254740993}\n"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(documents[0].Object["spec"]).To(Equal(map[string]any{"mode": int64(420), "enabled": true, "big": int64(9007199254740993)}))
}

func aliasBomb() string {
	text := second + "l0: &l0 " + strings.Repeat("x", 1000) + "\n"
	for i := 1; i < 10; i++ {
		text += fmt.Sprintf("l%d: &l%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*l%d,", i-1), 10))
	}
	return text
}

var badFiles = map[string]struct{ file, text, want string }{
	"tab":               {"f.yaml", first + "---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n\tname: b\n", "f.yaml:13: a tab is used to indent"},
	"tab after a value": {"f.yaml", second + "\n\tnamespace: x\n", "f.yaml:6: a tab is used to indent"},
	"misspelt field":    {"f.yaml", second + "---\n" + policy + "  placement:\n    clusterAfinity: {}\n", "f.yaml:12: PropagationPolicy web: unknown field spec.placement.clusterAfinity; did you mean clusterAffinity?"},
	"wrong case":        {"f.yaml", policy + "  resourceSelectors:\n  - kind: A\n  - Name: b\n", "f.yaml:8: PropagationPolicy web: unknown field spec.resourceSelectors[1].Name; did you mean name?"},
	"wrong type":        {"f.yaml", policy + "  priority: high\n", "f.yaml:6: PropagationPolicy web: spec.priority must be a whole number, not string"},
	"repeated field":    {"f.yaml", policy + "  priority: 1\n  priority: 2\n", `f.yaml:7: the key "priority" is given twice`},
	"missing separator": {"f.yaml", second + second, `f.yaml:5: the key "apiVersion" is given twice; is a line with --- missing`},
	"unquoted label":    {"f.yaml", second + "  labels:\n    canary: yes\n", `f.yaml:6: metadata.labels["canary"] must be a string, but reads as true; put it in quotes`},
	"numeric namespace": {"f.yaml", second + "  namespace: 2024\n", "f.yaml:5: metadata.namespace must be a string"},
	"map as namespace":  {"f.yaml", second + "  namespace: {a: b}\n", "f.yaml:5: metadata.namespace must be a string"},
	"no name":           {"f.yaml", "\napiVersion: v1\nkind: Pod\nmetadata:\n  namespace: x\n", "f.yaml:4: metadata.name is missing"},
	"no kind":           {"f.yaml", "apiVersion: v1\nmetadata: {name: x}\n", "f.yaml:1: kind is missing"},
	"bad apiVersion":    {"f.yaml", "kind: A\napiVersion: a/b/c\nmetadata: {name: x}\n", `f.yaml:2: apiVersion "a/b/c"`},
	"item of a List":    {"f.yaml", "kind: List\nitems:\n- " + secondJSON + "\n- {apiVersion: v1, kind: Pod}\n", "f.yaml:4: metadata.name is missing"},
	"prose":             {"f.yaml", "Hello there\n", "f.yaml:1: not a Kubernetes object"},
	"kustomization":     {"f.yaml", "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n", "pass its folder with -k"},
	"chart template":    {"f.yaml", second + "  namespace: {{ .Release.Namespace }}\n", "f.yaml:5: this looks like a Helm template"},
	"code fence":        {"f.yaml", "```yaml\n" + second + "```\n", "f.yaml:1: this is a Markdown code fence"},
	"JSON comment":      {"f.json", "// hello\n{\n\"a\": 1}", "f.json:1: neither JSON nor YAML has // comments"},
	"no-break space":    {"f.yaml", "apiVersion:\u00a0v1\nkind: Pod\n", "f.yaml:1: this line has a no-break space"},
	"misspelt List":     {"f.yaml", "apiVersion: v1\nkind: list\nitems: []\n", `f.yaml:2: this has items, so its kind should be List, not "list"`},
	"broken JSON":       {"f.json", secondJSON + "\n\n{\n\"a\": 1,\n}\n", "f.json:5: invalid JSON"},
	"Latin-1":           {"f.yaml", second + "# caf\xe9\n", "f.yaml:5: this is not UTF-8"},
	"UTF-16 unmarked":   {"f.yaml", utf16(unicode.LittleEndian, unicode.IgnoreBOM, both), "f.yaml:1: this is not UTF-8, nor UTF-16 with a byte-order mark"},
	"type in a list":    {"f.yaml", policy + "  resourceSelectors:\n  - name: a\n  - name: 7\n", "f.yaml:8: PropagationPolicy web: spec.resourceSelectors[1].name must be a string"},
	"dotted label":      {"f.yaml", second + "  labels:\n    a: b\n    example.com/v: 1\n", "f.yaml:7: "},
	"variable":          {"f.yaml", policy + "  priority: ${RANK}\n", "f.yaml:6: spec.priority holds ${RANK}, which nothing has filled in"},
	"kind's cluster":    {"f.yaml", "kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4\n", "f.yaml:1: this Cluster of kind.x-k8s.io/v1alpha4 configures a tool"},
	"deep YAML":         {"f.yaml", second + "x: " + strings.Repeat("[", 300) + strings.Repeat("]", 300), "f.yaml:5: nested deeper than the limit of 200"},
	"very deep YAML":    {"f.yaml", second + "x: " + strings.Repeat("[", 1e6), "nested deeper than the limit of 200"},
	"deep JSON":         {"f.json", strings.Repeat("[", 300) + strings.Repeat("]", 300), "f.json:1: nested deeper than the limit of 200"},
	"very deep JSON":    {"f.json", strings.Repeat("[", 1e6), "f.json:1: nested deeper than the limit of 200"},
	"a huge list":       {"f.yaml", "x: [" + strings.Repeat("1,", files.MaxEntries) + "]", "f.yaml:1: this document is over the limit of 2000000"},
	"alias in itself":   {"f.yaml", second + "x: &x [*x]\n", "f.yaml:5: nested deeper"},
	"alias bomb":        {"f.yaml", aliasBomb(), "once its aliases are expanded, this is larger than the limit of 64 MiB"},
}

func TestErrorsNameFileLineAndCause(t *testing.T) {
	for name, c := range badFiles {
		t.Run(name, func(t *testing.T) {
			_, err := files.Parse(c.file, []byte(c.text))
			NewWithT(t).Expect(err).To(MatchError(ContainSubstring(c.want)))
		})
	}
}

func TestManyErrorsAreCounted(t *testing.T) {
	_, err := files.Parse("f.yaml", []byte(strings.Repeat("kind: A\n---\n", 1005)))
	NewWithT(t).Expect(files.Errors(err)).To(HaveLen(1005))
	NewWithT(t).Expect(err).To(MatchError(HaveSuffix("f.yaml:1999: apiVersion is missing\nand 5 more mistakes")))
}

func TestBlameFindsTheFieldInAMessage(t *testing.T) {
	g := NewWithT(t)
	documents, err := files.Parse("f.yaml", []byte("# top\n---\n"+policy+"  resourceSelectors:\n  - kind: A\n  - kind: B\n"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(documents[0].Position()).To(Equal("f.yaml:3"))
	g.Expect(documents[0].Blame(errors.New("spec.resourceSelectors[1].name: Required"))).To(MatchError(HavePrefix("f.yaml:10: ")))
}

func TestFieldsAreFoundByPathOrPointer(t *testing.T) {
	g := NewWithT(t)
	documents, err := files.Parse("f.yaml", []byte(second+"  labels:\n    a: b\n    example.com/v: c\nlist:\n- 1\n- 2\n"))
	g.Expect(err).NotTo(HaveOccurred())
	for field, line := range map[string]int{
		`metadata.labels["example.com/v"]`: 7, "/metadata/labels/example.com~1v": 7, "list[1]": 10, "/list/1": 10,
		"metadata.labels.absent": 5, "/list/9": 8, "": 1,
	} {
		g.Expect(documents[0].PositionOf(field)).To(Equal(files.Position{File: "f.yaml", Line: line}), field)
	}
}

func TestAPolicysKeyIsRepeatedEvenInAnotherSpelling(t *testing.T) {
	const policy = "apiVersion: policy.karmada.io/v1alpha1\nkind: OverridePolicy\nmetadata:\n  name: p\n  labels:\n    1: a\n    '1': b\n"
	NewWithT(t).Expect(files.Parse("f.yaml", []byte(policy))).Error().To(MatchError(ContainSubstring(`f.yaml:7: the key "1" is given twice`)))
}
