---
apiVersion: karmada-prism.io/v1alpha1
kind: Snapshot
kinds:
- kind: ConfigMap
  namespaced: true
  resource: configmaps
  shortNames:
  - cm
  versions:
  - v1
- kind: Endpoints
  namespaced: true
  resource: endpoints
  shortNames:
  - ep
  versions:
  - v1
- kind: Event
  namespaced: true
  resource: events
  shortNames:
  - ev
  versions:
  - v1
- kind: LimitRange
  namespaced: true
  resource: limitranges
  shortNames:
  - limits
  versions:
  - v1
- kind: Namespace
  resource: namespaces
  shortNames:
  - ns
  versions:
  - v1
- kind: Node
  resource: nodes
  shortNames:
  - "no"
  versions:
  - v1
- kind: PersistentVolume
  resource: persistentvolumes
  shortNames:
  - pv
  versions:
  - v1
- kind: PersistentVolumeClaim
  namespaced: true
  resource: persistentvolumeclaims
  shortNames:
  - pvc
  versions:
  - v1
- kind: Pod
  namespaced: true
  resource: pods
  shortNames:
  - po
  versions:
  - v1
- kind: PodTemplate
  namespaced: true
  resource: podtemplates
  versions:
  - v1
- kind: ReplicationController
  namespaced: true
  resource: replicationcontrollers
  shortNames:
  - rc
  versions:
  - v1
- kind: ResourceQuota
  namespaced: true
  resource: resourcequotas
  shortNames:
  - quota
  versions:
  - v1
- kind: Secret
  namespaced: true
  resource: secrets
  versions:
  - v1
- kind: Service
  namespaced: true
  resource: services
  shortNames:
  - svc
  versions:
  - v1
- kind: ServiceAccount
  namespaced: true
  resource: serviceaccounts
  shortNames:
  - sa
  versions:
  - v1
- group: admissionregistration.k8s.io
  kind: MutatingWebhookConfiguration
  resource: mutatingwebhookconfigurations
  versions:
  - v1
- group: admissionregistration.k8s.io
  kind: ValidatingAdmissionPolicy
  resource: validatingadmissionpolicies
  versions:
  - v1
- group: admissionregistration.k8s.io
  kind: ValidatingAdmissionPolicyBinding
  resource: validatingadmissionpolicybindings
  versions:
  - v1
- group: admissionregistration.k8s.io
  kind: ValidatingWebhookConfiguration
  resource: validatingwebhookconfigurations
  versions:
  - v1
- group: apiextensions.k8s.io
  kind: CustomResourceDefinition
  resource: customresourcedefinitions
  shortNames:
  - crd
  - crds
  versions:
  - v1
- group: apiregistration.k8s.io
  kind: APIService
  resource: apiservices
  versions:
  - v1
- group: apps
  kind: ControllerRevision
  namespaced: true
  resource: controllerrevisions
  versions:
  - v1
- group: apps
  kind: DaemonSet
  namespaced: true
  resource: daemonsets
  shortNames:
  - ds
  versions:
  - v1
- group: apps
  kind: Deployment
  namespaced: true
  resource: deployments
  shortNames:
  - deploy
  versions:
  - v1
- group: apps
  kind: ReplicaSet
  namespaced: true
  resource: replicasets
  shortNames:
  - rs
  versions:
  - v1
- group: apps
  kind: StatefulSet
  namespaced: true
  resource: statefulsets
  shortNames:
  - sts
  versions:
  - v1
- group: apps.karmada.io
  kind: WorkloadRebalancer
  resource: workloadrebalancers
  versions:
  - v1alpha1
- group: autoscaling
  kind: HorizontalPodAutoscaler
  namespaced: true
  resource: horizontalpodautoscalers
  shortNames:
  - hpa
  versions:
  - v2
  - v1
- group: autoscaling.karmada.io
  kind: CronFederatedHPA
  namespaced: true
  resource: cronfederatedhpas
  shortNames:
  - cronfhpa
  versions:
  - v1alpha1
- group: autoscaling.karmada.io
  kind: FederatedHPA
  namespaced: true
  resource: federatedhpas
  shortNames:
  - fhpa
  versions:
  - v1alpha1
- group: batch
  kind: CronJob
  namespaced: true
  resource: cronjobs
  shortNames:
  - cj
  versions:
  - v1
- group: batch
  kind: Job
  namespaced: true
  resource: jobs
  versions:
  - v1
- group: certificates.k8s.io
  kind: CertificateSigningRequest
  resource: certificatesigningrequests
  shortNames:
  - csr
  versions:
  - v1
- group: cluster.karmada.io
  kind: Cluster
  resource: clusters
  versions:
  - v1alpha1
- group: config.karmada.io
  kind: ResourceInterpreterCustomization
  resource: resourceinterpretercustomizations
  shortNames:
  - ric
  versions:
  - v1alpha1
- group: config.karmada.io
  kind: ResourceInterpreterWebhookConfiguration
  resource: resourceinterpreterwebhookconfigurations
  versions:
  - v1alpha1
- group: coordination.k8s.io
  kind: Lease
  namespaced: true
  resource: leases
  versions:
  - v1
- group: discovery.k8s.io
  kind: EndpointSlice
  namespaced: true
  resource: endpointslices
  versions:
  - v1
- group: events.k8s.io
  kind: Event
  namespaced: true
  resource: events
  shortNames:
  - ev
  versions:
  - v1
- group: flowcontrol.apiserver.k8s.io
  kind: FlowSchema
  resource: flowschemas
  versions:
  - v1
- group: flowcontrol.apiserver.k8s.io
  kind: PriorityLevelConfiguration
  resource: prioritylevelconfigurations
  versions:
  - v1
- group: multicluster.x-k8s.io
  kind: ServiceExport
  namespaced: true
  resource: serviceexports
  shortNames:
  - svcex
  versions:
  - v1alpha1
- group: multicluster.x-k8s.io
  kind: ServiceImport
  namespaced: true
  resource: serviceimports
  shortNames:
  - svcim
  versions:
  - v1alpha1
- group: networking.k8s.io
  kind: IPAddress
  resource: ipaddresses
  shortNames:
  - ip
  versions:
  - v1
- group: networking.k8s.io
  kind: Ingress
  namespaced: true
  resource: ingresses
  shortNames:
  - ing
  versions:
  - v1
- group: networking.k8s.io
  kind: IngressClass
  resource: ingressclasses
  versions:
  - v1
- group: networking.k8s.io
  kind: NetworkPolicy
  namespaced: true
  resource: networkpolicies
  shortNames:
  - netpol
  versions:
  - v1
- group: networking.k8s.io
  kind: ServiceCIDR
  resource: servicecidrs
  versions:
  - v1
- group: networking.karmada.io
  kind: MultiClusterIngress
  namespaced: true
  resource: multiclusteringresses
  shortNames:
  - mci
  versions:
  - v1alpha1
- group: networking.karmada.io
  kind: MultiClusterService
  namespaced: true
  resource: multiclusterservices
  shortNames:
  - mcs
  versions:
  - v1alpha1
- group: node.k8s.io
  kind: RuntimeClass
  resource: runtimeclasses
  versions:
  - v1
- group: policy
  kind: PodDisruptionBudget
  namespaced: true
  resource: poddisruptionbudgets
  shortNames:
  - pdb
  versions:
  - v1
- group: policy.karmada.io
  kind: ClusterOverridePolicy
  resource: clusteroverridepolicies
  shortNames:
  - cop
  versions:
  - v1alpha1
- group: policy.karmada.io
  kind: ClusterPropagationPolicy
  resource: clusterpropagationpolicies
  shortNames:
  - cpp
  versions:
  - v1alpha1
- group: policy.karmada.io
  kind: ClusterTaintPolicy
  resource: clustertaintpolicies
  versions:
  - v1alpha1
- group: policy.karmada.io
  kind: FederatedResourceQuota
  namespaced: true
  resource: federatedresourcequotas
  versions:
  - v1alpha1
- group: policy.karmada.io
  kind: OverridePolicy
  namespaced: true
  resource: overridepolicies
  shortNames:
  - op
  versions:
  - v1alpha1
- group: policy.karmada.io
  kind: PropagationPolicy
  namespaced: true
  resource: propagationpolicies
  shortNames:
  - pp
  versions:
  - v1alpha1
- group: rbac.authorization.k8s.io
  kind: ClusterRole
  resource: clusterroles
  versions:
  - v1
- group: rbac.authorization.k8s.io
  kind: ClusterRoleBinding
  resource: clusterrolebindings
  versions:
  - v1
- group: rbac.authorization.k8s.io
  kind: Role
  namespaced: true
  resource: roles
  versions:
  - v1
- group: rbac.authorization.k8s.io
  kind: RoleBinding
  namespaced: true
  resource: rolebindings
  versions:
  - v1
- group: remedy.karmada.io
  kind: Remedy
  resource: remedies
  versions:
  - v1alpha1
- group: resource.k8s.io
  kind: DeviceClass
  resource: deviceclasses
  versions:
  - v1
- group: resource.k8s.io
  kind: ResourceClaim
  namespaced: true
  resource: resourceclaims
  versions:
  - v1
- group: resource.k8s.io
  kind: ResourceClaimTemplate
  namespaced: true
  resource: resourceclaimtemplates
  versions:
  - v1
- group: resource.k8s.io
  kind: ResourceSlice
  resource: resourceslices
  versions:
  - v1
