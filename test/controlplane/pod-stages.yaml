# What kwok does with the members' pods. A word in the name of any container's image picks the pod's fate.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: start
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
      - {key: .metadata.deletionTimestamp, operator: DoesNotExist}
      - {key: .status.phase, operator: In, values: [Pending]}
  delay:
    durationMilliseconds: 0
    durationFrom:
      expressionFrom: 'if any(.spec.containers[]; .image | contains("slow")) then "10s" else "0s" end'
  next:
    statusTemplate: |
      {{ $ready := true }}
      containerStatuses:
      {{ range .spec.containers }}
        {{ $crashes := contains "crash" .image }}
        {{ $serves := not (or $crashes (contains "unready" .image)) }}
        {{ $ready = and $ready $serves }}
        - name: {{ .name | Quote }}
          image: {{ .image | Quote }}
          ready: {{ $serves }}
          restartCount: {{ if $crashes }}3{{ else }}0{{ end }}
          state:
            {{ if $crashes }}
            waiting: {reason: CrashLoopBackOff, message: the container keeps exiting with code 1}
            {{ else }}
            running: {startedAt: {{ Now | Quote }}}
            {{ end }}
      {{ end }}
      conditions:
      {{ range list "ContainersReady" "Ready" }}
        - {type: {{ . }}, status: "{{ if $ready }}True{{ else }}False{{ end }}", lastTransitionTime: {{ Now | Quote }}}
      {{ end }}
      phase: Running
      startTime: {{ Now | Quote }}
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: finish
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
      - {key: .metadata.deletionTimestamp, operator: DoesNotExist}
      - {key: .status.phase, operator: In, values: [Running]}
      - {key: ".metadata.ownerReferences[].kind", operator: In, values: [Job]}
      - {key: '.spec.containers[].image | contains("unready")', operator: NotIn, values: ["true"]}
  next:
    statusTemplate: |
      {{ $failed := false }}
      containerStatuses:
      {{ range .spec.containers }}
        {{ $crashes := contains "crash" .image }}
        {{ $failed = or $failed $crashes }}
        - name: {{ .name | Quote }}
          image: {{ .image | Quote }}
          ready: false
          restartCount: {{ if $crashes }}3{{ else }}0{{ end }}
          state:
            terminated:
              exitCode: {{ if $crashes }}1{{ else }}0{{ end }}
              reason: {{ if $crashes }}Error{{ else }}Completed{{ end }}
              finishedAt: {{ Now | Quote }}
      {{ end }}
      conditions:
        - {type: Ready, status: "False", lastTransitionTime: {{ Now | Quote }}}
      phase: {{ if $failed }}Failed{{ else }}Succeeded{{ end }}
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: delete
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
      - {key: .metadata.deletionTimestamp, operator: Exists}
  next:
    delete: true
---
# Without a stage for Nodes, kwok manages none, and so no pods.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: remove-node
spec:
  resourceRef: {apiGroup: v1, kind: Node}
  selector:
    matchExpressions:
      - {key: .metadata.deletionTimestamp, operator: Exists}
  next:
    delete: true
