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
  kind: MutatingAdmissionPolicy
  resource: mutatingadmissionpolicies
  versions:
  - v1
- group: admissionregistration.k8s.io
  kind: MutatingAdmissionPolicyBinding
  resource: mutatingadmissionpolicybindings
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
- group: shop.example.com
  kind: Widget
  namespaced: true
  resource: widgets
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
  creationTimestamp: "2026-12-30T07:49:44Z"
  name: abandoned
  namespace: shop
  resourceVersion: "1026"
  uid: b457ecbe-7b69-4f8a-aab7-10c6139837c9
---
apiVersion: v1
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-30T07:49:44Z"
  name: blocked
  namespace: shop
  resourceVersion: "753"
  uid: 32234858-7764-4244-9de6-32c497c05ac7
---
apiVersion: v1
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-30T07:49:44Z"
  labels:
    bundle: shop
  name: bundled
  namespace: shop
  resourceVersion: "763"
  uid: d95ce968-0596-4768-a7c2-26b63c676792
---
apiVersion: v1
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-30T07:49:44Z"
  name: leaving
  namespace: shop
  resourceVersion: "1010"
  uid: 2b95083f-b9d9-48d7-8d3d-bf90352137c1
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-30T07:49:43Z"
  labels:
    kubernetes.io/metadata.name: shop
  name: shop
  resourceVersion: "715"
  uid: e457fbf8-e90a-444a-8c7f-04e1fa84db43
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
  creationTimestamp: "2026-12-30T07:49:44Z"
  name: login
  namespace: shop
  resourceVersion: "741"
  uid: 7c79a035-9fba-4b0c-a102-664767618c1e
type: Opaque
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  creationTimestamp: "2026-12-30T07:49:55Z"
  generation: 1
  name: widgets.shop.example.com
  resourceVersion: "1034"
  uid: 3ea12f61-7931-40f7-868e-b74b0bd634b4
spec:
  conversion:
    strategy: None
  group: shop.example.com
  names:
    kind: Widget
    listKind: WidgetList
    plural: widgets
    singular: widget
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        type: object
    served: true
    storage: true
status:
  acceptedNames:
    kind: Widget
    listKind: WidgetList
    plural: widgets
    singular: widget
  conditions:
  - lastTransitionTime: "2026-12-30T07:49:55Z"
    message: no conflicts found
    reason: NoConflicts
    status: "True"
    type: NamesAccepted
  - lastTransitionTime: "2026-12-30T07:49:55Z"
    message: the initial names have been accepted
    reason: InitialNamesAccepted
    status: "True"
    type: Established
  storedVersions:
  - v1
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  creationTimestamp: "2026-12-30T07:49:55Z"
  labels:
    kube-aggregator.kubernetes.io/automanaged: "true"
  name: v1.shop.example.com
  resourceVersion: "1031"
  uid: 8f7a95c2-5add-464a-8c0f-c92be49ed340
spec:
  group: shop.example.com
  groupPriorityMinimum: 1000
  version: v1
  versionPriority: 100
status:
  conditions:
  - lastTransitionTime: "2026-12-30T07:49:55Z"
    message: Local APIServices are always available
    reason: Local
    status: "True"
    type: Available
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    propagationpolicy.karmada.io/name: web
    propagationpolicy.karmada.io/namespace: shop
  creationTimestamp: "2026-12-30T07:49:44Z"
  generation: 2
  labels:
    bundle: shop
    propagationpolicy.karmada.io/permanent-id: b0e075e0-defb-49c4-8b45-1c39edb2c6f4
  name: web
  namespace: shop
  resourceVersion: "742"
  uid: 3d5c54f7-2f64-4fe4-9a00-c107d386a853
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
  creationTimestamp: "2026-12-30T07:49:39Z"
  finalizers:
  - karmada.io/cluster-controller
  generation: 3
  name: member1
  resourceVersion: "1072"
  uid: 272148c8-bc98-47d3-90c9-8389298b2182
spec:
  apiEndpoint: https://127.0.0.1:23387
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
    - kind: MutatingAdmissionPolicy
      name: mutatingadmissionpolicies
    - kind: MutatingAdmissionPolicyBinding
      name: mutatingadmissionpolicybindings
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
  - groupVersion: shop.example.com/v1
    resources:
    - kind: Widget
      name: widgets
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
  - lastTransitionTime: "2026-12-30T07:49:41Z"
    message: collected complete APIEnablements from the cluster
    reason: Complete
    status: "True"
    type: CompleteAPIEnablements
  - lastTransitionTime: "2026-12-30T07:49:41Z"
    message: cluster is healthy and ready to accept workloads
    reason: ClusterReady
    status: "True"
    type: Ready
  kubernetesVersion: v1.36.4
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
  creationTimestamp: "2026-12-30T07:49:39Z"
  finalizers:
  - karmada.io/cluster-controller
  generation: 3
  name: member2
  resourceVersion: "677"
  uid: 9afb5aab-a983-4c2b-a292-bbb80326651e
