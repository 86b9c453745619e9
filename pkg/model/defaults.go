package model

import "slices"

// defaults are what an API server fills in in a pod or a Service, as JSON by the name of the field.
var defaults = map[string][]string{
	"imagePullPolicy": {`"Always"`, `"IfNotPresent"`}, "terminationMessagePath": {`"/dev/termination-log"`},
	"terminationMessagePolicy": {`"File"`}, "protocol": {`"TCP"`}, "defaultMode": {"420"}, "apiVersion": {`"v1"`},
	"scheme": {`"HTTP"`}, "timeoutSeconds": {"1"}, "periodSeconds": {"10"}, "successThreshold": {"1"}, "failureThreshold": {"3"},
	"restartPolicy": {`"Always"`}, "dnsPolicy": {`"ClusterFirst"`}, "schedulerName": {`"default-scheduler"`},
	"terminationGracePeriodSeconds": {"30"},
}

// MayBeDefault reports whether a field's JSON is empty, or one that an API server may have filled in.
func MayBeDefault(field, value string) bool {
	return slices.Contains([]string{"", `""`, "{}", "[]"}, value) || slices.Contains(defaults[field], value)
}
