package broker

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// changeTimeout bounds a change of the cluster, which without a leader goes unanswered.
const changeTimeout = 5 * time.Second

// Lead asks that this node's server become a stream's leader, which saves each write a hop.
// It does nothing unless that server has a replica that is up to date, and does not wait for the election.
func (b *Broker) Lead(ctx context.Context, stream string) error {
	if b.cluster == nil || b.external() {
		return nil
	}
	s, err := b.running()
	if err != nil {
		return err
	}
	const account = server.DEFAULT_GLOBAL_ACCOUNT
	if s.JetStreamIsStreamLeader(account, stream) || !s.JetStreamIsStreamCurrent(account, stream) {
		return nil
	}
	err = ask(ctx, b, gatewayUser, fmt.Sprintf(server.JSApiStreamLeaderStepDownT, stream),
		server.JSApiLeaderStepdownRequest{Placement: &server.Placement{Preferred: b.node}})
	if err != nil {
		return fmt.Errorf("asking to lead the stream %s: %w", stream, err)
	}
	return nil
}

// Remove takes a retired node's server out of the cluster, so that it no longer counts
// towards a quorum and its replicas are made again on others. It may be repeated.
func (b *Broker) Remove(ctx context.Context, node string) error {
	if b.cluster == nil || b.external() {
		return nil
	}
	peer, err := peerID(node)
	if err == nil {
		err = ask(ctx, b, systemUser, server.JSApiRemoveServer, server.JSApiMetaServerRemoveRequest{Server: node, Peer: peer})
	}
	if err != nil && !server.IsNatsErr(err, server.JSClusterServerNotMemberErr) {
		return fmt.Errorf("removing the NATS server of node %s: %w", node, err)
	}
	return nil
}

// peerID has NATS work out a server's id. The cluster knows only that of
// a server that has not been up since the others started, and not its name.
func peerID(node string) (string, error) {
	s, err := server.NewServer(&server.Options{ServerName: node, DontListen: true, NoSigs: true, NoLog: true, NoSystemAccount: true})
	if err != nil {
		return "", err
	}
	defer s.Shutdown()
	return s.NodeName(), nil
}

// ask makes a request of the embedded server's JetStream API.
func ask[Request any](ctx context.Context, b *Broker, user, subject string, request Request) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	conn, err := nats.Connect("", nats.InProcessServer(b), nats.UserInfo(user, b.key), once)
	if err != nil {
		return err
	}
	defer conn.Close()
	ctx, cancel := context.WithTimeout(ctx, changeTimeout)
	defer cancel()
	reply, err := conn.RequestWithContext(ctx, subject, body)
	if err != nil {
		return err
	}
	var response server.ApiResponse
	if err := json.Unmarshal(reply.Data, &response); err != nil {
		return err
	}
	return response.ToError()
}
