package drift

import (
	"path"
	"slices"
	"strings"

	"github.com/karmada-prism/prism/pkg/model"
)

// anyValue stands for what a member allocates, and keeps when an update leaves it out.
const anyValue = "*"

// defaults are what an API server fills in outside a pod's spec, as JSON by kind and by the end of the path.
var defaults = map[string]map[string]string{
	"Deployment": {
		"/spec/replicas": "1", "/revisionHistoryLimit": "10", "/progressDeadlineSeconds": "600",
		"/strategy/type": `"RollingUpdate"`, "/maxSurge": `"25%"`, "/maxUnavailable": `"25%"`,
	},
	"ReplicaSet": {"/spec/replicas": "1"},
	"StatefulSet": {
		"/spec/replicas": "1", "/revisionHistoryLimit": "10", "/podManagementPolicy": `"OrderedReady"`,
		"/updateStrategy/type": `"RollingUpdate"`, "/partition": "0", "/maxUnavailable": "1",
		"/whenDeleted": `"Retain"`, "/whenScaled": `"Retain"`,
		"/kind": `"PersistentVolumeClaim"`, "/volumeMode": `"Filesystem"`, "/status": anyValue, "/status/phase": anyValue,
	},
	"DaemonSet": {
		"/revisionHistoryLimit": "10", "/updateStrategy/type": `"RollingUpdate"`, "/maxSurge": "0", "/maxUnavailable": "1",
	},
	"Job": {
		"/completions": "1", "/parallelism": "1", "/backoffLimit": "6", "/completionMode": `"NonIndexed"`,
		"/suspend": "false", "/manualSelector": "false", "/podReplacementPolicy": `"TerminatingOrFailed"`,
	},
	"CronJob": {
		"/concurrencyPolicy": `"Allow"`, "/suspend": "false",
		"/successfulJobsHistoryLimit": "3", "/failedJobsHistoryLimit": "1",
	},
	"Service": {
		"/spec/type": `"ClusterIP"`, "/sessionAffinity": `"None"`, "/internalTrafficPolicy": `"Cluster"`,
		"/externalTrafficPolicy": `"Cluster"`, "/allocateLoadBalancerNodePorts": "true", "/ipFamilyPolicy": `"SingleStack"`,
		"/clientIP/timeoutSeconds": "10800", "/clusterIPs": anyValue, "/ipFamilies": anyValue, "/nodePort": anyValue,
	},
	"Secret":                  {"/type": `"Opaque"`},
	"Namespace":               {"/spec/finalizers": anyValue},
	"PersistentVolumeClaim":   {"/volumeMode": `"Filesystem"`},
	"PersistentVolume":        {"/volumeMode": `"Filesystem"`, "/persistentVolumeReclaimPolicy": `"Retain"`},
	"HorizontalPodAutoscaler": {"/minReplicas": "1"},
	"RoleBinding":             {"/apiGroup": `"rbac.authorization.k8s.io"`},
	"ClusterRoleBinding":      {"/apiGroup": `"rbac.authorization.k8s.io"`},
	"CustomResourceDefinition": {
		"/conversion/strategy": `"None"`, "/names/listKind": anyValue, "/names/singular": anyValue,
	},
}

// podDefaults are those in a pod's spec that model.MayBeDefault lacks.
var podDefaults = map[string]string{"/httpGet/path": `"/"`, "/divisor": `"0"`, "/expirationSeconds": "3600"}

// isDefault reports whether an API server gives a built-in kind this value where a manifest has none. beside are the
// manifest's other fields in that place.
func isDefault(kind, pointer, value string, beside map[string]any) bool {
	parent, field := path.Split(pointer)
	switch {
	case slices.Contains([]string{"labels", "annotations", "matchLabels", "selector", "nodeSelector"}, path.Base(parent)):
		return false
	case field == "imagePullPolicy":
		image, _ := beside["image"].(string)
		return value == model.DefaultPullPolicy(image)
	case field == "targetPort":
		return value == text(beside["port"])
	case field == "policyTypes" && beside["egress"] != nil:
		return value == `["Ingress","Egress"]`
	case field == "policyTypes":
		return value == `["Ingress"]`
	case field == "serviceAccount":
		return true // It repeats serviceAccountName.
	case field == "restartPolicy" && path.Base(parent) != "spec",
		value == "{}" && (countsWhenEmpty(pointer) || isAction(pointer)):
		return false
	}
	for _, table := range []map[string]string{defaults[kind], podDefaults} {
		for end, known := range table {
			if strings.HasSuffix(pointer, end) && (known == value || known == anyValue) {
				return true
			}
		}
	}
	return model.MayBeDefault(field, value)
}

func inPodTemplate(pointer string) bool { return strings.HasPrefix(pointer, "/spec/template/") }

// optionalParts are those of a pod that an API server stores even if they are empty, and does not fill in.
var optionalParts = []string{
	"affinity", "nodeAffinity", "podAffinity", "podAntiAffinity", "dnsConfig", "lifecycle",
	"securityContext", "capabilities", "seLinuxOptions", "windowsOptions",
}

// countsWhenEmpty reports whether an empty object at a path differs from none, if only by restarting pods.
func countsWhenEmpty(pointer string) bool {
	return isSelector(pointer) || inPodTemplate(pointer) && slices.Contains(optionalParts, path.Base(pointer)) &&
		!strings.HasSuffix(pointer, "/spec/securityContext") // The pod's own is filled in.
}

// isSelector reports whether an empty value at a path selects everything, where an absent one selects nothing.
func isSelector(pointer string) bool {
	return strings.HasSuffix(pointer, "/namespaceSelector") || strings.HasSuffix(pointer, "/labelSelector") ||
		strings.HasSuffix(pointer, "/podSelector") && pointer != "/spec/podSelector"
}

// isAction reports whether a field does something by being there, although all in it may be defaults.
func isAction(pointer string) bool {
	return strings.HasSuffix(pointer, "Probe") || strings.HasSuffix(pointer, "/httpGet")
}
