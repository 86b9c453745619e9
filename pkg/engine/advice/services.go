package advice

import (
	"slices"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"github.com/tidwall/gjson"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// workloadsOf returns the workloads whose pods a selector selects.
func workloadsOf(r *store.Reader, namespace string, pods *metav1.LabelSelector) []*model.Template {
	return r.WorkloadsOf(namespace, model.CompileSelectors(namespace, []policyv1alpha1.ResourceSelector{{LabelSelector: pods}})[0])
}

// serviceProblem returns the first of the common faults for which Kubernetes refuses a Service.
func serviceProblem(service gjson.Result) string {
	if !isOneOf(service.Get("spec.type"), "ClusterIP", "NodePort", "LoadBalancer", "ExternalName") {
		return "its type is not ClusterIP, NodePort, LoadBalancer or ExternalName"
	}
	names := namesIn(service.Get("spec"), "ports")
	if len(names) > 1 && (hasRepeats(names) || slices.Contains(names, "")) {
		return "each of several ports needs a name of its own"
	}
	for _, port := range service.Get("spec.ports").Array() {
		if len(validation.IsValidPortNum(int(port.Get("port").Int()))) > 0 {
			return "a port is not between 1 and 65535"
		}
		if !isOneOf(port.Get("protocol"), "TCP", "UDP", "SCTP") {
			return "a port's protocol is not TCP, UDP or SCTP"
		}
	}
	return ""
}
