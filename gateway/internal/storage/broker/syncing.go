package broker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

const (
	// askAgainAfter is short, because a question that is asked during an election is never answered.
	askAgainAfter = 2 * time.Second
	pingVarz      = "$SYS.REQ.SERVER.PING.VARZ"
	maxReport     = 1 << 20
)

// A report is the part of a server's varz that the promise rests on. An ordinary user is told none of its JetStream settings.
type report struct {
	Name       string               `json:"server_name"`
	Version    string               `json:"version"`
	MaxPayload int64                `json:"max_payload"`
	JetStream  server.JetStreamVarz `json:"jetstream"`
}

// servers returns how many servers with JetStream this one knows its cluster to have.
func (r *report) servers() int {
	if r.JetStream.Meta == nil {
		return 1
	}
	return r.JetStream.Meta.Size
}

func (b *Broker) checkServers(ctx context.Context, f *findings) {
	c := b.cluster
	var reports []report
	if c.SystemUser != "" || c.SystemCredentialsFile != "" {
		reports = b.askSystem(ctx, f)
	} else if len(c.Monitors) == 0 {
		f.warnings = append(f.warnings, "it cannot be verified that every NATS server has sync_interval: always, without which a power cut "+
			"loses acknowledged messages; set monitors, system_user and system_password, or system_credentials_file in [cluster]")
		return
	}
	for _, address := range c.Monitors {
		if r, err := b.askMonitor(ctx, address); err != nil {
			f.warnings = append(f.warnings, fmt.Sprintf("the NATS monitor %s gave no report: %v", address, err))
		} else {
			reports = append(reports, r)
		}
	}
	seen := make(map[string]bool)
	servers := 0
	for _, r := range reports {
		if r.JetStream.Config == nil { // it stores nothing
			continue
		}
		seen[r.Name] = true
		servers = max(servers, r.servers())
		f.checkServer(r.Name, r.Version, r.MaxPayload)
		f.checkMemory(fmt.Sprintf("the NATS server %q", r.Name), "max_memory_store", r.JetStream.Config.MaxMemory, 1)
		if !r.JetStream.Config.SyncAlways {
			f.fault(fmt.Sprintf("the NATS server %q syncs only every %v, so a power cut would lose acknowledged messages; "+
				"set sync_interval: always in its jetstream block, and restart it", r.Name, r.JetStream.Config.SyncInterval))
		}
	}
	if servers > 0 {
		f.checkSize(servers, c.Replicas)
	}
	servers = max(servers, c.Replicas)
	if len(seen) < servers {
		f.warnings = append(f.warnings, fmt.Sprintf("sync_interval: always was verified on only %d of %d NATS servers; "+
			"the others are down, or missing from monitors in [cluster]", len(seen), servers))
	}
}

func (b *Broker) askSystem(ctx context.Context, f *findings) (reports []report) {
	c := b.cluster
	urls := strings.Join(b.cluster.NATS, ",")
	const keys = "system_user and system_password, or system_credentials_file"
	conn, err := b.dialExternal(urls, user{name: c.SystemUser, password: c.SystemPassword, file: c.SystemCredentialsFile}, once)
	if err != nil {
		f.checkRefusal(urls, err, keys)
		return nil
	}
	defer conn.Close()
	replies, err := conn.SubscribeSync(conn.NewInbox())
	if err != nil || conn.PublishRequest(pingVarz, replies.Subject, nil) != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, askAgainAfter)
	defer cancel()
	for servers := 1; len(reports) < servers; {
		var reply struct{ Data report }
		m, err := replies.NextMsgWithContext(ctx)
		if errors.Is(err, nats.ErrNoResponders) || errors.Is(conn.LastError(), nats.ErrPermissionViolation) {
			f.fault("the NATS user for verifying is not in the system account, or may not ask " + pingVarz + "; correct " + keys + " in [cluster]")
		}
		if err != nil {
			break
		}
		if json.Unmarshal(m.Data, &reply) == nil && reply.Data.JetStream.Config != nil {
			reports = append(reports, reply.Data)
			servers = max(servers, reply.Data.servers())
		}
	}
	return reports
}

func (b *Broker) askMonitor(ctx context.Context, address string) (r report, err error) {
	ctx, cancel := context.WithTimeout(ctx, askAgainAfter)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(strings.TrimSuffix(address, "/"), "/varz")+"/varz", nil)
	if err != nil {
		return r, err
	}
	transport := &http.Transport{DisableKeepAlives: true}
	if b.cluster.TLS != nil {
		transport.TLSClientConfig = b.cluster.TLS.Config.Clone()
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return r, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK || json.NewDecoder(io.LimitReader(response.Body, maxReport)).Decode(&r) != nil || r.Version == "" {
		return r, fmt.Errorf("its answer, with the status %d, is not that of a NATS server", response.StatusCode)
	}
	return r, nil
}