- group: scheduling.k8s.io
  kind: PriorityClass
  resource: priorityclasses
  shortNames:
  - pc
  versions:
  - v1
- group: storage.k8s.io
  kind: CSIDriver
  resource: csidrivers
  versions:
  - v1
- group: storage.k8s.io
  kind: CSINode
  resource: csinodes
  versions:
  - v1
- group: storage.k8s.io
  kind: CSIStorageCapacity
  namespaced: true
  resource: csistoragecapacities
  versions:
  - v1
- group: storage.k8s.io
  kind: StorageClass
  resource: storageclasses
  shortNames:
  - sc
  versions:
  - v1
- group: storage.k8s.io
  kind: VolumeAttachment
  resource: volumeattachments
  versions:
  - v1
- group: storage.k8s.io
  kind: VolumeAttributesClass
  resource: volumeattributesclasses
  shortNames:
  - vac
  versions:
  - v1
- group: work.karmada.io
  kind: ClusterResourceBinding
  resource: clusterresourcebindings
  shortNames:
  - crb
  versions:
  - v1alpha2
  - v1alpha1
- group: work.karmada.io
  kind: ResourceBinding
  namespaced: true
  resource: resourcebindings
  shortNames:
  - rb
  versions:
  - v1alpha2
  - v1alpha1
- group: work.karmada.io
  kind: Work
  namespaced: true
  resource: works
  shortNames:
  - wk
  versions:
  - v1alpha1
metadata:
  name: snapshot
settings:
  reconcile: assist
  wildcard-namespaces: kube-system
---
apiVersion: v1
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-26T21:00:25Z"
  name: abandoned
  namespace: shop
  resourceVersion: "1023"
  uid: 5c3e010f-9fb1-4152-93b8-66c05f1f711d
---
apiVersion: v1
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-26T21:00:25Z"
  name: blocked
  namespace: shop
  resourceVersion: "737"
  uid: 6fa4fbd1-854f-4e05-bd14-fa61c8dc7043
---
apiVersion: v1
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-26T21:00:25Z"
  labels:
    bundle: shop
  name: bundled
  namespace: shop
  resourceVersion: "744"
  uid: d23696db-aa47-4c42-b069-0d22739ccaf6
---
apiVersion: v1
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-26T21:00:25Z"
  name: leaving
  namespace: shop
  resourceVersion: "1000"
  uid: b525085e-1ea5-4b04-9865-672d55428d20
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-26T21:00:24Z"
  labels:
    kubernetes.io/metadata.name: shop
  name: shop
  resourceVersion: "704"
  uid: 4e7934c2-4186-43c5-8d16-edc84783750b
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
data:
  password: '***'
kind: Secret
metadata:
  creationTimestamp: "2026-12-26T21:00:25Z"
  name: login
  namespace: shop
  resourceVersion: "732"
  uid: 5cd3adce-1d3d-4908-a89d-c3e9e2b052d8
type: Opaque
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    propagationpolicy.karmada.io/name: web
    propagationpolicy.karmada.io/namespace: shop
  creationTimestamp: "2026-12-26T21:00:25Z"
  generation: 2
  labels:
    bundle: shop
    propagationpolicy.karmada.io/permanent-id: a92809bc-efca-4d3c-8e47-39712f3040ad
  name: web
  namespace: shop
  resourceVersion: "731"
  uid: baf5df81-f47e-4579-a5bb-d5af47f70cf1
spec:
  progressDeadlineSeconds: 600
  replicas: 2
  revisionHistoryLimit: 10
  selector:
    matchLabels:
      app: web
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
      - envFrom:
        - secretRef:
            name: login
        image: nginx:1.27
        imagePullPolicy: IfNotPresent
        name: web
        resources: {}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
status: {}
---
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata:
  creationTimestamp: "2026-12-26T21:00:20Z"
  finalizers:
  - karmada.io/cluster-controller
  generation: 3
  name: member1
  resourceVersion: "669"
  uid: 907160ab-5d7e-46ae-a6da-fe600f71cc70
spec:
  apiEndpoint: https://127.0.0.1:27108
  id: member1
  resourceModels:
  - grade: 0
    ranges:
    - max: "1"
      min: "0"
      name: cpu
    - max: 4Gi
      min: "0"
      name: memory
  - grade: 1
    ranges:
    - max: "2"
      min: "1"
      name: cpu
    - max: 16Gi
      min: 4Gi
      name: memory
  - grade: 2
    ranges:
    - max: "4"
      min: "2"
      name: cpu
    - max: 32Gi
      min: 16Gi
      name: memory
  - grade: 3
    ranges:
    - max: "8"
      min: "4"
      name: cpu
    - max: 64Gi
      min: 32Gi
      name: memory
  - grade: 4
    ranges:
    - max: "16"
      min: "8"
      name: cpu
    - max: 128Gi
      min: 64Gi
      name: memory
  - grade: 5
    ranges:
    - max: "32"
      min: "16"
      name: cpu
    - max: 256Gi
      min: 128Gi
      name: memory
  - grade: 6
    ranges:
    - max: "64"
      min: "32"
      name: cpu
    - max: 512Gi
      min: 256Gi
      name: memory
  - grade: 7
    ranges:
    - max: "128"
      min: "64"
      name: cpu
    - max: 1Ti
      min: 512Gi
      name: memory
  - grade: 8
    ranges:
    - max: "9223372036854775807"
      min: "128"
      name: cpu
    - max: "9223372036854775807"
      min: 1Ti
      name: memory
  secretRef:
    name: member1
    namespace: karmada-cluster
  syncMode: Push
status:
  apiEnablements:
  - groupVersion: admissionregistration.k8s.io/v1
    resources:
    - kind: MutatingWebhookConfiguration
      name: mutatingwebhookconfigurations
    - kind: ValidatingAdmissionPolicy
      name: validatingadmissionpolicies
    - kind: ValidatingAdmissionPolicyBinding
      name: validatingadmissionpolicybindings
    - kind: ValidatingWebhookConfiguration
      name: validatingwebhookconfigurations
  - groupVersion: apiextensions.k8s.io/v1
    resources:
    - kind: CustomResourceDefinition
      name: customresourcedefinitions
  - groupVersion: apiregistration.k8s.io/v1
    resources:
    - kind: APIService
      name: apiservices
  - groupVersion: apps/v1
    resources:
    - kind: ControllerRevision
      name: controllerrevisions
    - kind: DaemonSet
      name: daemonsets
    - kind: Deployment
      name: deployments
    - kind: ReplicaSet
      name: replicasets
    - kind: StatefulSet
      name: statefulsets
  - groupVersion: authentication.k8s.io/v1
    resources:
    - kind: SelfSubjectReview
      name: selfsubjectreviews
    - kind: TokenReview
      name: tokenreviews
  - groupVersion: authorization.k8s.io/v1
    resources:
    - kind: LocalSubjectAccessReview
      name: localsubjectaccessreviews
    - kind: SelfSubjectAccessReview
      name: selfsubjectaccessreviews
    - kind: SelfSubjectRulesReview
      name: selfsubjectrulesreviews
    - kind: SubjectAccessReview
      name: subjectaccessreviews
  - groupVersion: autoscaling/v1
    resources:
    - kind: HorizontalPodAutoscaler
      name: horizontalpodautoscalers
  - groupVersion: autoscaling/v2
    resources:
    - kind: HorizontalPodAutoscaler
      name: horizontalpodautoscalers
  - groupVersion: batch/v1
    resources:
    - kind: CronJob
      name: cronjobs
    - kind: Job
      name: jobs
  - groupVersion: certificates.k8s.io/v1
    resources:
    - kind: CertificateSigningRequest
      name: certificatesigningrequests
  - groupVersion: coordination.k8s.io/v1
    resources:
    - kind: Lease
      name: leases
  - groupVersion: discovery.k8s.io/v1
    resources:
    - kind: EndpointSlice
      name: endpointslices
  - groupVersion: events.k8s.io/v1
    resources:
    - kind: Event
      name: events
  - groupVersion: flowcontrol.apiserver.k8s.io/v1
    resources:
    - kind: FlowSchema
      name: flowschemas
    - kind: PriorityLevelConfiguration
      name: prioritylevelconfigurations
  - groupVersion: networking.k8s.io/v1
    resources:
    - kind: IngressClass
      name: ingressclasses
    - kind: Ingress
      name: ingresses
    - kind: IPAddress
      name: ipaddresses
    - kind: NetworkPolicy
      name: networkpolicies
    - kind: ServiceCIDR
      name: servicecidrs
  - groupVersion: node.k8s.io/v1
    resources:
    - kind: RuntimeClass
      name: runtimeclasses
  - groupVersion: policy/v1
    resources:
    - kind: PodDisruptionBudget
      name: poddisruptionbudgets
  - groupVersion: rbac.authorization.k8s.io/v1
    resources:
    - kind: ClusterRoleBinding
      name: clusterrolebindings
    - kind: ClusterRole
      name: clusterroles
    - kind: RoleBinding
      name: rolebindings
    - kind: Role
      name: roles
  - groupVersion: resource.k8s.io/v1
    resources:
    - kind: DeviceClass
      name: deviceclasses
    - kind: ResourceClaim
      name: resourceclaims
    - kind: ResourceClaimTemplate
      name: resourceclaimtemplates
    - kind: ResourceSlice
      name: resourceslices
  - groupVersion: scheduling.k8s.io/v1
    resources:
    - kind: PriorityClass
      name: priorityclasses
  - groupVersion: storage.k8s.io/v1
    resources:
    - kind: CSIDriver
      name: csidrivers
    - kind: CSINode
      name: csinodes
    - kind: CSIStorageCapacity
      name: csistoragecapacities
    - kind: StorageClass
      name: storageclasses
    - kind: VolumeAttachment
      name: volumeattachments
    - kind: VolumeAttributesClass
      name: volumeattributesclasses
  - groupVersion: v1
    resources:
    - kind: Binding
      name: bindings
    - kind: ComponentStatus
      name: componentstatuses
    - kind: ConfigMap
      name: configmaps
    - kind: Endpoints
      name: endpoints
    - kind: Event
      name: events
    - kind: LimitRange
      name: limitranges
    - kind: Namespace
      name: namespaces
    - kind: Node
      name: nodes
    - kind: PersistentVolumeClaim
      name: persistentvolumeclaims
    - kind: PersistentVolume
      name: persistentvolumes
    - kind: Pod
      name: pods
    - kind: PodTemplate
      name: podtemplates
    - kind: ReplicationController
      name: replicationcontrollers
    - kind: ResourceQuota
      name: resourcequotas
    - kind: Secret
      name: secrets
    - kind: ServiceAccount
      name: serviceaccounts
    - kind: Service
      name: services
  conditions:
  - lastTransitionTime: "2026-12-26T21:00:22Z"
    message: collected complete APIEnablements from the cluster
    reason: Complete
    status: "True"
    type: CompleteAPIEnablements
  - lastTransitionTime: "2026-12-26T21:00:22Z"
    message: cluster is healthy and ready to accept workloads
    reason: ClusterReady
    status: "True"
    type: Ready
  kubernetesVersion: v1.35.4
  nodeSummary:
    readyNum: 1
    totalNum: 1
  resourceSummary:
    allocatable:
      cpu: "64"
      ephemeral-storage: 1Ti
      memory: 512Gi
      pods: "110"
    allocatableModelings:
    - count: 0
      grade: 0
    - count: 0
      grade: 1
    - count: 0
      grade: 2
    - count: 0
      grade: 3
    - count: 0
      grade: 4
    - count: 0
      grade: 5
    - count: 0
      grade: 6
    - count: 1
      grade: 7
    - count: 0
      grade: 8
