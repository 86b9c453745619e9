package redact

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/karmada-prism/prism/pkg/model"
)

var (
	secretKey = model.Key{Kind: "Secret", Namespace: "shop", Name: "db"}
	jobKey    = model.Key{Group: "batch", Kind: "Job", Namespace: "shop", Name: "j"}
)

func TestAnErrorKeepsItsCauseAndLosesItsValues(t *testing.T) {
	g := NewWithT(t)
	for _, test := range []struct{ text, want string }{
		{`Job "j" is invalid: spec.template: Invalid value: {"env":[{"value":"hush: \"}"}]}: field is immutable`,
			`Job "j" is invalid: spec.template: Invalid value: ***: field is immutable`},
		{`[a: Invalid value: []core.Port{core.Port{N:1}}: bad, b: Duplicate value: "hush", c: Not found: 7]`,
			`[a: Invalid value: ***: bad, b: Duplicate value: ***, c: Not found: ***]`},
		{"spec: Forbidden: pod updates may not change fields\n- hush",
			"spec: Forbidden: pod updates may not change fields"},
		{`a: Invalid value: {"cut off": "hush`, `a: Invalid value: ***`},
		{`cannot patch {"a":{"b":"hush}"}} or map[a:map[b:hush]] now`, `cannot patch *** or *** now`},
		{`failed to parse image value(hush !), error: invalid format`,
			`failed to parse image ***, error: invalid format`},
		{`namespaces "shop" not found`, `namespaces "shop" not found`},
		{strings.Repeat("x", 2000), strings.Repeat("x", 1000) + "…"},
		{"", ""},
	} {
		g.Expect(Error(jobKey, test.text)).To(Equal(test.want))
		g.Expect(Error(jobKey, test.want)).To(Equal(test.want))
	}
}

func TestAnErrorAboutASecretIsToldInPrismsWords(t *testing.T) {
	g := NewWithT(t)
	g.Expect(Error(secretKey, "hush")).To(Equal("the cause is withheld for a Secret"))
	g.Expect(Error(secretKey, causeWithheld)).To(Equal(causeWithheld))
	g.Expect(Error(secretKey, `Secret "db" is invalid: data[hush]: Required value`)).
		To(Equal("a required key or field is missing (details are withheld for a Secret)"))
	for _, known := range knownCauses {
		told := Error(secretKey, "hush "+known.sign+" hush")
		g.Expect(told).To(Equal(known.cause + detailsWithheld))
		g.Expect(Error(secretKey, told)).To(Equal(told))
	}
}

func TestARefusedSecretKeepsItsFieldAndLosesItsValue(t *testing.T) {
	g := NewWithT(t)
	invalid := field.ErrorList{field.Invalid(field.NewPath("data").Key("password"), "hush", "is wrong")}
	refusal := apierrors.NewInvalid(secretKey.GroupKind(), "db", invalid)
	g.Expect(Refusal(secretKey, refusal)).To(And(
		MatchError(apierrors.IsInvalid, "IsInvalid"),
		MatchError(`Secret "db" is invalid: data[password]: Invalid value: ***: is wrong`),
		HaveField("ErrStatus.Details.Causes", ConsistOf(HaveField("Message", "Invalid value: ***: is wrong")))))
	g.Expect(Refusal(jobKey, refusal)).To(MatchError(ContainSubstring("hush")))
}

func TestPathsNameNoKeyOfASecret(t *testing.T) {
	g := NewWithT(t)
	paths := []string{
		"/data/a", "/data/b", "ignored/hush", "/stringData", "/type", "/type/hush", "/metadata/labels/a~1b",
		"/metadata/annotations/hush", "/metadata/annotations/work.karmada.io~1name", "work:/metadata/labels",
	}
	g.Expect(Paths(secretKey, paths)).To(Equal([]string{
		"/data/***", "/***", "/stringData", "/type", "/type/***", "/metadata/labels/a~1b",
		"/metadata/annotations/***", "/metadata/annotations/work.karmada.io~1name", "work:/metadata/labels",
	}))
	g.Expect(Paths(jobKey, paths)).To(Equal(paths))
}

func TestACauseIsNotTakenForTheValueThatKubernetesLeftOut(t *testing.T) {
	const refusal = "status.conditions: Invalid value: cannot set Failed=True condition without the FailureTarget=true condition"
	job := model.Key{Group: "batch", Kind: "Job"}
	NewWithT(t).Expect(Error(job, refusal+`, spec.x: Invalid value: "cannot set this": no`)).
		To(Equal(refusal + ", spec.x: Invalid value: ***: no"))
}
