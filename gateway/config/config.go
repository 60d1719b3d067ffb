// Package config reads smsgw.toml.
//
// The structs are the schema. Their tags give each key's default, range and
// description, from which both the checks and the reference page are made.
// Every error names the file, the line and the cure; an unknown key is an error.
package config

// Config is a whole configuration file.
type Config struct {
	DataDir string `toml:"data_dir" required:"true" path:"true" doc:"The folder for messages and everything else that is stored. It is created if it is missing."`
	Country string `toml:"country" doc:"The country of the national numbers that accounts and carriers send, as two letters such as GB. Such numbers are converted to international form. The default is to leave them as they are."`

	Currency     string `toml:"currency" doc:"The currency of all prices and credit, as three letters such as EUR. A price sheet that names another is refused."`
	NetworksFile string `toml:"networks_file" path:"true" doc:"A sheet of prefixes and their networks, for price lists by network. Without it, a number gets its country's highest price."`

	DenyCountries []string `toml:"deny_countries" doc:"The countries that no account may send to, each as two letters such as GB."`
	DenyPrefixes  []Prefix `toml:"deny_prefixes" doc:"The number prefixes that no account may send to."`

	SMPP          SMPP           `toml:"smpp" doc:"The SMPP listener, where applications (ESMEs) bind."`
	HTTP          HTTP           `toml:"http" doc:"Where the API, the metrics and the health check are served."`
	Admin         Admin          `toml:"admin" doc:"If present, the console, the metrics and all that operators do are served here, and no longer by [http]. A change needs a restart."`
	Log           Log            `toml:"log" doc:"What the gateway writes to its standard error."`
	Retention     Retention      `toml:"retention" doc:"How long messages are kept once they are closed, that is, have reached a final state. Open messages are never removed."`
	Storage       Storage        `toml:"storage" doc:"Limits on the data folder."`
	Elasticsearch *Elasticsearch `toml:"elasticsearch" doc:"If present, messages are also indexed in Elasticsearch and searched there."`
	Cluster       *Cluster       `toml:"cluster" doc:"If present, this gateway is one node of a cluster. A change needs a restart."`
	Accounts      []Account      `toml:"account" doc:"An application or a customer that sends and receives messages through the gateway."`
	Operators     []Operator     `toml:"operator" doc:"A person who may see every account's messages."`
	SSO           *SSO           `toml:"sso" doc:"If present, operators can also log in to the console through an OpenID Connect provider."`
	Carriers      []Carrier      `toml:"carrier" doc:"An SMSC, or a supplier that is reached over HTTP."`
	Routes        []Route        `toml:"route" doc:"A rule that chooses carriers. The first rule that matches is used. Without any, all carriers share all traffic."`
	Rewrites      []Rewrite      `toml:"rewrite" doc:"A rule that changes the prefix of a handset's number before anything else reads it. It applies to recipients, and to the senders of inbound messages. The first rule that matches is used."`
	Escalations   []Escalation   `toml:"escalation" doc:"A policy for messages that must be answered in time."`

	PriceLists []PriceList `toml:"price_list" doc:"What accounts pay, or what a carrier charges, for one part."`

	// DefaultRoute is set if all carriers share what no route takes. That is so while the only routes were made at run time.
	DefaultRoute bool `toml:"-"`
	// Warnings are about settings that work but may surprise.
	Warnings []string `toml:"-"`

	policyAt     map[string]int // the index in Escalations of each name
	networkTable networkTable
}

// SMPP is the [smpp] table.
type SMPP struct {
	Listen         string     `toml:"listen" default:"127.0.0.1:2775" address:"true" doc:"The address for binds without TLS. An empty string turns it off."`
	MaxConnections int        `toml:"max_connections" default:"10000" min:"1" doc:"The most SMPP connections that may be open. Further ones are closed at once."`
	BindTimeout    Duration   `toml:"bind_timeout" default:"10s" min:"1ms" doc:"How long a connection may stay unbound."`
	TLS            *ServerTLS `toml:"tls" doc:"If present, a second listener that speaks SMPP over TLS."`
}