---
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata:
  creationTimestamp: "2026-12-26T21:00:20Z"
  finalizers:
  - karmada.io/cluster-controller
  generation: 3
  name: member2
  resourceVersion: "666"
  uid: 1822140c-d271-4f8d-9657-1d24666802d0
spec:
  apiEndpoint: https://127.0.0.1:21840
  id: member2
  resourceModels:
  - grade: 0
    ranges:
    - max: "1"
      min: "0"
      name: cpu
    - max: 4Gi
      min: "0"
      name: memory
  - grade: 1
    ranges:
    - max: "2"
      min: "1"
      name: cpu
    - max: 16Gi
      min: 4Gi
      name: memory
  - grade: 2
    ranges:
    - max: "4"
      min: "2"
      name: cpu
    - max: 32Gi
      min: 16Gi
      name: memory
  - grade: 3
    ranges:
    - max: "8"
      min: "4"
      name: cpu
    - max: 64Gi
      min: 32Gi
      name: memory
  - grade: 4
    ranges:
    - max: "16"
      min: "8"
      name: cpu
    - max: 128Gi
      min: 64Gi
      name: memory
  - grade: 5
    ranges:
    - max: "32"
      min: "16"
      name: cpu
    - max: 256Gi
      min: 128Gi
      name: memory
  - grade: 6
    ranges:
    - max: "64"
      min: "32"
      name: cpu
    - max: 512Gi
      min: 256Gi
      name: memory
  - grade: 7
    ranges:
    - max: "128"
      min: "64"
      name: cpu
    - max: 1Ti
      min: 512Gi
      name: memory
  - grade: 8
    ranges:
    - max: "9223372036854775807"
      min: "128"
      name: cpu
    - max: "9223372036854775807"
      min: 1Ti
      name: memory
  secretRef:
    name: member2
    namespace: karmada-cluster
  syncMode: Push
status:
  apiEnablements:
  - groupVersion: admissionregistration.k8s.io/v1
    resources:
    - kind: MutatingWebhookConfiguration
      name: mutatingwebhookconfigurations
    - kind: ValidatingAdmissionPolicy
      name: validatingadmissionpolicies
    - kind: ValidatingAdmissionPolicyBinding
      name: validatingadmissionpolicybindings
    - kind: ValidatingWebhookConfiguration
      name: validatingwebhookconfigurations
  - groupVersion: apiextensions.k8s.io/v1
    resources:
    - kind: CustomResourceDefinition
      name: customresourcedefinitions
  - groupVersion: apiregistration.k8s.io/v1
    resources:
    - kind: APIService
      name: apiservices
  - groupVersion: apps/v1
    resources:
    - kind: ControllerRevision
      name: controllerrevisions
    - kind: DaemonSet
      name: daemonsets
    - kind: Deployment
      name: deployments
    - kind: ReplicaSet
      name: replicasets
    - kind: StatefulSet
      name: statefulsets
  - groupVersion: authentication.k8s.io/v1
    resources:
    - kind: SelfSubjectReview
      name: selfsubjectreviews
    - kind: TokenReview
      name: tokenreviews
  - groupVersion: authorization.k8s.io/v1
    resources:
    - kind: LocalSubjectAccessReview
      name: localsubjectaccessreviews
    - kind: SelfSubjectAccessReview
      name: selfsubjectaccessreviews
    - kind: SelfSubjectRulesReview
      name: selfsubjectrulesreviews
    - kind: SubjectAccessReview
      name: subjectaccessreviews
  - groupVersion: autoscaling/v1
    resources:
    - kind: HorizontalPodAutoscaler
      name: horizontalpodautoscalers
  - groupVersion: autoscaling/v2
    resources:
    - kind: HorizontalPodAutoscaler
      name: horizontalpodautoscalers
  - groupVersion: batch/v1
    resources:
    - kind: CronJob
      name: cronjobs
    - kind: Job
      name: jobs
  - groupVersion: certificates.k8s.io/v1
    resources:
    - kind: CertificateSigningRequest
      name: certificatesigningrequests
  - groupVersion: coordination.k8s.io/v1
    resources:
    - kind: Lease
      name: leases
  - groupVersion: discovery.k8s.io/v1
    resources:
    - kind: EndpointSlice
      name: endpointslices
  - groupVersion: events.k8s.io/v1
    resources:
    - kind: Event
      name: events
  - groupVersion: flowcontrol.apiserver.k8s.io/v1
    resources:
    - kind: FlowSchema
      name: flowschemas
    - kind: PriorityLevelConfiguration
      name: prioritylevelconfigurations
  - groupVersion: networking.k8s.io/v1
    resources:
    - kind: IngressClass
      name: ingressclasses
    - kind: Ingress
      name: ingresses
    - kind: IPAddress
      name: ipaddresses
    - kind: NetworkPolicy
      name: networkpolicies
    - kind: ServiceCIDR
      name: servicecidrs
  - groupVersion: node.k8s.io/v1
    resources:
    - kind: RuntimeClass
      name: runtimeclasses
  - groupVersion: policy/v1
    resources:
    - kind: PodDisruptionBudget
      name: poddisruptionbudgets
  - groupVersion: rbac.authorization.k8s.io/v1
    resources:
    - kind: ClusterRoleBinding
      name: clusterrolebindings
    - kind: ClusterRole
      name: clusterroles
    - kind: RoleBinding
      name: rolebindings
    - kind: Role
      name: roles
  - groupVersion: resource.k8s.io/v1
    resources:
    - kind: DeviceClass
      name: deviceclasses
    - kind: ResourceClaim
      name: resourceclaims
    - kind: ResourceClaimTemplate
      name: resourceclaimtemplates
    - kind: ResourceSlice
      name: resourceslices
  - groupVersion: scheduling.k8s.io/v1
    resources:
    - kind: PriorityClass
      name: priorityclasses
  - groupVersion: storage.k8s.io/v1
    resources:
    - kind: CSIDriver
      name: csidrivers
    - kind: CSINode
      name: csinodes
    - kind: CSIStorageCapacity
      name: csistoragecapacities
    - kind: StorageClass
      name: storageclasses
    - kind: VolumeAttachment
      name: volumeattachments
    - kind: VolumeAttributesClass
      name: volumeattributesclasses
  - groupVersion: v1
    resources:
    - kind: Binding
      name: bindings
    - kind: ComponentStatus
      name: componentstatuses
    - kind: ConfigMap
      name: configmaps
    - kind: Endpoints
      name: endpoints
    - kind: Event
      name: events
    - kind: LimitRange
      name: limitranges
    - kind: Namespace
      name: namespaces
    - kind: Node
      name: nodes
    - kind: PersistentVolumeClaim
      name: persistentvolumeclaims
    - kind: PersistentVolume
      name: persistentvolumes
    - kind: Pod
      name: pods
    - kind: PodTemplate
      name: podtemplates
    - kind: ReplicationController
      name: replicationcontrollers
    - kind: ResourceQuota
      name: resourcequotas
    - kind: Secret
      name: secrets
    - kind: ServiceAccount
      name: serviceaccounts
    - kind: Service
      name: services
  conditions:
  - lastTransitionTime: "2026-12-26T21:00:21Z"
    message: collected complete APIEnablements from the cluster
    reason: Complete
    status: "True"
    type: CompleteAPIEnablements
  - lastTransitionTime: "2026-12-26T21:00:21Z"
    message: cluster is healthy and ready to accept workloads
    reason: ClusterReady
    status: "True"
    type: Ready
  kubernetesVersion: v1.35.4
  nodeSummary:
    readyNum: 1
    totalNum: 1
  resourceSummary:
    allocatable:
      cpu: "64"
      ephemeral-storage: 1Ti
      memory: 512Gi
      pods: "110"
    allocatableModelings:
    - count: 0
      grade: 0
    - count: 0
      grade: 1
    - count: 0
      grade: 2
    - count: 0
      grade: 3
    - count: 0
      grade: 4
    - count: 0
      grade: 5
    - count: 0
      grade: 6
    - count: 1
      grade: 7
    - count: 0
      grade: 8
