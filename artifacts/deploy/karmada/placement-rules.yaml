# PlacementRules are users' data, and outlive Prism. Their label has Karmada refuse to delete these objects, as the
# rules would go with their CRD. This file also works by itself, for a plugin with no server.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: placementrules.rules.karmada-prism.io
  labels:
    resourcetemplate.karmada.io/deletion-protected: Always
spec:
  group: rules.karmada-prism.io
  scope: Cluster
  names: {kind: PlacementRule, listKind: PlacementRuleList, plural: placementrules, singular: placementrule}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Only in, type: string, jsonPath: .spec.onlyIn, priority: 1}
        - {name: Min clusters, type: integer, jsonPath: .spec.minClusters}
        - {name: Min regions, type: integer, jsonPath: .spec.minRegions}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: PlacementRule says where some objects may go. It judges, and never places.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              required: [resourceSelectors]
              x-kubernetes-validations:
                - rule: has(self.onlyIn) || has(self.minClusters) || has(self.minRegions)
                  message: a rule needs onlyIn, minClusters or minRegions
              properties:
                resourceSelectors:
                  description: The objects to judge. An apiVersion or a kind may be "*".
                  type: array
                  minItems: 1
                  items: &selector
                    type: object
                    required: [apiVersion, kind]
                    not: {required: [name, labelSelector]}
                    properties:
                      apiVersion: {type: string, minLength: 1}
                      kind: {type: string, minLength: 1}
                      namespace: {type: string}
                      name: {type: string, description: It cannot go with a labelSelector.}
                      labelSelector: &labelSelector
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties: &labelValue
                              type: string
                              maxLength: 63
                              pattern: '^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$'
                            x-kubernetes-validations:
                              - rule: self.all(key, key.matches('^([-a-z0-9.]+/)?[A-Za-z0-9]([-\\w.]*[A-Za-z0-9])?$'))
                                message: each key must be that of a label
                            maxProperties: 16
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              required: [key, operator]
                              oneOf:
                                - properties: {operator: {enum: [In, NotIn]}, values: {minItems: 1}}
                                  required: [values]
                                - properties: {operator: {enum: [Exists, DoesNotExist]}, values: {maxItems: 0}}
                              properties:
                                key: {type: string, pattern: '^([-a-z0-9.]+/)?[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?$'}
                                operator: {type: string, enum: [In, NotIn, Exists, DoesNotExist]}
                                values: {type: array, items: *labelValue}
                  maxItems: 100
                except:
                  description: Those of the selected objects that the rule leaves alone.
                  type: array
                  items: *selector
                  maxItems: 100
                onlyIn:
                  description: The clusters that the objects may go to, as a clusterAffinity of Karmada's.
                  type: object
                  x-kubernetes-validations:
                    - rule: >-
                        has(self.clusterNames) && size(self.clusterNames) > 0 ||
                        has(self.exclude) && size(self.exclude) > 0 ||
                        has(self.fieldSelector) && has(self.fieldSelector.matchExpressions) &&
                        size(self.fieldSelector.matchExpressions) > 0 ||
                        has(self.labelSelector) && (
                        has(self.labelSelector.matchLabels) && size(self.labelSelector.matchLabels) > 0 ||
                        has(self.labelSelector.matchExpressions) && size(self.labelSelector.matchExpressions) > 0)
                      message: with no condition it allows every cluster
                  properties:
                    clusterNames: {type: array, items: {type: string}}
                    exclude: {type: array, items: {type: string}}
                    labelSelector: *labelSelector
                    fieldSelector:
                      type: object
                      properties:
                        matchExpressions:
                          type: array
                          items:
                            type: object
                            required: [key, operator, values]
                            properties:
                              key: {type: string, enum: [provider, region, zone]}
                              operator: {type: string, enum: [In, NotIn]}
                              values: {type: array, minItems: 1, items: *labelValue}
                minClusters:
                  description: The least number of ready clusters that each object must be in.
                  type: integer
                  format: int32
                  minimum: 1
                minRegions:
                  description: The least number of regions that those clusters must be in.
                  type: integer
                  format: int32
                  minimum: 1
---
# Findings name rules, and --direct needs them to judge, so everyone who is signed in may read them. So may Prism.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: karmada-prism:read-rules
  labels:
    resourcetemplate.karmada.io/deletion-protected: Always
rules:
  - apiGroups: [rules.karmada-prism.io]
    resources: [placementrules]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: karmada-prism:read-rules
  labels:
    resourcetemplate.karmada.io/deletion-protected: Always
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: karmada-prism:read-rules
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: system:authenticated