spec:
  apiEndpoint: https://127.0.0.1:21261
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
    - kind: MutatingAdmissionPolicy
      name: mutatingadmissionpolicies
    - kind: MutatingAdmissionPolicyBinding
      name: mutatingadmissionpolicybindings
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
  - lastTransitionTime: "2026-12-30T07:49:41Z"
    message: collected complete APIEnablements from the cluster
    reason: Complete
    status: "True"
    type: CompleteAPIEnablements
  - lastTransitionTime: "2026-12-30T07:49:41Z"
    message: cluster is healthy and ready to accept workloads
    reason: ClusterReady
    status: "True"
    type: Ready
  kubernetesVersion: v1.36.4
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
  creationTimestamp: "2026-12-30T07:49:43Z"
  finalizers:
  - karmada.io/cluster-propagation-policy-controller
  generation: 1
  labels:
    clusterpropagationpolicy.karmada.io/permanent-id: cb7a70de-3055-4e6c-8d2e-e2adcb27fd76
  name: shop-bundle
  resourceVersion: "734"
  uid: 4228864a-ccc5-4ea2-9b3c-7123389982d3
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
  creationTimestamp: "2026-12-30T07:49:43Z"
  generation: 1
  name: mirror
  namespace: shop
  resourceVersion: "739"
  uid: 5bb74a9d-7199-4e23-a06f-1d2509526ceb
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
  creationTimestamp: "2026-12-30T07:49:43Z"
  finalizers:
  - karmada.io/propagation-policy-controller
  generation: 2
  labels:
    propagationpolicy.karmada.io/permanent-id: 7f6d165c-54f2-4aa9-ae7b-e47a4b88abdf
  name: narrowed
  namespace: shop
  resourceVersion: "1009"
  uid: 0b286ca6-baf2-4ac8-b234-988ac49e201f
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
  creationTimestamp: "2026-12-30T07:49:43Z"
  finalizers:
  - karmada.io/propagation-policy-controller
  generation: 1
  labels:
    propagationpolicy.karmada.io/permanent-id: 6deb74da-fcc1-45bc-ab5d-dc703e51442f
  name: waiting
  namespace: shop
  resourceVersion: "733"
  uid: 34588cdd-0b34-4d3b-bd0b-aa4bf608db6c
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
  creationTimestamp: "2026-12-30T07:49:43Z"
  finalizers:
  - karmada.io/propagation-policy-controller
  generation: 1
  labels:
    propagationpolicy.karmada.io/permanent-id: b0e075e0-defb-49c4-8b45-1c39edb2c6f4
  name: web
  namespace: shop
  resourceVersion: "718"
  uid: 67ca5e6d-8eab-4178-8b45-02bc33570044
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
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata:
  creationTimestamp: "2026-12-30T07:49:55Z"
  finalizers:
  - karmada.io/propagation-policy-controller
  generation: 1
  labels:
    propagationpolicy.karmada.io/permanent-id: a13e2f36-c987-4703-a492-9ba6e7b135e0
  name: widgets
  namespace: shop
  resourceVersion: "1033"
  uid: 3cabffd7-d7cc-42fa-8009-9a61c34bcc8b
spec:
  conflictResolution: Abort
  placement:
    clusterAffinity:
      clusterNames:
      - member1
  preemption: Never
  priority: 0
  resourceSelectors:
  - apiVersion: shop.example.com/v1
    kind: Widget
    namespace: shop
  schedulerName: default-scheduler
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  creationTimestamp: "2026-12-30T07:49:45Z"
  labels:
    bundle: shop
  name: shop-reader
  resourceVersion: "781"
  uid: eaed9906-7e6d-4cfa-98e9-31fcc700ff85
rules:
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - get
---
apiVersion: shop.example.com/v1
kind: Widget
metadata:
  annotations:
    propagationpolicy.karmada.io/name: widgets
    propagationpolicy.karmada.io/namespace: shop
  creationTimestamp: "2026-12-30T07:49:55Z"
  generation: 1
  labels:
    propagationpolicy.karmada.io/permanent-id: a13e2f36-c987-4703-a492-9ba6e7b135e0
  name: late
  namespace: shop
  resourceVersion: "1056"
  uid: 6b384ad6-777e-40a6-8f4f-93c61a86332c