---
apiVersion: policy.karmada.io/v1alpha1
kind: ClusterPropagationPolicy
metadata:
  creationTimestamp: "2026-12-26T21:00:24Z"
  finalizers:
  - karmada.io/cluster-propagation-policy-controller
  generation: 1
  labels:
    clusterpropagationpolicy.karmada.io/permanent-id: f75f1d6d-f26b-4c17-b67a-4bbfb5f26fb2
  name: shop-bundle
  resourceVersion: "723"
  uid: fe549058-0e20-4d0c-9b03-186d37692544
spec:
  conflictResolution: Abort
  placement:
    clusterAffinity:
      clusterNames:
      - member1
  preemption: Never
  priority: 0
  resourceSelectors:
  - apiVersion: '*'
    kind: '*'
    labelSelector:
      matchLabels:
        bundle: shop
  schedulerName: default-scheduler
---
apiVersion: policy.karmada.io/v1alpha1
kind: OverridePolicy
metadata:
  creationTimestamp: "2026-12-26T21:00:24Z"
  generation: 1
  name: mirror
  namespace: shop
  resourceVersion: "726"
  uid: 99ae44db-e50a-4bf7-a8ee-a7916140a374
spec:
  overrideRules:
  - overriders:
      imageOverrider:
      - component: Registry
        operator: replace
        value: mirror.example.com
    targetCluster:
      clusterNames:
      - member2
  overriders: {}
  resourceSelectors:
  - apiVersion: apps/v1
    kind: Deployment
    name: web
    namespace: shop
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata:
  annotations:
    karmada-prism.io/on-unmatch: Preserve
  creationTimestamp: "2026-12-26T21:00:24Z"
  finalizers:
  - karmada.io/propagation-policy-controller
  generation: 2
  labels:
    propagationpolicy.karmada.io/permanent-id: a2a5e6da-8c0b-4ce6-8f4d-be1d52ca61f4
  name: narrowed
  namespace: shop
  resourceVersion: "999"
  uid: 65a50837-c0f5-48c8-9a65-7b563a883ea6
spec:
  conflictResolution: Abort
  placement:
    clusterAffinity:
      clusterNames:
      - member1
  preemption: Never
  priority: 0
  resourceSelectors:
  - apiVersion: v1
    kind: ConfigMap
    name: nothing
    namespace: shop
  schedulerName: default-scheduler
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata:
  creationTimestamp: "2026-12-26T21:00:24Z"
  finalizers:
  - karmada.io/propagation-policy-controller
  generation: 1
  labels:
    propagationpolicy.karmada.io/permanent-id: 3d8311e5-2b6a-45f8-8cff-d060e44cc4b2
  name: waiting
  namespace: shop
  resourceVersion: "722"
  uid: 35020bc4-1b47-4b10-8791-1b7f64953434
spec:
  conflictResolution: Abort
  dependentOverrides:
  - missing
  placement:
    clusterAffinity:
      clusterNames:
      - member1
  preemption: Never
  priority: 0
  resourceSelectors:
  - apiVersion: v1
    kind: ConfigMap
    name: blocked
    namespace: shop
  schedulerName: default-scheduler
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata:
  annotations:
    karmada-prism.io/on-unmatch: Delete
  creationTimestamp: "2026-12-26T21:00:24Z"
  finalizers:
  - karmada.io/propagation-policy-controller
  generation: 1
  labels:
    propagationpolicy.karmada.io/permanent-id: a92809bc-efca-4d3c-8e47-39712f3040ad
  name: web
  namespace: shop
  resourceVersion: "707"
  uid: dd677544-3b0e-425c-a4b2-9eb0e26d0150
spec:
  conflictResolution: Abort
  placement:
    clusterAffinity:
      clusterNames:
      - member1
      - member2
  preemption: Never
  priority: 10
  propagateDeps: true
  resourceSelectors:
  - apiVersion: apps/v1
    kind: Deployment
    name: web
    namespace: shop
  schedulerName: default-scheduler
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  creationTimestamp: "2026-12-26T21:00:25Z"
  labels:
    bundle: shop
  name: shop-reader
  resourceVersion: "750"
  uid: c74bf3d2-ccf5-48b9-89b5-6db3ad5cac0d
rules:
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - get
---
apiVersion: work.karmada.io/v1alpha2
kind: ClusterResourceBinding
metadata:
  annotations:
    karmada-prism.io/policy: ClusterPropagationPolicy/shop-bundle
    karmada-prism.io/policy-id: f75f1d6d-f26b-4c17-b67a-4bbfb5f26fb2
    policy.karmada.io/applied-placement: '{"clusterAffinity":{"clusterNames":["member1"]}}'
  creationTimestamp: "2026-12-26T21:00:26Z"
  finalizers:
  - karmada.io/cluster-resource-binding-controller
  generation: 2
  labels:
    binding.karmada.io/managed-by: karmada-prism
    clusterresourcebinding.karmada.io/permanent-id: f74248f4-98bf-4dc8-9b26-159e688a7b8a
  name: shop-reader-clusterrole
  ownerReferences:
  - apiVersion: rbac.authorization.k8s.io/v1
    blockOwnerDeletion: true
    controller: true
    kind: ClusterRole
    name: shop-reader
    uid: c74bf3d2-ccf5-48b9-89b5-6db3ad5cac0d
  resourceVersion: "874"
  uid: 8d695444-8236-49bd-a3a1-8f41b6b6f708
spec:
  clusters:
  - name: member1
  conflictResolution: Abort
  placement:
    clusterAffinity:
      clusterNames:
      - member1
  resource:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    name: shop-reader
    resourceVersion: "750"
    uid: c74bf3d2-ccf5-48b9-89b5-6db3ad5cac0d
  schedulerName: default-scheduler
status:
  conditions:
  - lastTransitionTime: "2026-12-26T21:00:26Z"
    message: Binding has been scheduled successfully.
    reason: Success
    status: "True"
    type: Scheduled
  - lastTransitionTime: "2026-12-26T21:00:27Z"
    message: All works have been successfully applied
    reason: FullyAppliedSuccess
    status: "True"
    type: FullyApplied
  lastScheduledTime: "2026-12-26T21:00:27Z"
  schedulerObservedGeneration: 2
---
apiVersion: work.karmada.io/v1alpha2
kind: ResourceBinding
metadata:
  annotations:
    karmada-prism.io/on-unmatch: Delete
    karmada-prism.io/policy: PropagationPolicy/shop/deleted
    karmada-prism.io/policy-deleted: "true"
    karmada-prism.io/policy-id: 27b1e7c0-0f48-4696-81c7-253b999bddce
    policy.karmada.io/applied-placement: '{"clusterAffinity":{"clusterNames":["member1"]}}'
  creationTimestamp: "2026-12-26T21:00:25Z"
  finalizers:
  - karmada.io/binding-controller
  generation: 2
  labels:
    resourcebinding.karmada.io/permanent-id: 25d7b337-a63c-4c22-8968-a11aa9411a29
  name: abandoned-configmap
  namespace: shop
  ownerReferences:
  - apiVersion: v1
    blockOwnerDeletion: true
    controller: true
    kind: ConfigMap
    name: abandoned
    uid: 5c3e010f-9fb1-4152-93b8-66c05f1f711d
  resourceVersion: "1025"
  uid: 84652657-8891-4636-8167-aa97dfcdef52
spec:
  clusters:
  - name: member1
  conflictResolution: Abort
  placement:
    clusterAffinity:
      clusterNames:
      - member1
  resource:
    apiVersion: v1
    kind: ConfigMap
    name: abandoned
    namespace: shop
    resourceVersion: "735"
    uid: 5c3e010f-9fb1-4152-93b8-66c05f1f711d
  schedulerName: default-scheduler
status:
  conditions:
  - lastTransitionTime: "2026-12-26T21:00:26Z"
    message: Binding has been scheduled successfully.
    reason: Success
    status: "True"
    type: Scheduled
  - lastTransitionTime: "2026-12-26T21:00:27Z"
    message: All works have been successfully applied
    reason: FullyAppliedSuccess
    status: "True"
    type: FullyApplied
  lastScheduledTime: "2026-12-26T21:00:27Z"
  schedulerObservedGeneration: 2
