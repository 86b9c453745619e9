package model

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// maxIdleBytes is the size up to which an object or an annotation costs less to hold than to fetch.
const maxIdleBytes = 2 << 10

// Bulky reports whether a kind's objects may be mostly content, which no result reads unless they are propagated.
func Bulky(kind schema.GroupKind) bool {
	if kind.Group == "" {
		return kind.Kind == "Secret" || kind.Kind == "ConfigMap"
	}
	// Advice reads these for what they say of other objects.
	_, makesSecrets := SecretMakers[kind]
	return IsCustom(kind) && !makesSecrets && kind != ScaledObjectKind && kind != RuleKind
}

// IsCustom reports whether a kind is neither Kubernetes' nor Karmada's.
func IsCustom(kind schema.GroupKind) bool {
	return strings.Contains(kind.Group, ".") && !strings.HasSuffix(kind.Group, ".k8s.io") && !strings.HasSuffix(kind.Group, ".karmada.io")
}

// ScaledObjectKind is KEDA's autoscaler.
var ScaledObjectKind = schema.GroupKind{Group: "keda.sh", Kind: "ScaledObject"}

// Sheddable reports whether a store should go without the template's body while nothing needs it.
func (t *Template) Sheddable() bool {
	return Bulky(t.GroupKind()) && (t.Group == "" && t.Kind == "Secret" || len(t.JSON) > maxIdleBytes)
}

// HasBody reports whether JSON is there. Without it, the template's content is unknown.
func (t *Template) HasBody() bool { return t.JSON != nil }

// WithoutBody returns the template's metadata and digests, less the annotations that may repeat its content.
func (t *Template) WithoutBody() *Template {
	shed := *t
	shed.JSON = nil
	shed.Annotations = t.Annotations.Except(func(key, value string) bool {
		return key == corev1.LastAppliedConfigAnnotation || len(value) > maxIdleBytes
	})
	return &shed
}