---
apiVersion: work.karmada.io/v1alpha2
kind: ClusterResourceBinding
metadata:
  annotations:
    karmada-prism.io/policy: ClusterPropagationPolicy/shop-bundle
    karmada-prism.io/policy-id: cb7a70de-3055-4e6c-8d2e-e2adcb27fd76
    policy.karmada.io/applied-placement: '{"clusterAffinity":{"clusterNames":["member1"]}}'
  creationTimestamp: "2026-12-30T07:49:45Z"
  finalizers:
  - karmada.io/cluster-resource-binding-controller
  generation: 2
  labels:
    binding.karmada.io/managed-by: karmada-prism
    clusterresourcebinding.karmada.io/permanent-id: cec023a4-4fd5-4a87-b56c-5e1b7cbb97ba
  name: shop-reader-clusterrole
  ownerReferences:
  - apiVersion: rbac.authorization.k8s.io/v1
    blockOwnerDeletion: true
    controller: true
    kind: ClusterRole
    name: shop-reader
    uid: eaed9906-7e6d-4cfa-98e9-31fcc700ff85
  resourceVersion: "859"
  uid: 64a48ff7-e50b-4945-b331-fb30d41e6bc8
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
    resourceVersion: "781"
    uid: eaed9906-7e6d-4cfa-98e9-31fcc700ff85
  schedulerName: default-scheduler
status:
  conditions:
  - lastTransitionTime: "2026-12-30T07:49:45Z"
    message: Binding has been scheduled successfully.
    reason: Success
    status: "True"
    type: Scheduled
  - lastTransitionTime: "2026-12-30T07:49:46Z"
    message: All works have been successfully applied
    reason: FullyAppliedSuccess
    status: "True"
    type: FullyApplied
  lastScheduledTime: "2026-12-30T07:49:46Z"
  schedulerObservedGeneration: 2
---
apiVersion: work.karmada.io/v1alpha2
kind: ResourceBinding
metadata:
  annotations:
    karmada-prism.io/on-unmatch: Delete
    karmada-prism.io/policy: PropagationPolicy/shop/deleted
    karmada-prism.io/policy-deleted: "true"
    karmada-prism.io/policy-id: 3e74dc9d-6110-4e91-8811-02f69154bac6
    policy.karmada.io/applied-placement: '{"clusterAffinity":{"clusterNames":["member1"]}}'
  creationTimestamp: "2026-12-30T07:49:44Z"
  finalizers:
  - karmada.io/binding-controller
  generation: 2
  labels:
    resourcebinding.karmada.io/permanent-id: 545a2814-2ddf-4faa-99cf-9fe45f81d93e
  name: abandoned-configmap
  namespace: shop
  ownerReferences:
  - apiVersion: v1
    blockOwnerDeletion: true
    controller: true
    kind: ConfigMap
    name: abandoned
    uid: b457ecbe-7b69-4f8a-aab7-10c6139837c9
  resourceVersion: "1028"
  uid: de4a111a-9bf9-4ab7-bdfe-fe1f72f524da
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
    resourceVersion: "745"
    uid: b457ecbe-7b69-4f8a-aab7-10c6139837c9
  schedulerName: default-scheduler
status:
  conditions:
  - lastTransitionTime: "2026-12-30T07:49:45Z"
    message: Binding has been scheduled successfully.
    reason: Success
    status: "True"
    type: Scheduled
  - lastTransitionTime: "2026-12-30T07:49:45Z"
    message: All works have been successfully applied
    reason: FullyAppliedSuccess
    status: "True"
    type: FullyApplied
  lastScheduledTime: "2026-12-30T07:49:45Z"
  schedulerObservedGeneration: 2
---
apiVersion: work.karmada.io/v1alpha2
kind: ResourceBinding
metadata:
  annotations:
    karmada-prism.io/policy: ClusterPropagationPolicy/shop-bundle
    karmada-prism.io/policy-id: cb7a70de-3055-4e6c-8d2e-e2adcb27fd76
    policy.karmada.io/applied-placement: '{"clusterAffinity":{"clusterNames":["member1"]}}'
  creationTimestamp: "2026-12-30T07:49:45Z"
  finalizers:
  - karmada.io/binding-controller
  generation: 2
  labels:
    binding.karmada.io/managed-by: karmada-prism
    resourcebinding.karmada.io/permanent-id: a1c681cf-e291-4def-b09d-88e2c6723c09
  name: bundled-configmap
  namespace: shop
  ownerReferences:
  - apiVersion: v1
    blockOwnerDeletion: true
    controller: true
    kind: ConfigMap
    name: bundled
    uid: d95ce968-0596-4768-a7c2-26b63c676792
  resourceVersion: "854"
  uid: 2fb5de39-e889-4d01-a9c9-3f0dee798e21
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
    resourceVersion: "763"
    uid: d95ce968-0596-4768-a7c2-26b63c676792
  schedulerName: default-scheduler
