package interpreter

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	karmadarules "github.com/karmada-io/karmada/pkg/util/interpreter"
	"github.com/karmada-io/karmada/pkg/webhook/resourceinterpretercustomization"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
	strictjson "sigs.k8s.io/json"

	stage "github.com/karmada-prism/prism/pkg/engine/interpret"
)

type customization = configv1alpha1.ResourceInterpreterCustomization

var scriptFields = map[operation]string{
	opReplicas: "replicaResource", opComponents: "componentResource", opRevise: "replicaRevision",
	opDependencies: "dependencyInterpretation", opHealth: "healthInterpretation",
	configv1alpha1.InterpreterOperationRetain:          "retention",
	configv1alpha1.InterpreterOperationInterpretStatus: "statusReflection",
	configv1alpha1.InterpreterOperationAggregateStatus: "statusAggregation",
}

func fieldOf(op operation) string { return "spec.customizations." + scriptFields[op] + ".luaScript" }

// withScriptFor returns the customizations that have a script for an operation, in Karmada's order.
func (r *rules) withScriptFor(kind schema.GroupVersionKind, op operation) []*customization {
	rule := karmadarules.Rules(karmadarules.AllResourceInterpreterCustomizationRules).Get(string(op))
	return slices.DeleteFunc(slices.Clone(r.customizations[kind]), func(c *customization) bool { return rule.GetScript(c) == "" })
}

// firstScript returns nil if there is none, as when a webhook answers.
func firstScript(of []*customization, op operation) *stage.Script {
	if len(of) == 0 {
		return nil
	}
	return &stage.Script{Customization: of[0].Name, Field: fieldOf(op)}
}

var operationInRefusal = regexp.MustCompile(`InterpreterOperation\((\w+)\)`)

// Validate returns why Karmada would refuse a customization beside some others, starting with the field at fault.
// It runs no script.
func Validate(data []byte, others []*customization) error {
	var c customization
	unknown, err := strictjson.UnmarshalStrict(data, &c)
	if err := errors.Join(append(unknown, err)...); err != nil {
		return err
	}
	if c.Spec.Target.APIVersion == "" || c.Spec.Target.Kind == "" {
		return errors.New("spec.target needs an apiVersion and a kind")
	}
	handler := resourceinterpretercustomization.ValidatingAdmission{Client: stored{all: others}, Decoder: admission.NewDecoder(runtime.NewScheme())}
	var request admission.Request
	request.Object.Raw = data
	response := handler.Handle(context.Background(), request)
	if response.Allowed {
		return nil
	}
	field, refusal := "spec", strings.Join(strings.Fields(response.Result.Message), " ")
	if found := operationInRefusal.FindStringSubmatch(refusal); found != nil {
		field = fieldOf(operation(found[1]))
	}
	return fmt.Errorf("%s: Karmada refuses it: %s", field, refusal)
}

// stored has the one call that Karmada's webhook makes.
type stored struct {
	client.Client
	all []*customization
}

func (s stored) List(_ context.Context, into client.ObjectList, _ ...client.ListOption) error {
	list := into.(*configv1alpha1.ResourceInterpreterCustomizationList)
	for _, c := range s.all {
		list.Items = append(list.Items, *c)
	}
	return nil
}