// HTTP is the [http] table.
type HTTP struct {
	Listen string     `toml:"listen" default:"127.0.0.1:8775" address:"true" doc:"The address for plain HTTP. An empty string turns it off."`
	TLS    *ServerTLS `toml:"tls" doc:"If present, a second listener that speaks HTTPS."`

	PublicURL string `toml:"public_url" doc:"The address under which the outside world reaches this listener, such as https://sms.example.com. Suppliers call back there."`
}

// Retention is the [retention] table.
type Retention struct {
	History         Duration `toml:"history" default:"30d" min:"1ms" doc:"How long a closed message stays searchable in the local store."`
	FinalState      Duration `toml:"final_state" default:"7d" min:"1ms" doc:"How long after a message became final a late receipt is still matched to it. Such a receipt is recorded, and not passed on. It cannot be longer than history."`
	PurgeEvery      Duration `toml:"purge_every" default:"6h" min:"1ms" doc:"How often data that is past its retention is removed."`
	ScrubEvery      Duration `toml:"scrub_every" default:"15m" min:"1ms" doc:"How often the files that still hold dropped text or erased messages are rewritten."`
	RemovedAccounts Duration `toml:"removed_accounts" default:"7d" min:"1ms" doc:"How long receipts and inbound messages wait for an account that has been removed, before they are given up."`
}

// Storage is the [storage] table.
type Storage struct {
	MinFree         Size `toml:"min_free" doc:"Submits are refused while less than this is free. The default is a tenth of the file system, between 24 MiB and 1 GiB."`
	MaxSize         Size `toml:"max_size" min:"1MiB" doc:"When the stored messages take more than this, the oldest closed ones are removed early. Whatever this is, that also happens when they take four fifths of the disk space that is available to them."`
	CorrelationKeys int  `toml:"correlation_keys" default:"100000" min:"1" doc:"How many carriers' message ids are kept in memory for matching receipts (the correlation bucket). Each takes about 400 bytes. Receipts for older parts are matched from the disk."`
}

// Elasticsearch is the [elasticsearch] table. Once it is loaded, Addresses has the address of a CloudID.
type Elasticsearch struct {
	Addresses     []string `toml:"addresses" doc:"The URLs of its nodes. Set this or cloud_id."`
	CloudID       string   `toml:"cloud_id" doc:"The Cloud ID of a deployment in Elastic Cloud, in place of addresses."`
	Index         string   `toml:"index" default:"smsgw" doc:"The prefix of the index names, and the name of the template."`
	Username      string   `toml:"username" doc:"The user for basic authentication."`
	Password      Secret   `toml:"password" doc:"That user's password."`
	PasswordFile  string   `toml:"password_file" secret:"Password" doc:"A file that holds the password."`
	PasswordEnv   string   `toml:"password_env" secret:"Password" doc:"An environment variable that holds the password."`
	APIKey        Secret   `toml:"api_key" doc:"An encoded API key, in place of a user and password."`
	APIKeyFile    string   `toml:"api_key_file" secret:"APIKey" doc:"A file that holds the API key."`
	APIKeyEnv     string   `toml:"api_key_env" secret:"APIKey" doc:"An environment variable that holds api_key."`
	CAFile        string   `toml:"ca_file" path:"true" doc:"The certificates to trust, in PEM. The default is the system's."`
	CAFingerprint string   `toml:"ca_fingerprint" doc:"In place of ca_file: the SHA-256 of the CA's certificate in hexadecimal, as Elasticsearch prints it at its first start."`
	Retention     Duration `toml:"retention" default:"90d" min:"1d" doc:"A day's index is deleted once the whole day is older than this."`

	// CA is the content of CAFile.
	CA []byte `toml:"-"`
	// CASum is CAFingerprint, decoded.
	CASum []byte `toml:"-"`
}

// Operator is one [[operator]] table.
type Operator struct {
	Name         string `toml:"name" required:"true" doc:"The HTTP user."`
	Password     Secret `toml:"password" required:"true" hashed:"true" doc:"The password, or its hash."`
	PasswordFile string `toml:"password_file" secret:"Password" doc:"A file that holds the password or its hash."`
	PasswordEnv  string `toml:"password_env" secret:"Password" doc:"An environment variable that holds the password."`
	Role         string `toml:"role" default:"admin" enum:"admin viewer" doc:"A viewer can see, and an admin can also act."`
	HideText     bool   `toml:"hide_text" doc:"Whether the text of messages is hidden from this operator: in answers, searches, exports, raw receipts and captures."`
}