status:
  conditions:
  - lastTransitionTime: "2026-12-30T07:49:45Z"
    message: Binding has been scheduled successfully.
    reason: Success
    status: "True"
    type: Scheduled
  - lastTransitionTime: "2026-12-30T07:49:46Z"
    message: All works have been successfully applied
    reason: FullyAppliedSuccess
    status: "True"
    type: FullyApplied
  lastScheduledTime: "2026-12-30T07:49:45Z"
  schedulerObservedGeneration: 2
---
apiVersion: work.karmada.io/v1alpha2
kind: ResourceBinding
metadata:
  annotations:
    karmada-prism.io/rescheduled: c64c0f86-b8ee-51b2-94c0-1c606163ad2f
    policy.karmada.io/applied-placement: '{"clusterAffinity":{"clusterNames":["member1"]}}'
    propagationpolicy.karmada.io/name: widgets
    propagationpolicy.karmada.io/namespace: shop
  creationTimestamp: "2026-12-30T07:50:10Z"
  finalizers:
  - karmada.io/binding-controller
  generation: 2
  labels:
    propagationpolicy.karmada.io/permanent-id: a13e2f36-c987-4703-a492-9ba6e7b135e0
    resourcebinding.karmada.io/permanent-id: 0c7d9011-fbdf-4a5e-b914-4ace2fb51a4f
  name: late-widget
  namespace: shop
  ownerReferences:
  - apiVersion: shop.example.com/v1
    blockOwnerDeletion: true
    controller: true
    kind: Widget
    name: late
    uid: 6b384ad6-777e-40a6-8f4f-93c61a86332c
  resourceVersion: "1073"
  uid: 0d0fe078-e783-429e-98da-3c648a70c1f6
spec:
  conflictResolution: Abort
  placement:
    clusterAffinity:
      clusterNames:
      - member1
  rescheduleTriggeredAt: "2026-12-30T07:50:11Z"
  resource:
    apiVersion: shop.example.com/v1
    kind: Widget
    name: late
    namespace: shop
    resourceVersion: "1056"
    uid: 6b384ad6-777e-40a6-8f4f-93c61a86332c
  schedulerName: default-scheduler
status:
  conditions:
  - lastTransitionTime: "2026-12-30T07:50:11Z"
    message: '0/2 clusters are available: 2 cluster(s) did not have the API resource.'
    reason: NoClusterFit
    status: "False"
    type: Scheduled
---
apiVersion: work.karmada.io/v1alpha2
kind: ResourceBinding
metadata:
  annotations:
    karmada-prism.io/cleanup: Preserve
    karmada-prism.io/on-unmatch: Preserve
    karmada-prism.io/policy: PropagationPolicy/shop/narrowed
    karmada-prism.io/policy-id: 7f6d165c-54f2-4aa9-ae7b-e47a4b88abdf
    policy.karmada.io/applied-placement: '{"clusterAffinity":{"clusterNames":["member1"]}}'
  creationTimestamp: "2026-12-30T07:49:44Z"
  finalizers:
  - karmada.io/binding-controller
  generation: 3
  labels:
    resourcebinding.karmada.io/permanent-id: e0c534b6-4145-468e-8093-8de6899cc99b
  name: leaving-configmap
  namespace: shop
  ownerReferences:
  - apiVersion: v1
    blockOwnerDeletion: true
    controller: true
    kind: ConfigMap
    name: leaving
    uid: 2b95083f-b9d9-48d7-8d3d-bf90352137c1
  resourceVersion: "1012"
  uid: 83ad6b84-5ce6-4584-ac49-929ab06275da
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
    resourceVersion: "752"
    uid: 2b95083f-b9d9-48d7-8d3d-bf90352137c1
  schedulerName: default-scheduler
status:
  conditions:
  - lastTransitionTime: "2026-12-30T07:49:45Z"
    message: Binding has been scheduled successfully.
    reason: Success
    status: "True"
    type: Scheduled
  - lastTransitionTime: "2026-12-30T07:49:46Z"
    message: All works have been successfully applied
    reason: FullyAppliedSuccess
    status: "True"
    type: FullyApplied
  lastScheduledTime: "2026-12-30T07:49:45Z"
  schedulerObservedGeneration: 2
