resources: [till.yaml]
replicas: [{name: till, count: 6}]
