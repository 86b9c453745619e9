package apiserver

import (
	"fmt"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/karmada-prism/prism/pkg/karmada"
)

// crd is the schema of a policy kind, run by the API server's own code.
type crd struct {
	structural *schema.Structural
	validator  validation.SchemaValidator
}

func newCRD(root apiextensions.JSONSchemaProps) *crd {
	structural, err := schema.NewStructural(&root)
	utilruntime.Must(err)
	validator, _, err := validation.NewSchemaValidator(&root)
	utilruntime.Must(err)
	return &crd{structural, validator}
}

// decode refuses unknown fields, as kubectl asks the server to, and sets defaults.
func (c *crd) decode(object *unstructured.Unstructured) error {
	options := objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true}
	_, _, unknown, err := objectmeta.GetObjectMetaWithOptions(object.Object, options)
	if err != nil {
		return undecodable(object, err)
	}
	tracking := schema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}
	unknown = append(unknown, pruning.PruneWithOptions(object.Object, c.structural, true, tracking)...)
	if len(unknown) > 0 {
		causes := make([]error, len(unknown))
		for i, path := range unknown {
			causes[i] = fmt.Errorf("unknown field %q", path)
		}
		return undecodable(object, runtime.NewStrictDecodingError(causes))
	}
	defaulting.PruneNonNullableNullsWithoutDefaults(object.Object, c.structural)
	defaulting.Default(object.Object, c.structural)
	return nil
}

func (c *crd) validate(object *unstructured.Unstructured) field.ErrorList {
	return validation.ValidateCustomResource(nil, object.Object, c.validator)
}

// crdByVersion builds each version's CRD when it is first needed.
func crdByVersion(schemaOf func(karmada.Version) apiextensions.JSONSchemaProps) func(karmada.Version) *crd {
	var built sync.Map
	return func(version karmada.Version) *crd {
		c, found := built.Load(version)
		if !found {
			c, _ = built.LoadOrStore(version, newCRD(schemaOf(version)))
		}
		return c.(*crd)
	}
}
