# The binary is static, and the tests and the demo compile the same code, once.
export CGO_ENABLED = 0

# The tests mostly wait for a gateway, so more of them run at once than there are cores.
# Go's cache cannot tell when the binary that they run has changed. The linter runs go vet.
TESTFLAGS ?= -parallel 6 -count 1 -vet off
TEST_BINARY = $(CURDIR)/bin/smsgw-test
# Pebble would otherwise take its compression from C here, and only here.
RACE = CGO_ENABLED=1 go test -race -short -tags pebblegozstd $(TESTFLAGS)

# The last tag and the commits since it, in a form that dpkg and rpm both put in order.
VERSION ?= $(shell (git describe --tags --match 'v[0-9]*' || echo "0.0.0-$$(git rev-list --count HEAD)-g$$(git rev-parse --short HEAD)") 2>/dev/null \
	| sed -E 's/^v//; s/--g$$//; s/-([0-9]+)-g/+\1.g/; s/-/~/g')
COMMIT ?= $(shell git describe --always --abbrev=40 --exclude '*' --dirty 2>/dev/null)
ARCH ?= $(shell go env GOHOSTARCH)
DIST ?= dist

# These flags have every dependency compiled a second time, so the demo and the tests go without them.
RELEASE_FLAGS ?= -trimpath -pgo cmd/smsgw/release.pgo
BUILD = go build $(RELEASE_FLAGS) -ldflags '-X main.version=$(VERSION) -X main.commit=$(COMMIT)'
NFPM = VERSION='$(VERSION)' ARCH=$(ARCH) go run github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.48.0

.PHONY: build dist docs numbers profile demo demo-cluster test-binary test race test-cluster test-upgrade test-damage integration fuzz soak mutants lint clean

build:
	$(BUILD) -o bin/smsgw ./cmd/smsgw

# A static binary, a deb and an rpm. For another machine: make dist ARCH=arm64.
dist:
	mkdir -p dist/stage $(DIST)
	GOOS=linux GOARCH=$(ARCH) $(BUILD) -o dist/stage/smsgw ./cmd/smsgw
	$(BUILD) -o dist/stage/native ./cmd/smsgw
	dist/stage/native man >dist/stage/smsgw.1
	gzip -9nf dist/stage/smsgw.1
	for shell in bash zsh fish; do dist/stage/native completion $$shell >dist/stage/$$shell || exit; done
	for kind in deb rpm; do $(NFPM) package --config systemd/package/nfpm.yaml --packager $$kind --target $(DIST) || exit; done
	mv dist/stage/smsgw $(DIST)/smsgw-linux-$(ARCH)
	rm -r dist/stage

# Rewrites docs/configuration.md from the structs in gateway/config.
docs:
	go test ./gateway/config -run TestReferenceIsInStep -update

# Derives the table of numbering plans anew, after an upgrade of nyaruka/phonenumbers.
numbers:
	go test ./gateway/internal/model/number/plan -run TestTableIsInStep -update

# Renews the profile that guides the compiler. An old one only helps less.
profile: build
	bin/smsgw bench --dir bin --profile bin/cpu.prof
	go tool pprof -proto -output cmd/smsgw/release.pgo bin/smsgw bin/cpu.prof # which drops this folder's path

demo demo-cluster: RELEASE_FLAGS =

demo: build
	bin/smsgw demo

demo-cluster: build
	bin/smsgw demo --cluster

# Without this, each package that drives the binary links one for itself.
test-binary:
	go build -ldflags -w -o $(TEST_BINARY) ./cmd/smsgw

# Needs nothing but Go.
test: test-binary
	SMSGW_TEST_BINARY=$(TEST_BINARY) go test $(TESTFLAGS) ./...

# The core, the storage and one ledger test of the whole binary, under the race detector. Needs a C compiler.
race:
	$(RACE) ./gateway/internal/core/... ./gateway/internal/storage/...
	$(RACE) -run '^TestKillsUnderLoadLoseNothing$$' ./gateway/internal/testing/e2e

# Three nodes under load, through every fault in turn. Needs nothing but Go. SEED repeats a run's choices.
SEED ?= 0
ROUNDS ?= 3
test-cluster:
	go test -tags integration -run '^TestFaults$$' -timeout 0 -count 1 -v ./gateway/internal/testing/faults -seed $(SEED) -rounds $(ROUNDS)

# Flips bits, cuts off tails and deletes files, one fault for each seed from SEED on. Needs nothing but Go.
SEEDS ?= 200
test-damage:
	go test -run '^TestSeeded' -timeout 0 -count 1 -parallel 4 -v ./gateway/internal/testing/baddisk -first $(SEED) -seeds $(SEEDS)

# Upgrades three nodes of the first release one by one under load. Needs Go, and the git history to build that release from.
test-upgrade:
	go test -tags integration -run '^TestUpgrade' -timeout 0 -count 1 -v ./gateway/internal/testing/faults

# Needs root, and the programs that .ci/run installs. These tests' names begin with TestOutside.
integration: test-binary
	SMSGW_TEST_BINARY=$(TEST_BINARY) go test -tags integration -run '^TestOutside' -timeout 15m -p 4 $(TESTFLAGS) $(sort $(dir $(shell grep -rl --include='*_test.go' '^func TestOutside' .)))

# Each fuzz target in turn.
FUZZTIME ?= 1m
fuzz:
	.ci/fuzz $(FUZZTIME)

# Mixed traffic and faults, under which nothing may grow. Needs what integration needs.
SOAKTIME ?= 20m
soak:
	go test -tags integration -run '^TestSoak' -timeout 0 -v ./gateway/internal/testing/soak -duration $(SOAKTIME)

# Shows that the ledger, damage and cluster tests fail once a safeguard is taken out of the source. Needs root.
mutants:
	go test -tags integration -run '^TestMutant' -timeout 0 -v $(addprefix ./gateway/internal/testing/,e2e baddisk faults)

# The cache records paths, so one that is shared with another checkout reports that checkout's files.
lint:
	GOLANGCI_LINT_CACHE=$(CURDIR)/bin/.lint golangci-lint run ./...

clean:
	rm -rf bin dist
