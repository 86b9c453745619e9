package server

import (
	"bytes"
	"context"
	"errors"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/spf13/pflag"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/apiserver/pkg/endpoints/request"
	_ "k8s.io/component-base/logs/json/register" // As in main. It adds the flags of the JSON format.

	"github.com/karmada-prism/prism/pkg/input/settings"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

func parse(args ...string) (*options, error) {
	o, flags := newOptions(), pflag.NewFlagSet("", pflag.ContinueOnError)
	for _, section := range o.flags().FlagSets {
		flags.AddFlagSet(section)
	}
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	return o, o.complete(flags)
}

func TestBadFlagsAreNamed(t *testing.T) {
	g := NewWithT(t)
	for flag, message := range map[string]string{
		"--kubeconfig=":                      "--kubeconfig is required",
		"--reconcile=everything":             "--reconcile",
		"--tls-cert-file=tls.crt":            "go together",
		"--watch-history=0":                  "--watch-history",
		"--preview-timeout=1m":               "--preview-timeout",
		"--max-concurrent-previews=0":        "--max-concurrent-previews",
		"--certificate-lifetime=1s":          "--certificate-lifetime",
		"--log-text-info-buffer-size=1Ki":    "must be 0",
		"--log-json-info-buffer-size=1Ki":    "must be 0",
		"--kube-api-qps=0":                   "--kube-api-qps",
		"--leader-elect-lease-duration=5s":   "--leader-elect-lease-duration",
		"--skipped-propagating-namespaces=(": "--skipped-propagating-namespaces",
	} {
		_, err := parse("--kubeconfig=karmada", flag)
		g.Expect(err).To(MatchError(ContainSubstring(message)), flag)
	}
}

func TestFlagsCarryOver(t *testing.T) {
	g := NewWithT(t)
	o, err := parse("--kubeconfig=karmada", "--authorization-kubeconfig=other", "--reconcile=assist",
		"--reconcile-jobs=works,cleanup", "--feature-gates=PropagateDeps=true")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(o.authentication.RemoteKubeConfigFile).To(Equal("karmada"))
	g.Expect(o.authorization.RemoteKubeConfigFile).To(Equal("other"))
	found, err := (&settings.Finder{Given: o.given}).Find(store.New().Reader())
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(found.Flags).To(Equal(map[string]string{
		"reconcile": "assist", "reconcile-jobs": "works,cleanup", "feature-gates": "PropagateDeps=true",
	}))
}

func TestHelpAndVersion(t *testing.T) {
	g := NewWithT(t)
	for flag, want := range map[string]string{"--help": "Settings flags:", "--version": "karmada-prism version "} {
		var out bytes.Buffer
		command := NewCommand()
		command.SetOut(&out)
		command.SetArgs([]string{flag})
		g.Expect(command.Execute()).To(Succeed())
		g.Expect(out.String()).To(ContainSubstring(want))
	}
}

func TestAccessAsksWidestFirstAndOnce(t *testing.T) {
	g := NewWithT(t)
	var asked []string
	decide := authorizer.AuthorizerFunc(func(_ context.Context, a authorizer.Attributes) (authorizer.Decision, string, error) {
		question := a.GetResource() + "/" + a.GetNamespace() + "/" + a.GetName()
		asked = append(asked, question)
		switch question {
		case "mice/shop/", "mice/lab/one", "namespaces/shop/shop":
			return authorizer.DecisionAllow, "", nil
		case "secrets//":
			return authorizer.DecisionNoOpinion, "", errors.New("connection refused")
		}
		return authorizer.DecisionNoOpinion, "", nil
	})
	kind := func(gk schema.GroupKind) (model.Kind, bool) { return model.Kind{Resource: "mice"}, gk.Kind == "Mouse" }
	caller := newAccess(request.WithUser(t.Context(), &user.DefaultInfo{Name: "tenant"}), decide, kind)
	mouse := func(namespace, name string) bool {
		return caller.may(model.Key{Group: "example.io", Kind: "Mouse", Namespace: namespace, Name: name})
	}

	g.Expect([]bool{mouse("shop", "one"), mouse("shop", "two"), mouse("lab", "one"), mouse("lab", "two")}).To(Equal([]bool{true, true, true, false}))
	g.Expect(asked).To(Equal([]string{"mice//", "mice/shop/", "mice/lab/", "mice/lab/one", "mice/lab/two"}))
	g.Expect(caller.may(model.Key{Kind: "Namespace", Name: "shop"})).To(BeTrue())
	g.Expect(caller.failureOr(nil)).To(Succeed())

	g.Expect(caller.may(model.Key{Kind: "Secret", Namespace: "shop", Name: "one"})).To(BeFalse())
	g.Expect(caller.failureOr(nil)).To(MatchError(apierrors.IsServiceUnavailable, "IsServiceUnavailable"))
	g.Expect(newAccess(t.Context(), decide, kind).may(model.Key{Kind: "Namespace", Name: "shop"})).To(BeFalse(), "no user, no access")
}
