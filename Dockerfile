# An image that holds the static binary, the public CA certificates and nothing else. See docs/install.md.
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN make build && mkdir -p /empty/data

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/bin/smsgw /usr/bin/smsgw
# A new volume takes the owner of the folder that it covers.
COPY --from=build --chown=65532:65532 /empty/data /var/lib/smsgw
USER 65532:65532
VOLUME /var/lib/smsgw
EXPOSE 2775 8775
ENTRYPOINT ["/usr/bin/smsgw"]
CMD ["serve"]
