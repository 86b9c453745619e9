package render

import (
	"bytes"
	"testing"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/klog/v2"
)

func TestTheLogHoldsNoValueThatAnOverriderFailedOn(t *testing.T) {
	g := NewWithT(t)
	defer klog.CaptureState().Restore()
	var log bytes.Buffer
	klog.LogToStderr(false)
	klog.SetOutput(&log)
	fail := func() string {
		log.Reset()
		object := &unstructured.Unstructured{Object: map[string]any{"kind": "Widget", "image": "hush !"}}
		image := policyv1alpha1.ImageOverrider{Predicate: &policyv1alpha1.ImagePredicate{Path: "/image"}}
		g.Expect(apply(object, policyv1alpha1.Overriders{ImageOverrider: []policyv1alpha1.ImageOverrider{image}})).NotTo(BeEmpty())
		klog.Errorf("another %s", "message")
		return log.String()
	}

	g.Expect(fail()).To(ContainSubstring("hush"))
	klog.SetLogFilter(LogFilter{})
	g.Expect(fail()).To(And(Not(ContainSubstring("hush")), ContainSubstring("another message")))
}
