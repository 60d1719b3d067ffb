package broker

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/smsgw/smsgw/gateway/config"
)

const (
	// leastVersion is the first that is known to keep synced data through a compaction.
	leastVersion = "2.15.3"
	leastPayload = 1_000_000
)

// Check finds out whether NATS can keep what the gateway acknowledges. A definite lack
// is a [*config.Error]. Any other error means that NATS cannot be used yet: try again.
func (b *Broker) Check(ctx context.Context, correlationKeys int) (warnings []string, err error) {
	if !b.external() {
		return b.checkEmbedded(ctx)
	}
	f := findings{correlationKeys: correlationKeys}
	conn, jetStream, err := b.visit(&f)
	if err == nil {
		defer conn.Close()
		err = f.checkAccount(ctx, conn, jetStream, b.cluster.Replicas)
	}
	if err == nil {
		b.checkServers(ctx, &f)
	}
	if len(f.faults) > 0 {
		return nil, &config.Error{Faults: f.faults}
	} else if err != nil {
		return nil, fmt.Errorf("NATS cannot be used yet: %w", err)
	}
	return f.warnings, nil
}

// checkEmbedded has only the quorum to ask about, for the servers' settings are our own.
func (b *Broker) checkEmbedded(ctx context.Context) (warnings []string, err error) {
	s, err := b.running()
	if err != nil || b.cluster == nil {
		return nil, err
	}
	conn, err := b.dial(once)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	if _, err := accountInfo(ctx, conn); err != nil {
		lack := "the cluster has no quorum"
		if info, err := s.Jsz(nil); err == nil && info.Streams == 0 {
			lack += ", for which its first start needs every peer"
		}
		return nil, fmt.Errorf("%s; this node reaches %d of the others: %w", lack, s.NumRemotes(), err)
	}
	if info, err := s.Jsz(nil); err == nil && info.Meta != nil && info.Meta.Size < b.cluster.Replicas {
		warnings = append(warnings, fmt.Sprintf("the cluster has %d nodes, and needs %d for its replicas; start more", info.Meta.Size, b.cluster.Replicas))
	}
	return warnings, nil
}

// findings are what a check has found so far.
type findings struct {
	correlationKeys  int // that NATS must have memory for
	faults, warnings []string
}

func (f *findings) warn(text string) {
	if !slices.Contains(f.warnings, text) {
		f.warnings = append(f.warnings, text)
	}
}

func (f *findings) fault(text string) {
	if !slices.Contains(f.faults, text) {
		f.faults = append(f.faults, text)
	}
}

// visit logs in at each URL. It returns one of the connections, and whether any server has JetStream.
func (b *Broker) visit(f *findings) (kept *nats.Conn, jetStream bool, err error) {
	for _, address := range b.cluster.NATS {
		conn, failure := b.dialExternal(address, b.gatewayUser(), once)
		if failure != nil {
			f.checkRefusal(address, failure, "user and password, token or credentials_file")
			err = fmt.Errorf("%s: %w", address, failure)
			continue
		}
		f.checkServer(conn.ConnectedServerName(), conn.ConnectedServerVersion(), conn.MaxPayload())
		if conn.ConnectedClusterName() == "" {
			f.checkSize(1, b.cluster.Replicas)
		}
		has, _ := conn.ConnectedServerJetStream()
		jetStream = jetStream || has
		if kept != nil {
			kept.Close()
		}
		kept = conn
	}
	if kept != nil {
		return kept, jetStream || err != nil, nil // a server that is down may be the one that has it
	}
	return nil, false, err
}

func (f *findings) checkRefusal(address string, err error, keys string) {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch text := strings.ToLower(err.Error()); {
	case strings.Contains(text, nats.AUTHORIZATION_ERR) || strings.Contains(text, "authentication expired") || strings.Contains(text, "authentication revoked"):
		f.fault(fmt.Sprintf("the NATS server at %s refuses the login; correct %s in [cluster]", address, keys))
	case untrusted:
		f.fault(fmt.Sprintf("the NATS server at %s is not trusted (%v); set ca_file or server_name in [cluster.tls]", address, err))
	case strings.Contains(text, "remote error: tls: ") && strings.Contains(text, "certificate"):
		f.fault(fmt.Sprintf("the NATS server at %s wants a certificate that it trusts; set cert_file and key_file in [cluster.tls]", address))
	case errors.Is(err, nats.ErrSecureConnWanted):
		f.fault(fmt.Sprintf("the NATS server at %s does not speak TLS; give it a tls block, or use nats:// without [cluster.tls]", address))
	}
}

func (f *findings) checkServer(name, version string, payload int64) {
	if slices.Compare(numbers(version), numbers(leastVersion)) < 0 {
		f.fault(fmt.Sprintf("the NATS server %q is version %q, which may lose synced data; upgrade it to %s or later", name, version, leastVersion))
	}
	if payload < leastPayload {
		f.fault(fmt.Sprintf("the NATS server %q takes messages of only %d bytes; set its max_payload to 1MB or more", name, payload))
	}
}

// numbers puts versions in order, with a pre-release before its release.
func numbers(version string) (parts []int) {
	release, _, early := strings.Cut(strings.TrimPrefix(version, "v"), "-")
	for part := range strings.SplitSeq(release, ".") {
		n, _ := strconv.Atoi(part)
		parts = append(parts, n)
	}
	if early {
		return parts
	}
	return append(parts, 0)
}

func (f *findings) checkSize(servers, replicas int) {
	if servers < replicas {
		f.fault(fmt.Sprintf("replicas is %d, but the number of NATS servers with JetStream is %d; add servers, or lower replicas in [cluster]", replicas, servers))
	}
}

func (f *findings) checkAccount(ctx context.Context, conn *nats.Conn, jetStream bool, replicas int) error {
	info, err := accountInfo(ctx, conn)
	switch {
	case errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount):
		f.fault("the NATS account has no JetStream; add jetstream: enabled to the account")
	case errors.Is(err, jetstream.ErrJetStreamNotEnabled) && !jetStream:
		f.fault("the NATS servers have no JetStream; give each a jetstream block with a store_dir and sync_interval: always")
	case err != nil && errors.Is(conn.LastError(), nats.ErrPermissionViolation):
		f.fault(fmt.Sprintf("the NATS user lacks a permission (%v); let it publish to $JS.API.> and subscribe to _INBOX.>", conn.LastError()))
	}
	if err != nil {
		return err
	}
	limits := info.Limits
	copies := replicas
	if len(info.Tiers) > 0 {
		limits = info.Tiers["R"+strconv.Itoa(replicas)].Limits
		copies = 1 // a tier's limit is for each replica
	}
	f.checkMemory("the NATS account", "max_mem", limits.MaxMemory, copies)
	if limits.MaxStore == 0 {
		f.fault(fmt.Sprintf("the NATS account may store nothing on disk with %d replicas; raise its max_file", replicas))
	}
	if limits.MaxBytesRequired {
		f.fault("the NATS account requires a size for each stream, and a journal has none; turn its max_bytes_required off")
	}
	return nil
}

func accountInfo(ctx context.Context, conn *nats.Conn) (*jetstream.AccountInfo, error) {
	js, err := jetstream.New(conn)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, askAgainAfter)
	defer cancel()
	return js.AccountInfo(ctx)
}
