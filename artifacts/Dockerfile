# From the repository's root: docker build -f artifacts/Dockerfile -t karmada-prism .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY apis apis
COPY artifacts/deploy artifacts/deploy
COPY artifacts/interpreters artifacts/interpreters
COPY generated generated
COPY pkg pkg
COPY cmd cmd
ARG TARGETOS TARGETARCH VERSION=devel
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath \
    -ldflags "-s -w -X github.com/karmada-prism/prism/pkg/version.release=$VERSION" \
    -o /karmada-prism ./cmd/karmada-prism

FROM scratch
# For interpreter webhooks whose certificates are publicly signed.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /karmada-prism /karmada-prism
USER 65532:65532
ENTRYPOINT ["/karmada-prism"]