---
apiVersion: work.karmada.io/v1alpha2
kind: ResourceBinding
metadata:
  annotations:
    karmada-prism.io/policy: ClusterPropagationPolicy/shop-bundle
    karmada-prism.io/policy-id: f75f1d6d-f26b-4c17-b67a-4bbfb5f26fb2
    policy.karmada.io/applied-placement: '{"clusterAffinity":{"clusterNames":["member1"]}}'
  creationTimestamp: "2026-12-26T21:00:25Z"
  finalizers:
  - karmada.io/binding-controller
  generation: 2
  labels:
    binding.karmada.io/managed-by: karmada-prism
    resourcebinding.karmada.io/permanent-id: f503282c-a847-4a78-9dc8-08706f387bde
  name: bundled-configmap
  namespace: shop
  ownerReferences:
  - apiVersion: v1
    blockOwnerDeletion: true
    controller: true
    kind: ConfigMap
    name: bundled
    uid: d23696db-aa47-4c42-b069-0d22739ccaf6
  resourceVersion: "855"
  uid: dcb2cec5-9c15-4b25-9b35-aa65fdb74c16
spec:
  clusters:
  - name: member1
  conflictResolution: Abort
  placement:
    clusterAffinity:
      clusterNames:
      - member1
  resource:
    apiVersion: v1
    kind: ConfigMap
    name: bundled
    namespace: shop
    resourceVersion: "744"
    uid: d23696db-aa47-4c42-b069-0d22739ccaf6
  schedulerName: default-scheduler
status:
  conditions:
  - lastTransitionTime: "2026-12-26T21:00:26Z"
    message: Binding has been scheduled successfully.
    reason: Success
    status: "True"
    type: Scheduled
  - lastTransitionTime: "2026-12-26T21:00:27Z"
    message: All works have been successfully applied
    reason: FullyAppliedSuccess
    status: "True"
    type: FullyApplied
  lastScheduledTime: "2026-12-26T21:00:27Z"
  schedulerObservedGeneration: 2
---
apiVersion: work.karmada.io/v1alpha2
kind: ResourceBinding
metadata:
  annotations:
    karmada-prism.io/cleanup: Preserve
    karmada-prism.io/on-unmatch: Preserve
    karmada-prism.io/policy: PropagationPolicy/shop/narrowed
    karmada-prism.io/policy-id: a2a5e6da-8c0b-4ce6-8f4d-be1d52ca61f4
    policy.karmada.io/applied-placement: '{"clusterAffinity":{"clusterNames":["member1"]}}'
  creationTimestamp: "2026-12-26T21:00:25Z"
  finalizers:
  - karmada.io/binding-controller
  generation: 3
  labels:
    resourcebinding.karmada.io/permanent-id: 8b9049a3-b2f6-4adf-a493-105dd4dbc34b
  name: leaving-configmap
  namespace: shop
  ownerReferences:
  - apiVersion: v1
    blockOwnerDeletion: true
    controller: true
    kind: ConfigMap
    name: leaving
    uid: b525085e-1ea5-4b04-9865-672d55428d20
  resourceVersion: "1002"
  uid: 49d0682a-59b9-4ba6-8b99-64954eaf237f
spec:
  clusters:
  - name: member1
  conflictResolution: Abort
  placement:
    clusterAffinity:
      clusterNames:
      - member1
  preserveResourcesOnDeletion: true
  resource:
    apiVersion: v1
    kind: ConfigMap
    name: leaving
    namespace: shop
    resourceVersion: "738"
    uid: b525085e-1ea5-4b04-9865-672d55428d20
  schedulerName: default-scheduler
status:
  conditions:
  - lastTransitionTime: "2026-12-26T21:00:26Z"
    message: Binding has been scheduled successfully.
    reason: Success
    status: "True"
    type: Scheduled
  - lastTransitionTime: "2026-12-26T21:00:27Z"
    message: All works have been successfully applied
    reason: FullyAppliedSuccess
    status: "True"
    type: FullyApplied
  lastScheduledTime: "2026-12-26T21:00:27Z"
  schedulerObservedGeneration: 2
---
apiVersion: work.karmada.io/v1alpha2
kind: ResourceBinding
metadata:
  creationTimestamp: "2026-12-26T21:00:26Z"
  finalizers:
  - karmada.io/binding-controller
  generation: 1
  labels:
    resourcebinding.karmada.io/depended-by-8546649456: a300557f-3383-4b74-93d0-a129eff5b8d4
    resourcebinding.karmada.io/permanent-id: 94ce571c-f303-48a8-8dd3-45aafa318d4a
  name: login-secret
  namespace: shop
  ownerReferences:
  - apiVersion: v1
    blockOwnerDeletion: true
    controller: true
    kind: Secret
    name: login
    uid: 5cd3adce-1d3d-4908-a89d-c3e9e2b052d8
  resourceVersion: "876"
  uid: cba883ce-8c70-4939-a403-d9807a17ba4e
spec:
  conflictResolution: Abort
  preserveResourcesOnDeletion: false
  requiredBy:
  - clusters:
    - name: member1
      replicas: 2
    - name: member2
      replicas: 2
    name: web-deployment
    namespace: shop
  resource:
    apiVersion: v1
    kind: Secret
    name: login
    namespace: shop
    resourceVersion: "732"
    uid: 5cd3adce-1d3d-4908-a89d-c3e9e2b052d8
status:
  conditions:
  - lastTransitionTime: "2026-12-26T21:00:27Z"
    message: All works have been successfully applied
    reason: FullyAppliedSuccess
    status: "True"
    type: FullyApplied
---
apiVersion: work.karmada.io/v1alpha2
kind: ResourceBinding
metadata:
  annotations:
    karmada-prism.io/on-unmatch: Delete
    karmada-prism.io/policy: PropagationPolicy/shop/web
    karmada-prism.io/policy-id: a92809bc-efca-4d3c-8e47-39712f3040ad
    policy.karmada.io/applied-placement: '{"clusterAffinity":{"clusterNames":["member1","member2"]}}'
    propagationpolicy.karmada.io/name: web
    propagationpolicy.karmada.io/namespace: shop
    resourcebinding.karmada.io/dependencies: '[{"apiVersion":"v1","kind":"Secret","namespace":"shop","name":"login"}]'
  creationTimestamp: "2026-12-26T21:00:25Z"
  finalizers:
  - karmada.io/binding-controller
  - karmada.io/binding-dependencies-distributor
  generation: 2
  labels:
    propagationpolicy.karmada.io/permanent-id: a92809bc-efca-4d3c-8e47-39712f3040ad
    resourcebinding.karmada.io/permanent-id: a300557f-3383-4b74-93d0-a129eff5b8d4
  name: web-deployment
  namespace: shop
  ownerReferences:
  - apiVersion: apps/v1
    blockOwnerDeletion: true
    controller: true
    kind: Deployment
    name: web
    uid: baf5df81-f47e-4579-a5bb-d5af47f70cf1
  resourceVersion: "851"
  uid: b52117e8-db78-484f-bf9c-97d742419dc7
spec:
  clusters:
  - name: member1
    replicas: 2
  - name: member2
    replicas: 2
  conflictResolution: Abort
  placement:
    clusterAffinity:
      clusterNames:
      - member1
      - member2
  propagateDeps: true
  replicas: 2
  resource:
    apiVersion: apps/v1
    kind: Deployment
    name: web
    namespace: shop
    resourceVersion: "731"
    uid: baf5df81-f47e-4579-a5bb-d5af47f70cf1
  schedulerName: default-scheduler
status:
  conditions:
  - lastTransitionTime: "2026-12-26T21:00:25Z"
    message: Binding has been scheduled successfully.
    reason: Success
    status: "True"
    type: Scheduled
  - lastTransitionTime: "2026-12-26T21:00:27Z"
    message: All works have been successfully applied
    reason: FullyAppliedSuccess
    status: "True"
    type: FullyApplied
  lastScheduledTime: "2026-12-26T21:00:26Z"
  schedulerObservedGeneration: 2
---
apiVersion: work.karmada.io/v1alpha1
kind: Work
metadata:
  annotations:
    resourcebinding.karmada.io/name: abandoned-configmap
    resourcebinding.karmada.io/namespace: shop
    work.karmada.io/conflict-resolution: abort
  creationTimestamp: "2026-12-26T21:00:26Z"
  finalizers:
  - karmada.io/execution-controller
  generation: 1
  labels:
    resourcebinding.karmada.io/permanent-id: 25d7b337-a63c-4c22-8968-a11aa9411a29
    work.karmada.io/permanent-id: ecbca6e0-7a8e-4d25-b5ac-941c0d84c8c0
  name: abandoned-5dbb8b6b45
  namespace: karmada-es-member1
  resourceVersion: "815"
  uid: dee74dd3-c1aa-444f-a4ed-905ccc352bc0