---
apiVersion: work.karmada.io/v1alpha2
kind: ResourceBinding
metadata:
  creationTimestamp: "2026-12-30T07:49:46Z"
  finalizers:
  - karmada.io/binding-controller
  generation: 1
  labels:
    resourcebinding.karmada.io/depended-by-8546649456: e1e96e22-3a1b-4241-a930-d77a8b298009
    resourcebinding.karmada.io/permanent-id: 09be4a3d-f931-4502-8062-0754dae6512b
  name: login-secret
  namespace: shop
  ownerReferences:
  - apiVersion: v1
    blockOwnerDeletion: true
    controller: true
    kind: Secret
    name: login
    uid: 7c79a035-9fba-4b0c-a102-664767618c1e
  resourceVersion: "885"
  uid: 6a97b0bc-f8db-40b8-8409-b6e0009c8be2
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
    resourceVersion: "741"
    uid: 7c79a035-9fba-4b0c-a102-664767618c1e
status:
  conditions:
  - lastTransitionTime: "2026-12-30T07:49:46Z"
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
    karmada-prism.io/policy-id: b0e075e0-defb-49c4-8b45-1c39edb2c6f4
    policy.karmada.io/applied-placement: '{"clusterAffinity":{"clusterNames":["member1","member2"]}}'
    propagationpolicy.karmada.io/name: web
    propagationpolicy.karmada.io/namespace: shop
    resourcebinding.karmada.io/dependencies: '[{"apiVersion":"v1","kind":"Secret","namespace":"shop","name":"login"}]'
  creationTimestamp: "2026-12-30T07:49:44Z"
  finalizers:
  - karmada.io/binding-controller
  - karmada.io/binding-dependencies-distributor
  generation: 2
  labels:
    propagationpolicy.karmada.io/permanent-id: b0e075e0-defb-49c4-8b45-1c39edb2c6f4
    resourcebinding.karmada.io/permanent-id: e1e96e22-3a1b-4241-a930-d77a8b298009
  name: web-deployment
  namespace: shop
  ownerReferences:
  - apiVersion: apps/v1
    blockOwnerDeletion: true
    controller: true
    kind: Deployment
    name: web
    uid: 3d5c54f7-2f64-4fe4-9a00-c107d386a853
  resourceVersion: "836"
  uid: badeefe7-7d6c-4ebb-929e-4f4c3575d86a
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
    resourceVersion: "742"
    uid: 3d5c54f7-2f64-4fe4-9a00-c107d386a853
  schedulerName: default-scheduler
status:
  conditions:
  - lastTransitionTime: "2026-12-30T07:49:44Z"
    message: Binding has been scheduled successfully.
    reason: Success
    status: "True"
    type: Scheduled
  - lastTransitionTime: "2026-12-30T07:49:45Z"
    message: All works have been successfully applied
    reason: FullyAppliedSuccess
    status: "True"
    type: FullyApplied
  lastScheduledTime: "2026-12-30T07:49:45Z"
  schedulerObservedGeneration: 2
---
apiVersion: work.karmada.io/v1alpha1
kind: Work
metadata:
  annotations:
    resourcebinding.karmada.io/name: abandoned-configmap
    resourcebinding.karmada.io/namespace: shop
    work.karmada.io/conflict-resolution: abort
  creationTimestamp: "2026-12-30T07:49:45Z"
  finalizers:
  - karmada.io/execution-controller
  generation: 1
  labels:
    resourcebinding.karmada.io/permanent-id: 545a2814-2ddf-4faa-99cf-9fe45f81d93e
    work.karmada.io/permanent-id: 64747647-b026-43a0-abae-e0134ae9761c
  name: abandoned-5dbb8b6b45
  namespace: karmada-es-member1
  resourceVersion: "818"
  uid: f62df707-8505-4da4-8350-d4d9f8df614c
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
          resourcetemplate.karmada.io/uid: b457ecbe-7b69-4f8a-aab7-10c6139837c9
          work.karmada.io/conflict-resolution: abort
          work.karmada.io/name: abandoned-5dbb8b6b45
          work.karmada.io/namespace: karmada-es-member1
        labels:
          karmada.io/managed: "true"
          propagationpolicy.karmada.io/permanent-id: 3e74dc9d-6110-4e91-8811-02f69154bac6
          resourcebinding.karmada.io/permanent-id: 545a2814-2ddf-4faa-99cf-9fe45f81d93e
          work.karmada.io/permanent-id: 64747647-b026-43a0-abae-e0134ae9761c
        name: abandoned
        namespace: shop
