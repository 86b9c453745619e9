# What kwok does with the members' pods, in a kubelet's words. A word in a container's image picks its fate.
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
      - {key: .status.startTime, operator: DoesNotExist}
  delay:
    durationMilliseconds: 0
    durationFrom:
      expressionFrom: 'if any(.spec.containers[]; .image | contains("slow")) then "10s" else "0s" end'
  next:
    statusTemplate: |
      {{ $now := Now | Quote }}
      {{ $pod := printf "%s_%s(%s)" .metadata.name .metadata.namespace .metadata.uid }}
      {{ $initialized := true }}
      {{ $created := true }}
      {{ $unready := list }}
      {{ range $list := list "initContainer" "container" }}
      {{ $init := eq $list "initContainer" }}
      {{ $list }}Statuses:
      {{ range index $.spec (print $list "s") }}
        {{ $ready := false }}
        {{ $started := false }}
        {{ $restarts := 0 }}
        - name: {{ .name | Quote }}
          image: {{ .image | Quote }}
          {{ if not $initialized }}
          {{ $created = false }}
          state: {waiting: {reason: PodInitializing}}
          {{ else if contains "absent" .image }}
          {{ $created = false }}
          state:
            waiting:
              reason: ImagePullBackOff
              message: >-
                Back-off pulling image "{{ .image }}": ErrImagePull: rpc error: code = NotFound desc = failed to pull
                and unpack image "{{ .image }}": failed to resolve reference "{{ .image }}": {{ .image }}: not found
          {{ else if contains "unconfigured" .image }}
          {{ $created = false }}
          state:
            waiting:
              reason: CreateContainerConfigError
              message: configmap "{{ dig "configMapRef" "name" "settings" (first (default (list dict) .envFrom)) }}" not found
          {{ else if regexMatch "crash|hungry" .image }}
          {{ $restarts = 3 }}
          state:
            waiting:
              reason: CrashLoopBackOff
              message: back-off 40s restarting failed container={{ .name }} pod={{ $pod }}
          lastState:
            terminated:
              exitCode: {{ if contains "hungry" .image }}137{{ else }}1{{ end }}
              reason: {{ if contains "hungry" .image }}OOMKilled{{ else }}Error{{ end }}
              startedAt: {{ $now }}
              finishedAt: {{ $now }}
              {{ if eq (toString .terminationMessagePolicy) "FallbackToLogsOnError" }}
              message: "cannot log in with the password hunter2"
              {{ end }}
          {{ else if and $init (not .restartPolicy) }}
          {{ $ready = true }}
          state: {terminated: {exitCode: 0, reason: Completed, startedAt: {{ $now }}, finishedAt: {{ $now }}}}
          {{ else }}
          {{ $started = true }}
          {{ $ready = not (contains "unready" .image) }}
          state: {running: {startedAt: {{ $now }}}}
          {{ end }}
          ready: {{ $ready }}
          started: {{ $started }}
          restartCount: {{ $restarts }}
        {{ if not $ready }}{{ $unready = append $unready .name }}{{ end }}
        {{ if and $init (not (or $ready $started)) }}{{ $initialized = false }}{{ end }}
      {{ end }}
      {{ end }}
      conditions:
        - {type: PodScheduled, status: "True", lastTransitionTime: {{ $now }}}
        - {type: Initialized, status: "{{ if $initialized }}True{{ else }}False{{ end }}", lastTransitionTime: {{ $now }}}
      {{ range list "ContainersReady" "Ready" }}
        - type: {{ . }}
          lastTransitionTime: {{ $now }}
          {{ if $unready }}
          status: "False"
          reason: ContainersNotReady
          message: "containers with unready status: [{{ join " " $unready }}]"
          {{ else }}
          status: "True"
          {{ end }}
      {{ end }}
      phase: {{ if $created }}Running{{ else }}Pending{{ end }}
      startTime: {{ $now }}
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: complain
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
      - {key: .metadata.deletionTimestamp, operator: DoesNotExist}
      - {key: .status.startTime, operator: Exists}
      - {key: '.spec.containers[].image | test("unready|absent")', operator: In, values: ["true"]}
  steps:
    - apply:
        template: |
          {{ $container := dict }}
          {{ range .spec.containers }}{{ if regexMatch "unready|absent" .image }}{{ $container = . }}{{ end }}{{ end }}
          {{ $image := $container.image }}
          apiVersion: v1
          kind: Event
          metadata: {name: "{{ .metadata.name }}.{{ trunc 8 .metadata.uid }}", namespace: {{ .metadata.namespace | Quote }}}
          involvedObject:
            apiVersion: v1
            kind: Pod
            namespace: {{ .metadata.namespace | Quote }}
            name: {{ .metadata.name | Quote }}
            uid: {{ .metadata.uid | Quote }}
            fieldPath: {{ printf "spec.containers{%s}" $container.name | Quote }}
          type: Warning
          source: {component: kubelet, host: {{ .spec.nodeName | Quote }}}
          count: 1
          firstTimestamp: {{ .status.startTime | Quote }}
          lastTimestamp: {{ Now | Quote }}
          {{ if contains "unready" $image }}
          reason: Unhealthy
          message: "Readiness probe failed: HTTP probe failed with statuscode: 503"
          {{ else }}
          reason: Failed
          message: >-
            Failed to pull image "{{ $image }}": rpc error: code = NotFound desc = failed to pull and unpack image
            "{{ $image }}": failed to resolve reference "{{ $image }}": {{ $image }}: not found
          {{ end }}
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
        {{ $failed = or $failed (regexMatch "crash|hungry" .image) }}
        - name: {{ .name | Quote }}
          image: {{ .image | Quote }}
          ready: false
          started: false
          restartCount: {{ if and (regexMatch "crash|hungry" .image) (ne $.spec.restartPolicy "Never") }}3{{ else }}0{{ end }}
          state:
            terminated:
              {{ if contains "hungry" .image }}
              exitCode: 137
              reason: OOMKilled
              {{ else if contains "crash" .image }}
              exitCode: 1
              reason: Error
              {{ else }}
              exitCode: 0
              reason: Completed
              {{ end }}
              startedAt: {{ $.status.startTime | Quote }}
              finishedAt: {{ Now | Quote }}
      {{ end }}
      conditions:
        - type: Ready
          status: "False"
          reason: {{ if $failed }}PodFailed{{ else }}PodCompleted{{ end }}
          lastTransitionTime: {{ Now | Quote }}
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
