package config

import (
	"cmp"
	"crypto/tls"
	"reflect"
	"regexp"
	"slices"
)

// Cluster is the [cluster] table. It has either Listen or NATS.
type Cluster struct {
	Node         string   `toml:"node" doc:"This node's id: up to 64 letters, digits, dots, colons, dashes and underscores. The default is its address and process id at its first start, kept from then on."`
	Name         string   `toml:"name" default:"smsgw" doc:"The cluster's name, with which its streams and subjects begin: up to 32 letters, digits, dashes and underscores."`
	Replicas     int      `toml:"replicas" default:"3" min:"1" max:"5" doc:"How many servers hold each journal: 3 or 5, or with nats also 1."`
	Lease        Duration `toml:"lease" default:"10s" min:"2s" max:"10m" doc:"How long a node may be silent before the others take over its work. An election in NATS takes up to 9 seconds. With a shorter lease, one node's failure can make the others lose their leases too."`
	ReplaceAfter Duration `toml:"replace_after" default:"2m" min:"1s" doc:"How long a node may be away before its copies of stores are made again on other nodes."`
	Secret       Secret   `toml:"secret" doc:"The cluster's secret: at least 16 characters, the same on every node. With listen it is required, and a node needs it to join. With nats it is optional, and only lets the nodes check that their configured passwords match."`
	SecretFile   string   `toml:"secret_file" secret:"Secret" doc:"A file that holds the secret."`
	SecretEnv    string   `toml:"secret_env" secret:"Secret" doc:"An environment variable that holds the secret."`

	Listen    string   `toml:"listen" address:"true" doc:"The address at which the other nodes reach this one's embedded NATS server. Set either listen or nats."`
	Advertise string   `toml:"advertise" address:"true" doc:"The address that the other nodes should use, if it differs from listen."`
	Peers     []string `toml:"peers" address:"true" doc:"The addresses of the nodes, all of which must be up for the first start. This node may be among them, so that all can have one list."`

	NATS            []string `toml:"nats" doc:"The URLs of an existing NATS cluster, in place of listen and peers."`
	User            string   `toml:"user" doc:"The NATS user."`
	Password        Secret   `toml:"password" doc:"That user's password."`
	PasswordFile    string   `toml:"password_file" secret:"Password" doc:"A file that holds the password."`
	PasswordEnv     string   `toml:"password_env" secret:"Password" doc:"An environment variable that holds the password."`
	Token           Secret   `toml:"token" doc:"A NATS token, in place of a user."`
	TokenFile       string   `toml:"token_file" secret:"Token" doc:"A file that holds the token."`
	TokenEnv        string   `toml:"token_env" secret:"Token" doc:"An environment variable that holds the token."`
	CredentialsFile string   `toml:"credentials_file" path:"true" doc:"A NATS credentials file, in place of a user."`

	Monitors              []string `toml:"monitors" doc:"The monitoring URL of each NATS server. The node uses it to verify that the server syncs every write."`
	SystemUser            string   `toml:"system_user" doc:"A user of the NATS system account. Without monitors, the node uses it to verify that each server syncs every write."`
	SystemPassword        Secret   `toml:"system_password" doc:"That user's password."`
	SystemPasswordFile    string   `toml:"system_password_file" secret:"SystemPassword" doc:"A file that holds that password."`
	SystemPasswordEnv     string   `toml:"system_password_env" secret:"SystemPassword" doc:"An environment variable that holds system_password."`
	SystemCredentialsFile string   `toml:"system_credentials_file" path:"true" doc:"A credentials file for the system account, in place of system_user."`

	TLS *ClusterTLS `toml:"tls" doc:"If present, the cluster's traffic is encrypted. With listen it needs all three files, and the nodes verify each other. The files are read at start-up."`
}

// ClusterTLS is the [cluster.tls] table.
type ClusterTLS struct {
	CAFile     string `toml:"ca_file" path:"true" doc:"The certificates to trust, in PEM. With nats the default is the system's."`
	CertFile   string `toml:"cert_file" path:"true" doc:"This node's certificate, in PEM. With listen it must be good for a server and for a client."`
	KeyFile    string `toml:"key_file" path:"true" doc:"That certificate's private key, in PEM."`
	ServerName string `toml:"server_name" doc:"The name that the other side's certificate must have. The default is its host."`

	// Config is made from the files, for the side that connects.
	Config *tls.Config `toml:"-"`
}

// Embedded reports whether the nodes' own NATS servers form the cluster.
func (c *Cluster) Embedded() bool { return c.Listen != "" }

// Address returns where the other nodes reach this one's embedded server.
func (c *Cluster) Address() string { return cmp.Or(c.Advertise, c.Listen) }

// Equal reports whether the two have the same settings. Either may be nil. A
// certificate that was renewed in its file is no change, so it holds up no reload.
func (c *Cluster) Equal(d *Cluster) bool {
	if c == nil || d == nil {
		return c == d
	}
	return reflect.DeepEqual(c.settings(), d.settings())
}

func (c *Cluster) settings() Cluster {
	s := *c
	s.SecretFile = ""
	s.PasswordFile = ""
	s.TokenFile = ""
	s.SystemPasswordFile = ""
	s.SecretEnv = ""
	s.PasswordEnv = ""
	s.TokenEnv = ""
	s.SystemPasswordEnv = ""
	for _, list := range []*[]string{&s.Peers, &s.NATS, &s.Monitors} {
		*list = slices.Sorted(slices.Values(*list))
	}
	if c.TLS != nil {
		s.TLS = new(*c.TLS)
		s.TLS.Config = nil
	}
	return s
}

var nodeID = regexp.MustCompile(`^[A-Za-z0-9._:-]{1,64}$`)

// IsNodeID reports whether text has the form of a node's id.
func IsNodeID(text string) bool { return nodeID.MatchString(text) }
