apiVersion: v1
items:
- apiVersion: v1
  binaryData:
    batches.gz: H4sIAAAAAAAA/6pWSixRsrI0MTOzMLEwgAIdpdzEomwlq2ql/ILUvNQULAqKSxKLsGnMz0lJLS5RsjKsreUCBAAA//8LSs8CXAAAAB+LCAAAAAAAAP+0VMFu2zAMve8zeFYa2Um8WNfusNuCoeuADjkwNhNrUSRBklMEgf99kK027VZ3BdYhl0imyPce+XgGDCDKeVEs58uCZ/lsvigY+IC6lnrnQfw4gzVKVicQZ9hLXYOAa9X6QG7ljMUdBmn0aghhoPFAIACVgq7PE+LxIZJqYFANr4fcKZ7QB2DgyCpZoQeRd+uOvVB6rKa3WMVEvjH2AuOeNqMwGkIVGhDwuf9zejsydr7k//0jA3Mk52RNQ5YE+0u6fAPmg3TOOOjW8cfAogsXQCNPzJEifGx9Kms2P6kKUTe08pacl0aDSHJe7dEdsMYraabHDJVtMAP2TwobS65/AgK+2TpJHGQfk3POJzyb8OyGc8EzwfnVMGl3EAmGJoKGqbdUTa3Cig6kA6wZbFsXGnKrISRncECNO3IgYN9uqApqQrWMLWh9f4tKVgTd5el10mTGoNX3GKqG6iiLl7pnk5VlOcnyySy7yWcDtrtIiLZbqpLwzyREa/30+ESvT2SVOfWIXxMKrZ1wzvmjLH+YTqGPsolsEeM4g8q0OoCYM9jQ1jgCkTHAbYhM8zh1906GQDqK14/pmkG86mcArh1hoO/G7YGlnvSH3lfvSSkbp/SIe3Dz83EdlfgplFW89YF0uDWqPdClei39frzyg0yDiTboSUmdzLFzprWJN7D30SL6gL2+TFPTjjKVWs6KYjErZ4t5Xpbz5bz4mEc+DrWX0UoD2HCyMf9Xwjo6Ma6y1oOAG9dGMTxVRtf+SdlB6v/BcWc0jZH8C6/YBGxDY9Jy7V0be7gbNugz+75Yolt3H34FAAD//wUuJw+uBgAAH4sIAAAAAAAA/7ySwY4TMRBE73xGnZ3EE0K0+AofsAfgAMqhY3cSE4/dsj2LVtH8O/LMAEEgJC57tPxcXVXtG6jCvN3t9w+7h73utq93b/YKpVJ0Pp4LzJcbJAVvn2FuuProYPAuDKVyfsxJ6EzVp/g4IwqReoYBhYBx0qnt+INkBwU7v561F56pVChkluAtFZjteBjVi4z+xn8ZfVAQyvUXWIRso49DuZt18c5xbMI0FJ7pdPzKtjbLJP4T5+JThFmSrK+Ue3K09mnz1FGQC3VQ/x0uCefpHgYfxS3pqp+YrdZ6pbuV7j5obXRntF7Pi/2MFqtemlFsirDdSCDLPceKg0JPkc6cYXAdjmxrWLHzFa0NPp3YLn38lotEyubpLsR7lpCeJ0n1j+pIZKW11j99//EJj3xKmWE6BTrVZmvazPjqewAAAP//7BcgFbUCAAA=
  kind: ConfigMap
  metadata:
    annotations:
      karmada-prism.io/sequence: "1"
    labels:
      app.kubernetes.io/name: karmada-prism
      karmada-prism.io/history: "1"
    name: karmada-prism-history-0
    namespace: karmada-system
    resourceVersion: "103"
    uid: uid-100
- apiVersion: v1
  binaryData:
    batches.gz: H4sIAAAAAAAA/6pWSixRsrI0MTOzMLEwMzA0MjYxNdNRyk0sylayqlbKL0jNS03BoqC4JLEIodEACnSU8nNSUotLlKwMa3WUMvKLMqvy84pBBiWVFldiGFNbywUIAAD//1VmuoSAAAAA
  kind: ConfigMap
  metadata:
    annotations:
      karmada-prism.io/sequence: "2"
    labels:
      app.kubernetes.io/name: karmada-prism
      karmada-prism.io/history: "1"
    name: karmada-prism-history-1
    namespace: karmada-system
    resourceVersion: "104"
    uid: uid-103
kind: ConfigMapList
metadata:
  resourceVersion: "104"