spec:
  preserveResourcesOnDeletion: false
  suspendDispatching: false
  workload:
    manifests:
    - apiVersion: v1
      kind: ConfigMap
      metadata:
        annotations:
          propagationpolicy.karmada.io/name: deleted
          propagationpolicy.karmada.io/namespace: shop
          resourcebinding.karmada.io/name: abandoned-configmap
          resourcebinding.karmada.io/namespace: shop
          resourcetemplate.karmada.io/managed-annotations: propagationpolicy.karmada.io/name,propagationpolicy.karmada.io/namespace,resourcebinding.karmada.io/name,resourcebinding.karmada.io/namespace,resourcetemplate.karmada.io/managed-annotations,resourcetemplate.karmada.io/managed-labels,resourcetemplate.karmada.io/uid,work.karmada.io/conflict-resolution,work.karmada.io/name,work.karmada.io/namespace
          resourcetemplate.karmada.io/managed-labels: karmada.io/managed,propagationpolicy.karmada.io/permanent-id,resourcebinding.karmada.io/permanent-id,work.karmada.io/permanent-id
          resourcetemplate.karmada.io/uid: 5c3e010f-9fb1-4152-93b8-66c05f1f711d
          work.karmada.io/conflict-resolution: abort
          work.karmada.io/name: abandoned-5dbb8b6b45
          work.karmada.io/namespace: karmada-es-member1
        labels:
          karmada.io/managed: "true"
          propagationpolicy.karmada.io/permanent-id: 27b1e7c0-0f48-4696-81c7-253b999bddce
          resourcebinding.karmada.io/permanent-id: 25d7b337-a63c-4c22-8968-a11aa9411a29
          work.karmada.io/permanent-id: ecbca6e0-7a8e-4d25-b5ac-941c0d84c8c0
        name: abandoned
        namespace: shop
status:
  conditions:
  - lastTransitionTime: "2026-12-26T21:00:26Z"
    message: Work is being dispatched to member clusters.
    reason: Dispatching
    status: "True"
    type: Dispatching
  - lastTransitionTime: "2026-12-26T21:00:26Z"
    message: Manifest has been successfully applied
    reason: AppliedSuccessful
    status: "True"
    type: Applied
  manifestStatuses:
  - health: Healthy
    identifier:
      kind: ConfigMap
      name: abandoned
      namespace: shop
      ordinal: 0
      resource: ""
      version: v1
---
apiVersion: work.karmada.io/v1alpha1
kind: Work
metadata:
  annotations:
    resourcebinding.karmada.io/name: bundled-configmap
    resourcebinding.karmada.io/namespace: shop
    work.karmada.io/conflict-resolution: abort
  creationTimestamp: "2026-12-26T21:00:26Z"
  finalizers:
  - karmada.io/execution-controller
  generation: 1
  labels:
    resourcebinding.karmada.io/permanent-id: f503282c-a847-4a78-9dc8-08706f387bde
    work.karmada.io/permanent-id: df31482d-5a7e-4380-9f04-5d8286239e73
  name: bundled-b86b945bf
  namespace: karmada-es-member1
  resourceVersion: "848"
  uid: 47c81659-e7ab-4bab-a90a-7bde40134d06
spec:
  preserveResourcesOnDeletion: false
  suspendDispatching: false
  workload:
    manifests:
    - apiVersion: v1
      kind: ConfigMap
      metadata:
        annotations:
          resourcebinding.karmada.io/name: bundled-configmap
          resourcebinding.karmada.io/namespace: shop
          resourcetemplate.karmada.io/managed-annotations: resourcebinding.karmada.io/name,resourcebinding.karmada.io/namespace,resourcetemplate.karmada.io/managed-annotations,resourcetemplate.karmada.io/managed-labels,resourcetemplate.karmada.io/uid,work.karmada.io/conflict-resolution,work.karmada.io/name,work.karmada.io/namespace
          resourcetemplate.karmada.io/managed-labels: bundle,karmada.io/managed,resourcebinding.karmada.io/permanent-id,work.karmada.io/permanent-id
          resourcetemplate.karmada.io/uid: d23696db-aa47-4c42-b069-0d22739ccaf6
          work.karmada.io/conflict-resolution: abort
          work.karmada.io/name: bundled-b86b945bf
          work.karmada.io/namespace: karmada-es-member1
        labels:
          bundle: shop
          karmada.io/managed: "true"
          resourcebinding.karmada.io/permanent-id: f503282c-a847-4a78-9dc8-08706f387bde
          work.karmada.io/permanent-id: df31482d-5a7e-4380-9f04-5d8286239e73
        name: bundled
        namespace: shop
status:
  conditions:
  - lastTransitionTime: "2026-12-26T21:00:26Z"
    message: Work is being dispatched to member clusters.
    reason: Dispatching
    status: "True"
    type: Dispatching
  - lastTransitionTime: "2026-12-26T21:00:27Z"
    message: Manifest has been successfully applied
    reason: AppliedSuccessful
    status: "True"
    type: Applied
  manifestStatuses:
  - health: Healthy
    identifier:
      kind: ConfigMap
      name: bundled
      namespace: shop
      ordinal: 0
      resource: ""
      version: v1
---
apiVersion: work.karmada.io/v1alpha1
kind: Work
metadata:
  annotations:
    resourcebinding.karmada.io/name: leaving-configmap
    resourcebinding.karmada.io/namespace: shop
    work.karmada.io/conflict-resolution: abort
  creationTimestamp: "2026-12-26T21:00:26Z"
  finalizers:
  - karmada.io/execution-controller
  generation: 3
  labels:
    resourcebinding.karmada.io/permanent-id: 8b9049a3-b2f6-4adf-a493-105dd4dbc34b
    work.karmada.io/permanent-id: e9b53c71-5154-4a14-83e7-25f80896012a
  name: leaving-7b78f8c9c
  namespace: karmada-es-member1
  resourceVersion: "1008"
  uid: cb80bcec-0741-484a-94eb-75d5887297bd
spec:
  preserveResourcesOnDeletion: true
  suspendDispatching: false
  workload:
    manifests:
    - apiVersion: v1
      kind: ConfigMap
      metadata:
        annotations:
          resourcebinding.karmada.io/name: leaving-configmap
          resourcebinding.karmada.io/namespace: shop
          resourcetemplate.karmada.io/managed-annotations: resourcebinding.karmada.io/name,resourcebinding.karmada.io/namespace,resourcetemplate.karmada.io/managed-annotations,resourcetemplate.karmada.io/managed-labels,resourcetemplate.karmada.io/uid,work.karmada.io/conflict-resolution,work.karmada.io/name,work.karmada.io/namespace
          resourcetemplate.karmada.io/managed-labels: karmada.io/managed,resourcebinding.karmada.io/permanent-id,work.karmada.io/permanent-id
          resourcetemplate.karmada.io/uid: b525085e-1ea5-4b04-9865-672d55428d20
          work.karmada.io/conflict-resolution: abort
          work.karmada.io/name: leaving-7b78f8c9c
          work.karmada.io/namespace: karmada-es-member1
        labels:
          karmada.io/managed: "true"
          resourcebinding.karmada.io/permanent-id: 8b9049a3-b2f6-4adf-a493-105dd4dbc34b
          work.karmada.io/permanent-id: e9b53c71-5154-4a14-83e7-25f80896012a
        name: leaving
        namespace: shop
status:
  conditions:
  - lastTransitionTime: "2026-12-26T21:00:26Z"
    message: Work is being dispatched to member clusters.
    reason: Dispatching
    status: "True"
    type: Dispatching
  - lastTransitionTime: "2026-12-26T21:00:26Z"
    message: Manifest has been successfully applied
    reason: AppliedSuccessful
    status: "True"
    type: Applied
  manifestStatuses:
  - health: Healthy
    identifier:
      kind: ConfigMap
      name: leaving
      namespace: shop
      ordinal: 0
      resource: ""
      version: v1
---
apiVersion: work.karmada.io/v1alpha1
kind: Work
metadata:
  annotations:
    resourcebinding.karmada.io/name: login-secret
    resourcebinding.karmada.io/namespace: shop
    work.karmada.io/conflict-resolution: abort
  creationTimestamp: "2026-12-26T21:00:26Z"
  finalizers:
  - karmada.io/execution-controller
  generation: 1
  labels:
    resourcebinding.karmada.io/permanent-id: 94ce571c-f303-48a8-8dd3-45aafa318d4a
    work.karmada.io/permanent-id: 048ce2bf-2dde-4328-ae5a-d26dd01ebf76
  name: login-95786b484
  namespace: karmada-es-member1
  resourceVersion: "862"
  uid: 07439561-313f-459d-8225-810835117471
spec:
  preserveResourcesOnDeletion: false
  suspendDispatching: false
  workload:
    manifests:
    - apiVersion: v1
      data:
        password: '***'
      kind: Secret
      metadata:
        annotations:
          resourcebinding.karmada.io/name: login-secret
          resourcebinding.karmada.io/namespace: shop
          resourcetemplate.karmada.io/managed-annotations: resourcebinding.karmada.io/name,resourcebinding.karmada.io/namespace,resourcetemplate.karmada.io/managed-annotations,resourcetemplate.karmada.io/managed-labels,resourcetemplate.karmada.io/uid,work.karmada.io/conflict-resolution,work.karmada.io/name,work.karmada.io/namespace
          resourcetemplate.karmada.io/managed-labels: karmada.io/managed,resourcebinding.karmada.io/permanent-id,work.karmada.io/permanent-id
          resourcetemplate.karmada.io/uid: 5cd3adce-1d3d-4908-a89d-c3e9e2b052d8
          work.karmada.io/conflict-resolution: abort
          work.karmada.io/name: login-95786b484
          work.karmada.io/namespace: karmada-es-member1
        labels:
          karmada.io/managed: "true"
          resourcebinding.karmada.io/permanent-id: 94ce571c-f303-48a8-8dd3-45aafa318d4a
          work.karmada.io/permanent-id: 048ce2bf-2dde-4328-ae5a-d26dd01ebf76
        name: login
        namespace: shop
      type: Opaque
