package apiserver

import (
	"encoding/json"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
)

// Annotations in which autoscaling/v1 keeps what it has no field for.
const (
	metricsAnnotation        = "autoscaling.alpha.kubernetes.io/metrics"
	behaviorAnnotation       = "autoscaling.alpha.kubernetes.io/behavior"
	conditionsAnnotation     = "autoscaling.alpha.kubernetes.io/conditions"
	currentMetricsAnnotation = "autoscaling.alpha.kubernetes.io/current-metrics"
)

const defaultCPUUtilization = 80

// Convert rewrites an object in the version that Karmada reads. Of Kubernetes'
// kinds only the HorizontalPodAutoscaler is served in two, and any other object
// stays as it is. Errors are API errors.
func Convert(object *unstructured.Unstructured) error {
	if object.GroupVersionKind() != autoscalingv1.SchemeGroupVersion.WithKind("HorizontalPodAutoscaler") {
		return nil
	}
	var old autoscalingv1.HorizontalPodAutoscaler
	if err := decodeStrictly(object, &old); err != nil {
		return err
	}
	hpa := &autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: old.ObjectMeta, Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
		ScaleTargetRef: autoscalingv2.CrossVersionObjectReference(old.Spec.ScaleTargetRef),
		MinReplicas:    old.Spec.MinReplicas,
		MaxReplicas:    old.Spec.MaxReplicas,
	}}
	// The API server ignores these annotations where they are malformed.
	var metrics []autoscalingv1.MetricSpec
	if json.Unmarshal([]byte(old.Annotations[metricsAnnotation]), &metrics) == nil {
		for _, metric := range metrics {
			hpa.Spec.Metrics = append(hpa.Spec.Metrics, convertMetric(metric))
		}
	}
	var behavior autoscalingv2.HorizontalPodAutoscalerBehavior
	if json.Unmarshal([]byte(old.Annotations[behaviorAnnotation]), &behavior) == nil {
		hpa.Spec.Behavior = &behavior
	}
	if percent := old.Spec.TargetCPUUtilizationPercentage; percent != nil || len(hpa.Spec.Metrics) == 0 {
		hpa.Spec.Metrics = append(hpa.Spec.Metrics, autoscalingv2.MetricSpec{
			Type: autoscalingv2.ResourceMetricSourceType,
			Resource: &autoscalingv2.ResourceMetricSource{
				Name: corev1.ResourceCPU, Target: target(ptr.To(ptr.Deref(percent, defaultCPUUtilization)), nil, nil),
			},
		})
	}
	for _, name := range []string{metricsAnnotation, behaviorAnnotation, conditionsAnnotation, currentMetricsAnnotation} {
		delete(hpa.Annotations, name)
	}
	object.SetAPIVersion(autoscalingv2.SchemeGroupVersion.String())
	return replace(object, hpa)
}

func convertMetric(old autoscalingv1.MetricSpec) autoscalingv2.MetricSpec {
	metric := autoscalingv2.MetricSpec{Type: autoscalingv2.MetricSourceType(old.Type)}
	named := func(name string, selector *metav1.LabelSelector) autoscalingv2.MetricIdentifier {
		return autoscalingv2.MetricIdentifier{Name: name, Selector: selector}
	}
	if s := old.Resource; s != nil {
		metric.Resource = &autoscalingv2.ResourceMetricSource{
			Name: s.Name, Target: target(s.TargetAverageUtilization, s.TargetAverageValue, nil),
		}
	}
	if s := old.ContainerResource; s != nil {
		metric.ContainerResource = &autoscalingv2.ContainerResourceMetricSource{
			Name: s.Name, Container: s.Container, Target: target(s.TargetAverageUtilization, s.TargetAverageValue, nil),
		}
	}
	if s := old.Pods; s != nil {
		metric.Pods = &autoscalingv2.PodsMetricSource{
			Metric: named(s.MetricName, s.Selector), Target: target(nil, &s.TargetAverageValue, nil),
		}
	}
	if s := old.Object; s != nil {
		metric.Object = &autoscalingv2.ObjectMetricSource{
			DescribedObject: autoscalingv2.CrossVersionObjectReference(s.Target),
			Metric:          named(s.MetricName, s.Selector), Target: target(nil, s.AverageValue, &s.TargetValue),
		}
	}
	if s := old.External; s != nil {
		metric.External = &autoscalingv2.ExternalMetricSource{
			Metric: named(s.MetricName, s.MetricSelector), Target: target(nil, s.TargetAverageValue, s.TargetValue),
		}
	}
	return metric
}

func target(utilization *int32, average, value *resource.Quantity) autoscalingv2.MetricTarget {
	t := autoscalingv2.MetricTarget{AverageUtilization: utilization, AverageValue: average, Value: value}
	switch {
	case utilization != nil:
		t.Type = autoscalingv2.UtilizationMetricType
	case average != nil:
		t.Type = autoscalingv2.AverageValueMetricType
	default:
		t.Type = autoscalingv2.ValueMetricType
	}
	return t
}
