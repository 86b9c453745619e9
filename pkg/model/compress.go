package model

import (
	"github.com/klauspost/compress/s2"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// boilerplate is what Karmada and Kubernetes' defaults put in most manifests. Any
// text compresses correctly; what resembles this shrinks most.
const boilerplate = `{"apiVersion":"v1","data":{"kind":"ConfigMap"}{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{` +
	`"kubectl.kubernetes.io/last-applied-configuration":"{\"apiVersion\":\"apps/v1\",\"kind\":\"Deployment\",\"metadata\":{` +
	`"meta.helm.sh/release-name":"","meta.helm.sh/release-namespace":"","clusterpropagationpolicy.karmada.io/name":"",` +
	`"propagationpolicy.karmada.io/name":"","propagationpolicy.karmada.io/namespace":"","resourcebinding.karmada.io/name":"",` +
	`"resourcebinding.karmada.io/namespace":"","resourcetemplate.karmada.io/generation":"",` +
	`"resourcetemplate.karmada.io/managed-annotations":"propagationpolicy.karmada.io/name,propagationpolicy.karmada.io/namespace,` +
	`resourcebinding.karmada.io/name,resourcebinding.karmada.io/namespace,resourcetemplate.karmada.io/generation,` +
	`resourcetemplate.karmada.io/managed-annotations,resourcetemplate.karmada.io/managed-labels,resourcetemplate.karmada.io/uid,` +
	`work.karmada.io/conflict-resolution,work.karmada.io/name,work.karmada.io/namespace",` +
	`"resourcetemplate.karmada.io/managed-labels":"app,karmada.io/managed,propagationpolicy.karmada.io/permanent-id,` +
	`resourcebinding.karmada.io/permanent-id,work.karmada.io/permanent-id","resourcetemplate.karmada.io/uid":"",` +
	`"work.karmada.io/conflict-resolution":"abort","work.karmada.io/name":"","work.karmada.io/namespace":""},` +
	`"labels":{"app.kubernetes.io/instance":"","app.kubernetes.io/managed-by":"Helm","app.kubernetes.io/name":"",` +
	`"karmada.io/managed":"true","propagationpolicy.karmada.io/permanent-id":"","resourcebinding.karmada.io/permanent-id":"",` +
	`"work.karmada.io/permanent-id":""},"name":"","namespace":""},"spec":{"progressDeadlineSeconds":600,"replicas":2,` +
	`"revisionHistoryLimit":10,"selector":{"matchLabels":{"app":""}},"strategy":{"rollingUpdate":{"maxSurge":"25%",` +
	`"maxUnavailable":"25%"},"type":"RollingUpdate"},"template":{"metadata":{"labels":{"app":""}},"spec":{"containers":[{` +
	`"envFrom":[{"configMapRef":{"name":""}}],"image":"","imagePullPolicy":"IfNotPresent","name":"","ports":[{"containerPort":80,` +
	`"protocol":"TCP"}],"resources":{"limits":{"cpu":"","memory":""},"requests":{"cpu":"","memory":""}},` +
	`"terminationMessagePath":"/dev/termination-log","terminationMessagePolicy":"File","volumeMounts":[{"mountPath":"/"}]}],` +
	`"dnsPolicy":"ClusterFirst","restartPolicy":"Always","schedulerName":"default-scheduler","securityContext":{},` +
	`"serviceAccountName":"","terminationGracePeriodSeconds":30,"volumes":[{"configMap":{"defaultMode":420,"name":""}}]}}}}`

var dictionary = s2.MakeDict([]byte(boilerplate), nil)

// compress always gives one result for one text, so that compressed texts can be compared.
func compress(text []byte) string { return string(dictionary.Encode(nil, text)) }

// decompress leaves room for some more bytes.
func decompress(compressed string, room int) []byte {
	source := []byte(compressed)
	size, err := s2.DecodedLen(source)
	utilruntime.Must(err)
	text, err := dictionary.Decode(make([]byte, size, size+room), source)
	utilruntime.Must(err)
	return text
}