status:
  conditions:
  - lastTransitionTime: "2026-12-26T21:00:26Z"
    message: Work is being dispatched to member clusters.
    reason: Dispatching
    status: "True"
    type: Dispatching
  - lastTransitionTime: "2026-12-26T21:00:27Z"
    message: Manifest has been successfully applied
    reason: AppliedSuccessful
    status: "True"
    type: Applied
  manifestStatuses:
  - health: Healthy
    identifier:
      kind: Secret
      name: login
      namespace: shop
      ordinal: 0
      resource: ""
      version: v1
---
apiVersion: work.karmada.io/v1alpha1
kind: Work
metadata:
  creationTimestamp: "2026-12-26T21:00:24Z"
  finalizers:
  - karmada.io/execution-controller
  generation: 1
  labels:
    work.karmada.io/permanent-id: fb8f69ee-d77d-4e1d-9beb-c81cec04f2b8
  name: shop-55c4c4674c
  namespace: karmada-es-member1
  ownerReferences:
  - apiVersion: v1
    blockOwnerDeletion: true
    controller: true
    kind: Namespace
    name: shop
    uid: 4e7934c2-4186-43c5-8d16-edc84783750b
  resourceVersion: "725"
  uid: 1d1b5e0c-02f8-470f-8dd9-a8a19f170082
spec:
  workload:
    manifests:
    - apiVersion: v1
      kind: Namespace
      metadata:
        annotations:
          resourcetemplate.karmada.io/managed-annotations: resourcetemplate.karmada.io/managed-annotations,resourcetemplate.karmada.io/managed-labels,resourcetemplate.karmada.io/uid,work.karmada.io/name,work.karmada.io/namespace
          resourcetemplate.karmada.io/managed-labels: karmada.io/managed,kubernetes.io/metadata.name,work.karmada.io/permanent-id
          resourcetemplate.karmada.io/uid: 4e7934c2-4186-43c5-8d16-edc84783750b
          work.karmada.io/name: shop-55c4c4674c
          work.karmada.io/namespace: karmada-es-member1
        labels:
          karmada.io/managed: "true"
          kubernetes.io/metadata.name: shop
          work.karmada.io/permanent-id: fb8f69ee-d77d-4e1d-9beb-c81cec04f2b8
        name: shop
      spec:
        finalizers:
        - kubernetes
status:
  conditions:
  - lastTransitionTime: "2026-12-26T21:00:24Z"
    message: Work is being dispatched to member clusters.
    reason: Dispatching
    status: "True"
    type: Dispatching
  - lastTransitionTime: "2026-12-26T21:00:24Z"
    message: Manifest has been successfully applied
    reason: AppliedSuccessful
    status: "True"
    type: Applied
  manifestStatuses:
  - health: Healthy
    identifier:
      kind: Namespace
      name: shop
      ordinal: 0
      resource: ""
      version: v1
    status:
      phase: Active
---
apiVersion: work.karmada.io/v1alpha1
kind: Work
metadata:
  annotations:
    clusterresourcebinding.karmada.io/name: shop-reader-clusterrole
    work.karmada.io/conflict-resolution: abort
  creationTimestamp: "2026-12-26T21:00:27Z"
  finalizers:
  - karmada.io/execution-controller
  generation: 1
  labels:
    clusterresourcebinding.karmada.io/permanent-id: f74248f4-98bf-4dc8-9b26-159e688a7b8a
    work.karmada.io/permanent-id: 8af8c0c7-ee7b-4820-a130-11af2425ebad
  name: shop-reader-69b9bb545b
  namespace: karmada-es-member1
  resourceVersion: "873"
  uid: 8e64e042-8d29-4c64-8bcd-aa4191f23b5d
spec:
  preserveResourcesOnDeletion: false
  suspendDispatching: false
  workload:
    manifests:
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata:
        annotations:
          clusterresourcebinding.karmada.io/name: shop-reader-clusterrole
          resourcetemplate.karmada.io/managed-annotations: clusterresourcebinding.karmada.io/name,resourcetemplate.karmada.io/managed-annotations,resourcetemplate.karmada.io/managed-labels,resourcetemplate.karmada.io/uid,work.karmada.io/conflict-resolution,work.karmada.io/name,work.karmada.io/namespace
          resourcetemplate.karmada.io/managed-labels: bundle,clusterresourcebinding.karmada.io/permanent-id,karmada.io/managed,work.karmada.io/permanent-id
          resourcetemplate.karmada.io/uid: c74bf3d2-ccf5-48b9-89b5-6db3ad5cac0d
          work.karmada.io/conflict-resolution: abort
          work.karmada.io/name: shop-reader-69b9bb545b
          work.karmada.io/namespace: karmada-es-member1
        labels:
          bundle: shop
          clusterresourcebinding.karmada.io/permanent-id: f74248f4-98bf-4dc8-9b26-159e688a7b8a
          karmada.io/managed: "true"
          work.karmada.io/permanent-id: 8af8c0c7-ee7b-4820-a130-11af2425ebad
        name: shop-reader
      rules:
      - apiGroups:
        - ""
        resources:
        - pods
        verbs:
        - get
status:
  conditions:
  - lastTransitionTime: "2026-12-26T21:00:27Z"
    message: Work is being dispatched to member clusters.
    reason: Dispatching
    status: "True"
    type: Dispatching
  - lastTransitionTime: "2026-12-26T21:00:27Z"
    message: Manifest has been successfully applied
    reason: AppliedSuccessful
    status: "True"
    type: Applied
  manifestStatuses:
  - health: Healthy
    identifier:
      group: rbac.authorization.k8s.io
      kind: ClusterRole
      name: shop-reader
      ordinal: 0
      resource: ""
      version: v1
---
apiVersion: work.karmada.io/v1alpha1
kind: Work
metadata:
  annotations:
    resourcebinding.karmada.io/name: web-deployment
    resourcebinding.karmada.io/namespace: shop
    work.karmada.io/conflict-resolution: abort
  creationTimestamp: "2026-12-26T21:00:25Z"
  finalizers:
  - karmada.io/execution-controller
  generation: 1
  labels:
    resourcebinding.karmada.io/permanent-id: a300557f-3383-4b74-93d0-a129eff5b8d4
    work.karmada.io/permanent-id: b3035657-4985-45d2-831b-b9f7d8cda6da
  name: web-56d6c779bb
  namespace: karmada-es-member1
  resourceVersion: "792"
  uid: 4e949fba-d4a2-44bb-9ec3-d19eae292b35
spec:
  preserveResourcesOnDeletion: false
  suspendDispatching: false
  workload:
    manifests:
    - apiVersion: apps/v1
      kind: Deployment
      metadata:
        annotations:
          propagationpolicy.karmada.io/name: web
          propagationpolicy.karmada.io/namespace: shop
          resourcebinding.karmada.io/name: web-deployment
          resourcebinding.karmada.io/namespace: shop
          resourcetemplate.karmada.io/generation: "2"
          resourcetemplate.karmada.io/managed-annotations: propagationpolicy.karmada.io/name,propagationpolicy.karmada.io/namespace,resourcebinding.karmada.io/name,resourcebinding.karmada.io/namespace,resourcetemplate.karmada.io/generation,resourcetemplate.karmada.io/managed-annotations,resourcetemplate.karmada.io/managed-labels,resourcetemplate.karmada.io/uid,work.karmada.io/conflict-resolution,work.karmada.io/name,work.karmada.io/namespace
          resourcetemplate.karmada.io/managed-labels: bundle,karmada.io/managed,propagationpolicy.karmada.io/permanent-id,resourcebinding.karmada.io/permanent-id,work.karmada.io/permanent-id
          resourcetemplate.karmada.io/uid: baf5df81-f47e-4579-a5bb-d5af47f70cf1
          work.karmada.io/conflict-resolution: abort
          work.karmada.io/name: web-56d6c779bb
          work.karmada.io/namespace: karmada-es-member1
        labels:
          bundle: shop
          karmada.io/managed: "true"
          propagationpolicy.karmada.io/permanent-id: a92809bc-efca-4d3c-8e47-39712f3040ad
          resourcebinding.karmada.io/permanent-id: a300557f-3383-4b74-93d0-a129eff5b8d4
          work.karmada.io/permanent-id: b3035657-4985-45d2-831b-b9f7d8cda6da
        name: web
        namespace: shop
      spec:
        progressDeadlineSeconds: 600
        replicas: 2
        revisionHistoryLimit: 10
        selector:
          matchLabels:
            app: web
        strategy:
          rollingUpdate:
            maxSurge: 25%
            maxUnavailable: 25%
          type: RollingUpdate
        template:
          metadata:
            labels:
              app: web
          spec:
            containers:
            - envFrom:
              - secretRef:
                  name: login
              image: nginx:1.27
              imagePullPolicy: IfNotPresent
              name: web
              resources: {}
              terminationMessagePath: /dev/termination-log
              terminationMessagePolicy: File
            dnsPolicy: ClusterFirst
            restartPolicy: Always
            schedulerName: default-scheduler
            securityContext: {}
            terminationGracePeriodSeconds: 30
status:
  conditions:
  - lastTransitionTime: "2026-12-26T21:00:26Z"
    message: Work is being dispatched to member clusters.
    reason: Dispatching
    status: "True"
    type: Dispatching
  - lastTransitionTime: "2026-12-26T21:00:26Z"
    message: Manifest has been successfully applied
    reason: AppliedSuccessful
    status: "True"
    type: Applied
  manifestStatuses:
  - health: Unhealthy
    identifier:
      group: apps
      kind: Deployment
      name: web
      namespace: shop
      ordinal: 0
      resource: ""
      version: v1
    status:
      generation: 1
      resourceTemplateGeneration: 2