status:
  conditions:
  - lastTransitionTime: "2026-12-30T07:49:45Z"
    message: Work is being dispatched to member clusters.
    reason: Dispatching
    status: "True"
    type: Dispatching
  - lastTransitionTime: "2026-12-30T07:49:45Z"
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
  creationTimestamp: "2026-12-30T07:49:45Z"
  finalizers:
  - karmada.io/execution-controller
  generation: 1
  labels:
    resourcebinding.karmada.io/permanent-id: a1c681cf-e291-4def-b09d-88e2c6723c09
    work.karmada.io/permanent-id: 105d38a1-3841-4a3b-96e3-b2e9633d2166
  name: bundled-b86b945bf
  namespace: karmada-es-member1
  resourceVersion: "841"
  uid: a6cdda18-ca6a-457f-bc87-278e243a41a9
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
          resourcetemplate.karmada.io/uid: d95ce968-0596-4768-a7c2-26b63c676792
          work.karmada.io/conflict-resolution: abort
          work.karmada.io/name: bundled-b86b945bf
          work.karmada.io/namespace: karmada-es-member1
        labels:
          bundle: shop
          karmada.io/managed: "true"
          resourcebinding.karmada.io/permanent-id: a1c681cf-e291-4def-b09d-88e2c6723c09
          work.karmada.io/permanent-id: 105d38a1-3841-4a3b-96e3-b2e9633d2166
        name: bundled
        namespace: shop
status:
  conditions:
  - lastTransitionTime: "2026-12-30T07:49:45Z"
    message: Work is being dispatched to member clusters.
    reason: Dispatching
    status: "True"
    type: Dispatching
  - lastTransitionTime: "2026-12-30T07:49:45Z"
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
  creationTimestamp: "2026-12-30T07:49:45Z"
  finalizers:
  - karmada.io/execution-controller
  generation: 2
  labels:
    resourcebinding.karmada.io/permanent-id: e0c534b6-4145-468e-8093-8de6899cc99b
    work.karmada.io/permanent-id: 6aa34e34-4352-4cdf-a8a6-623c1dc71fae
  name: leaving-7b78f8c9c
  namespace: karmada-es-member1
  resourceVersion: "1014"
  uid: bb547657-644f-48f1-a9f4-9b3634f53796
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
          resourcetemplate.karmada.io/uid: 2b95083f-b9d9-48d7-8d3d-bf90352137c1
          work.karmada.io/conflict-resolution: abort
          work.karmada.io/name: leaving-7b78f8c9c
          work.karmada.io/namespace: karmada-es-member1
        labels:
          karmada.io/managed: "true"
          resourcebinding.karmada.io/permanent-id: e0c534b6-4145-468e-8093-8de6899cc99b
          work.karmada.io/permanent-id: 6aa34e34-4352-4cdf-a8a6-623c1dc71fae
        name: leaving
        namespace: shop
status:
  conditions:
  - lastTransitionTime: "2026-12-30T07:49:45Z"
    message: Work is being dispatched to member clusters.
    reason: Dispatching
    status: "True"
    type: Dispatching
  - lastTransitionTime: "2026-12-30T07:49:45Z"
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
  creationTimestamp: "2026-12-30T07:49:46Z"
  finalizers:
  - karmada.io/execution-controller
  generation: 1
  labels:
    resourcebinding.karmada.io/permanent-id: 09be4a3d-f931-4502-8062-0754dae6512b
    work.karmada.io/permanent-id: 77c095fe-8bd7-4efa-a89e-34b65236a7dd
  name: login-95786b484
  namespace: karmada-es-member1
  resourceVersion: "875"
  uid: a321d6c2-433a-4083-9249-0e4921941aeb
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
          resourcetemplate.karmada.io/uid: 7c79a035-9fba-4b0c-a102-664767618c1e
          work.karmada.io/conflict-resolution: abort
          work.karmada.io/name: login-95786b484
          work.karmada.io/namespace: karmada-es-member1
        labels:
          karmada.io/managed: "true"
          resourcebinding.karmada.io/permanent-id: 09be4a3d-f931-4502-8062-0754dae6512b
          work.karmada.io/permanent-id: 77c095fe-8bd7-4efa-a89e-34b65236a7dd
        name: login
        namespace: shop
      type: Opaque
status:
  conditions:
  - lastTransitionTime: "2026-12-30T07:49:46Z"
    message: Work is being dispatched to member clusters.
    reason: Dispatching
    status: "True"
    type: Dispatching
  - lastTransitionTime: "2026-12-30T07:49:46Z"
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
  creationTimestamp: "2026-12-30T07:49:43Z"
  finalizers:
  - karmada.io/execution-controller
  generation: 1
  labels:
    work.karmada.io/permanent-id: 1bc68f77-42ee-4029-b052-d4dc3249b135
  name: shop-55c4c4674c
  namespace: karmada-es-member1
  ownerReferences:
  - apiVersion: v1
    blockOwnerDeletion: true
    controller: true
    kind: Namespace
    name: shop
    uid: e457fbf8-e90a-444a-8c7f-04e1fa84db43
  resourceVersion: "736"
  uid: d129c799-1c4a-4631-812b-c27a590d23a3
