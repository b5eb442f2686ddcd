FROM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /cellar ./cmd/cellar

FROM alpine:3.22
RUN apk add --no-cache ca-certificates tzdata \
 && adduser -D -u 10001 -h /var/lib/cellar cellar
COPY --from=build /cellar /usr/local/bin/cellar
USER 10001:10001
# Mount cellar.yaml here. The data folder is made beside it.
WORKDIR /var/lib/cellar
ENTRYPOINT ["cellar"]
CMD ["run"]