---
apiVersion: work.karmada.io/v1alpha1
kind: Work
metadata:
  annotations:
    resourcebinding.karmada.io/name: login-secret
    resourcebinding.karmada.io/namespace: shop
    work.karmada.io/conflict-resolution: abort
  creationTimestamp: "2026-12-26T21:00:26Z"
  finalizers:
  - karmada.io/execution-controller
  generation: 1
  labels:
    resourcebinding.karmada.io/permanent-id: 94ce571c-f303-48a8-8dd3-45aafa318d4a
    work.karmada.io/permanent-id: e21ba249-d03a-4394-baa9-9f8b94588605
  name: login-95786b484
  namespace: karmada-es-member2
  resourceVersion: "861"
  uid: f3874186-2e9a-41fb-85b5-c86616ebfd46
spec:
  preserveResourcesOnDeletion: false
  suspendDispatching: false
  workload:
    manifests:
    - apiVersion: v1
      data:
        password: '***'
      kind: Secret
      metadata:
        annotations:
          resourcebinding.karmada.io/name: login-secret
          resourcebinding.karmada.io/namespace: shop
          resourcetemplate.karmada.io/managed-annotations: resourcebinding.karmada.io/name,resourcebinding.karmada.io/namespace,resourcetemplate.karmada.io/managed-annotations,resourcetemplate.karmada.io/managed-labels,resourcetemplate.karmada.io/uid,work.karmada.io/conflict-resolution,work.karmada.io/name,work.karmada.io/namespace
          resourcetemplate.karmada.io/managed-labels: karmada.io/managed,resourcebinding.karmada.io/permanent-id,work.karmada.io/permanent-id
          resourcetemplate.karmada.io/uid: 5cd3adce-1d3d-4908-a89d-c3e9e2b052d8
          work.karmada.io/conflict-resolution: abort
          work.karmada.io/name: login-95786b484
          work.karmada.io/namespace: karmada-es-member2
        labels:
          karmada.io/managed: "true"
          resourcebinding.karmada.io/permanent-id: 94ce571c-f303-48a8-8dd3-45aafa318d4a
          work.karmada.io/permanent-id: e21ba249-d03a-4394-baa9-9f8b94588605
        name: login
        namespace: shop
      type: Opaque
status:
  conditions:
  - lastTransitionTime: "2026-12-26T21:00:27Z"
    message: Work is being dispatched to member clusters.
    reason: Dispatching
    status: "True"
    type: Dispatching
  - lastTransitionTime: "2026-12-26T21:00:27Z"
    message: Manifest has been successfully applied
    reason: AppliedSuccessful
    status: "True"
    type: Applied
  manifestStatuses:
  - health: Healthy
    identifier:
      kind: Secret
      name: login
      namespace: shop
      ordinal: 0
      resource: ""
      version: v1
---
apiVersion: work.karmada.io/v1alpha1
kind: Work
metadata:
  creationTimestamp: "2026-12-26T21:00:24Z"
  finalizers:
  - karmada.io/execution-controller
  generation: 1
  labels:
    work.karmada.io/permanent-id: a04c4bf2-251b-454b-a81d-e46907648796
  name: shop-55c4c4674c
  namespace: karmada-es-member2
  ownerReferences:
  - apiVersion: v1
    blockOwnerDeletion: true
    controller: true
    kind: Namespace
    name: shop
    uid: 4e7934c2-4186-43c5-8d16-edc84783750b
  resourceVersion: "728"
  uid: 9fb304a9-f18f-4d1f-b4ea-0c0a30c7b403
spec:
  workload:
    manifests:
    - apiVersion: v1
      kind: Namespace
      metadata:
        annotations:
          resourcetemplate.karmada.io/managed-annotations: resourcetemplate.karmada.io/managed-annotations,resourcetemplate.karmada.io/managed-labels,resourcetemplate.karmada.io/uid,work.karmada.io/name,work.karmada.io/namespace
          resourcetemplate.karmada.io/managed-labels: karmada.io/managed,kubernetes.io/metadata.name,work.karmada.io/permanent-id
          resourcetemplate.karmada.io/uid: 4e7934c2-4186-43c5-8d16-edc84783750b
          work.karmada.io/name: shop-55c4c4674c
          work.karmada.io/namespace: karmada-es-member2
        labels:
          karmada.io/managed: "true"
          kubernetes.io/metadata.name: shop
          work.karmada.io/permanent-id: a04c4bf2-251b-454b-a81d-e46907648796
        name: shop
      spec:
        finalizers:
        - kubernetes
status:
  conditions:
  - lastTransitionTime: "2026-12-26T21:00:24Z"
    message: Work is being dispatched to member clusters.
    reason: Dispatching
    status: "True"
    type: Dispatching
  - lastTransitionTime: "2026-12-26T21:00:24Z"
    message: Manifest has been successfully applied
    reason: AppliedSuccessful
    status: "True"
    type: Applied
  manifestStatuses:
  - health: Healthy
    identifier:
      kind: Namespace
      name: shop
      ordinal: 0
      resource: ""
      version: v1
    status:
      phase: Active
---
apiVersion: work.karmada.io/v1alpha1
kind: Work
metadata:
  annotations:
    policy.karmada.io/applied-overrides: '[{"policyName":"mirror","overriders":{"imageOverrider":[{"component":"Registry","operator":"replace","value":"mirror.example.com"}]}}]'
    resourcebinding.karmada.io/name: web-deployment
    resourcebinding.karmada.io/namespace: shop
    work.karmada.io/conflict-resolution: abort
  creationTimestamp: "2026-12-26T21:00:26Z"
  finalizers:
  - karmada.io/execution-controller
  generation: 1
  labels:
    resourcebinding.karmada.io/permanent-id: a300557f-3383-4b74-93d0-a129eff5b8d4
    work.karmada.io/permanent-id: 4e46a299-cf24-4467-90b2-bc9564486b02
  name: web-56d6c779bb
  namespace: karmada-es-member2
  resourceVersion: "811"
  uid: c7811156-c312-450e-8f70-4c8e4355bf92
spec:
  preserveResourcesOnDeletion: false
  suspendDispatching: false
  workload:
    manifests:
    - apiVersion: apps/v1
      kind: Deployment
      metadata:
        annotations:
          propagationpolicy.karmada.io/name: web
          propagationpolicy.karmada.io/namespace: shop
          resourcebinding.karmada.io/name: web-deployment
          resourcebinding.karmada.io/namespace: shop
          resourcetemplate.karmada.io/generation: "2"
          resourcetemplate.karmada.io/managed-annotations: propagationpolicy.karmada.io/name,propagationpolicy.karmada.io/namespace,resourcebinding.karmada.io/name,resourcebinding.karmada.io/namespace,resourcetemplate.karmada.io/generation,resourcetemplate.karmada.io/managed-annotations,resourcetemplate.karmada.io/managed-labels,resourcetemplate.karmada.io/uid,work.karmada.io/conflict-resolution,work.karmada.io/name,work.karmada.io/namespace
          resourcetemplate.karmada.io/managed-labels: bundle,karmada.io/managed,propagationpolicy.karmada.io/permanent-id,resourcebinding.karmada.io/permanent-id,work.karmada.io/permanent-id
          resourcetemplate.karmada.io/uid: baf5df81-f47e-4579-a5bb-d5af47f70cf1
          work.karmada.io/conflict-resolution: abort
          work.karmada.io/name: web-56d6c779bb
          work.karmada.io/namespace: karmada-es-member2
        labels:
          bundle: shop
          karmada.io/managed: "true"
          propagationpolicy.karmada.io/permanent-id: a92809bc-efca-4d3c-8e47-39712f3040ad
          resourcebinding.karmada.io/permanent-id: a300557f-3383-4b74-93d0-a129eff5b8d4
          work.karmada.io/permanent-id: 4e46a299-cf24-4467-90b2-bc9564486b02
        name: web
        namespace: shop
      spec:
        progressDeadlineSeconds: 600
        replicas: 2
        revisionHistoryLimit: 10
        selector:
          matchLabels:
            app: web
        strategy:
          rollingUpdate:
            maxSurge: 25%
            maxUnavailable: 25%
          type: RollingUpdate
        template:
          metadata:
            labels:
              app: web
          spec:
            containers:
            - envFrom:
              - secretRef:
                  name: login
              image: mirror.example.com/nginx:1.27
              imagePullPolicy: IfNotPresent
              name: web
              resources: {}
              terminationMessagePath: /dev/termination-log
              terminationMessagePolicy: File
            dnsPolicy: ClusterFirst
            restartPolicy: Always
            schedulerName: default-scheduler
            securityContext: {}
            terminationGracePeriodSeconds: 30
status:
  conditions:
  - lastTransitionTime: "2026-12-26T21:00:26Z"
    message: Work is being dispatched to member clusters.
    reason: Dispatching
    status: "True"
    type: Dispatching
  - lastTransitionTime: "2026-12-26T21:00:26Z"
    message: Manifest has been successfully applied
    reason: AppliedSuccessful
    status: "True"
    type: Applied
  manifestStatuses:
  - health: Unhealthy
    identifier:
      group: apps
      kind: Deployment
      name: web
      namespace: shop
      ordinal: 0
      resource: ""
      version: v1
    status:
      generation: 1
      resourceTemplateGeneration: 2