spec:
  workload:
    manifests:
    - apiVersion: v1
      kind: Namespace
      metadata:
        annotations:
          resourcetemplate.karmada.io/managed-annotations: resourcetemplate.karmada.io/managed-annotations,resourcetemplate.karmada.io/managed-labels,resourcetemplate.karmada.io/uid,work.karmada.io/name,work.karmada.io/namespace
          resourcetemplate.karmada.io/managed-labels: karmada.io/managed,kubernetes.io/metadata.name,work.karmada.io/permanent-id
          resourcetemplate.karmada.io/uid: e457fbf8-e90a-444a-8c7f-04e1fa84db43
          work.karmada.io/name: shop-55c4c4674c
          work.karmada.io/namespace: karmada-es-member1
        labels:
          karmada.io/managed: "true"
          kubernetes.io/metadata.name: shop
          work.karmada.io/permanent-id: 1bc68f77-42ee-4029-b052-d4dc3249b135
        name: shop
      spec:
        finalizers:
        - kubernetes
status:
  conditions:
  - lastTransitionTime: "2026-12-30T07:49:43Z"
    message: Work is being dispatched to member clusters.
    reason: Dispatching
    status: "True"
    type: Dispatching
  - lastTransitionTime: "2026-12-30T07:49:43Z"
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
  creationTimestamp: "2026-12-30T07:49:45Z"
  finalizers:
  - karmada.io/execution-controller
  generation: 1
  labels:
    clusterresourcebinding.karmada.io/permanent-id: cec023a4-4fd5-4a87-b56c-5e1b7cbb97ba
    work.karmada.io/permanent-id: 9ea6cfed-2c15-4254-99fb-1a9d63bd8fe9
  name: shop-reader-69b9bb545b
  namespace: karmada-es-member1
  resourceVersion: "850"
  uid: 9f4e028f-cb28-4310-ac08-26dbfb0095fb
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
          resourcetemplate.karmada.io/uid: eaed9906-7e6d-4cfa-98e9-31fcc700ff85
          work.karmada.io/conflict-resolution: abort
          work.karmada.io/name: shop-reader-69b9bb545b
          work.karmada.io/namespace: karmada-es-member1
        labels:
          bundle: shop
          clusterresourcebinding.karmada.io/permanent-id: cec023a4-4fd5-4a87-b56c-5e1b7cbb97ba
          karmada.io/managed: "true"
          work.karmada.io/permanent-id: 9ea6cfed-2c15-4254-99fb-1a9d63bd8fe9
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
  - lastTransitionTime: "2026-12-30T07:49:45Z"
    message: Work is being dispatched to member clusters.
    reason: Dispatching
    status: "True"
    type: Dispatching
  - lastTransitionTime: "2026-12-30T07:49:45Z"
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
  creationTimestamp: "2026-12-30T07:49:44Z"
  finalizers:
  - karmada.io/execution-controller
  generation: 1
  labels:
    resourcebinding.karmada.io/permanent-id: e1e96e22-3a1b-4241-a930-d77a8b298009
    work.karmada.io/permanent-id: 26306595-7233-4a3f-8f51-db9f3c696a78
  name: web-56d6c779bb
  namespace: karmada-es-member1
  resourceVersion: "788"
  uid: 8179a45f-1487-409e-8dec-e57112f033d6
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
          resourcetemplate.karmada.io/uid: 3d5c54f7-2f64-4fe4-9a00-c107d386a853
          work.karmada.io/conflict-resolution: abort
          work.karmada.io/name: web-56d6c779bb
          work.karmada.io/namespace: karmada-es-member1
        labels:
          bundle: shop
          karmada.io/managed: "true"
          propagationpolicy.karmada.io/permanent-id: b0e075e0-defb-49c4-8b45-1c39edb2c6f4
          resourcebinding.karmada.io/permanent-id: e1e96e22-3a1b-4241-a930-d77a8b298009
          work.karmada.io/permanent-id: 26306595-7233-4a3f-8f51-db9f3c696a78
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
  - lastTransitionTime: "2026-12-30T07:49:44Z"
    message: Work is being dispatched to member clusters.
    reason: Dispatching
    status: "True"
    type: Dispatching
  - lastTransitionTime: "2026-12-30T07:49:45Z"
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
  creationTimestamp: "2026-12-30T07:49:46Z"
  finalizers:
  - karmada.io/execution-controller
  generation: 1
  labels:
    resourcebinding.karmada.io/permanent-id: 09be4a3d-f931-4502-8062-0754dae6512b
    work.karmada.io/permanent-id: 35fda3aa-880e-4ed9-a91d-c468dc2c0702
  name: login-95786b484
  namespace: karmada-es-member2
  resourceVersion: "882"
  uid: 4853e8f8-2ae5-43be-bdbf-b77f20d4461e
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
          resourcetemplate.karmada.io/uid: 7c79a035-9fba-4b0c-a102-664767618c1e
          work.karmada.io/conflict-resolution: abort
          work.karmada.io/name: login-95786b484
          work.karmada.io/namespace: karmada-es-member2
        labels:
          karmada.io/managed: "true"
          resourcebinding.karmada.io/permanent-id: 09be4a3d-f931-4502-8062-0754dae6512b
          work.karmada.io/permanent-id: 35fda3aa-880e-4ed9-a91d-c468dc2c0702
        name: login
        namespace: shop
      type: Opaque
