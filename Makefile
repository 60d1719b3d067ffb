# The tests mostly wait for a gateway, so more of them run at once than there are cores.
TESTFLAGS ?= -parallel 6

.PHONY: build demo test integration lint clean

build:
	CGO_ENABLED=0 go build -trimpath -o bin/smsgw ./cmd/smsgw

demo: build
	bin/smsgw demo

# Needs nothing but Go.
test:
	go test $(TESTFLAGS) ./...

# Needs root, and the programs that .ci/run installs. These tests' names begin with TestOutside.
integration:
	go test -tags integration -run '^TestOutside' -timeout 15m $(TESTFLAGS) ./...

lint:
	golangci-lint run ./...

clean:
	rm -rf bin dist
