# It does nothing until the server has --admission=warn or --admission=deny.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: karmada-prism
  labels:
    app.kubernetes.io/name: karmada-prism
webhooks:
  - name: preview.karmada-prism.io
    admissionReviewVersions: [v1]
    # The API server calls itself, and so reaches Prism through the aggregator, with its own credentials.
    clientConfig:
      service:
        namespace: default
        name: kubernetes
        path: /apis/karmada-prism.io/v1alpha1/admissionreviews
    rules:
      - apiGroups: [policy.karmada.io]
        apiVersions: [v1alpha1]
        resources: [propagationpolicies, clusterpropagationpolicies, overridepolicies, clusteroverridepolicies]
        operations: [CREATE, UPDATE, DELETE]
    # Karmada writes only a policy's metadata, so it never waits for this.
    matchConditions:
      - name: changes-the-spec
        expression: request.operation != 'UPDATE' || object.spec != oldObject.spec
    failurePolicy: Ignore
    sideEffects: NoneOnDryRun
    timeoutSeconds: 2