status:
  conditions:
  - lastTransitionTime: "2026-12-30T07:49:46Z"
    message: Work is being dispatched to member clusters.
    reason: Dispatching
    status: "True"
    type: Dispatching
  - lastTransitionTime: "2026-12-30T07:49:46Z"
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
  creationTimestamp: "2026-12-30T07:49:43Z"
  finalizers:
  - karmada.io/execution-controller
  generation: 1
  labels:
    work.karmada.io/permanent-id: ac145c86-e96b-4864-818e-fe355a697a12
  name: shop-55c4c4674c
  namespace: karmada-es-member2
  ownerReferences:
  - apiVersion: v1
    blockOwnerDeletion: true
    controller: true
    kind: Namespace
    name: shop
    uid: e457fbf8-e90a-444a-8c7f-04e1fa84db43
  resourceVersion: "737"
  uid: ac6b7593-ccc0-4351-8931-800906640dc1
spec:
  workload:
    manifests:
    - apiVersion: v1
      kind: Namespace
      metadata:
        annotations:
          resourcetemplate.karmada.io/managed-annotations: resourcetemplate.karmada.io/managed-annotations,resourcetemplate.karmada.io/managed-labels,resourcetemplate.karmada.io/uid,work.karmada.io/name,work.karmada.io/namespace
          resourcetemplate.karmada.io/managed-labels: karmada.io/managed,kubernetes.io/metadata.name,work.karmada.io/permanent-id
          resourcetemplate.karmada.io/uid: e457fbf8-e90a-444a-8c7f-04e1fa84db43
          work.karmada.io/name: shop-55c4c4674c
          work.karmada.io/namespace: karmada-es-member2
        labels:
          karmada.io/managed: "true"
          kubernetes.io/metadata.name: shop
          work.karmada.io/permanent-id: ac145c86-e96b-4864-818e-fe355a697a12
        name: shop
      spec:
        finalizers:
        - kubernetes
status:
  conditions:
  - lastTransitionTime: "2026-12-30T07:49:43Z"
    message: Work is being dispatched to member clusters.
    reason: Dispatching
    status: "True"
    type: Dispatching
  - lastTransitionTime: "2026-12-30T07:49:43Z"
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
  creationTimestamp: "2026-12-30T07:49:45Z"
  finalizers:
  - karmada.io/execution-controller
  generation: 1
  labels:
    resourcebinding.karmada.io/permanent-id: e1e96e22-3a1b-4241-a930-d77a8b298009
    work.karmada.io/permanent-id: 572f1f5d-0248-4e64-9e8e-2fb34b2d1763
  name: web-56d6c779bb
  namespace: karmada-es-member2
  resourceVersion: "806"
  uid: 20fd5988-224a-4403-817b-c7df26065efc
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
          resourcetemplate.karmada.io/uid: 3d5c54f7-2f64-4fe4-9a00-c107d386a853
          work.karmada.io/conflict-resolution: abort
          work.karmada.io/name: web-56d6c779bb
          work.karmada.io/namespace: karmada-es-member2
        labels:
          bundle: shop
          karmada.io/managed: "true"
          propagationpolicy.karmada.io/permanent-id: b0e075e0-defb-49c4-8b45-1c39edb2c6f4
          resourcebinding.karmada.io/permanent-id: e1e96e22-3a1b-4241-a930-d77a8b298009
          work.karmada.io/permanent-id: 572f1f5d-0248-4e64-9e8e-2fb34b2d1763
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
  - lastTransitionTime: "2026-12-30T07:49:45Z"
    message: Work is being dispatched to member clusters.
    reason: Dispatching
    status: "True"
    type: Dispatching
  - lastTransitionTime: "2026-12-30T07:49:45Z"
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

