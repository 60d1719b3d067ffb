package kannel

// These types are the part of smsgw.toml that an import writes. Those of package
// config cannot serve: they hide secrets, and cannot tell a default from a value.

type file struct {
	DataDir   string     `toml:"data_dir"`
	SMPP      listener   `toml:"smpp"`
	HTTP      listener   `toml:"http"`
	Rewrites  []rewrite  `toml:"rewrite,omitempty"`
	Accounts  []*account `toml:"account,omitempty"`
	Operators []operator `toml:"operator"`
	Carriers  []*carrier `toml:"carrier,omitempty"`
	Routes    []route    `toml:"route,omitempty"`
}

type listener struct {
	Listen string    `toml:"listen"`
	TLS    *tlsFiles `toml:"tls,omitempty"`
}

type tlsFiles struct {
	Listen   string `toml:"listen,omitempty"`
	CAFile   string `toml:"ca_file,omitempty"`
	CertFile string `toml:"cert_file,omitempty"`
	KeyFile  string `toml:"key_file,omitempty"`
}

type account struct {
	Name          string    `toml:"name"`
	Password      string    `toml:"password"`
	AllowFrom     []string  `toml:"allow_from,omitempty"`
	Numbers       []string  `toml:"numbers,omitempty"`
	Sender        string    `toml:"sender,omitempty"`
	ChooseCarrier bool      `toml:"choose_carrier,omitempty"`
	MaxParts      int       `toml:"max_parts,omitempty"`
	KeepTON       bool      `toml:"keep_ton,omitempty"`
	Replies       bool      `toml:"replies"`
	Sendsms       sendsms   `toml:"sendsms,omitempty"`
	Services      []service `toml:"service,omitempty"`

	smsc  string // the smsc-id that its messages have, unless they name one
	boxID string // by which smsbox-route names an SMPP login
}

type operator struct {
	Name     string `toml:"name"`
	Password string `toml:"password"`
}

type sendsms struct {
	Path           string            `toml:"path,omitempty"`
	ForcedSender   string            `toml:"forced_sender,omitempty"`
	DLRURL         string            `toml:"dlr_url,omitempty"`
	ImmediateReply bool              `toml:"immediate_reply,omitempty"`
	SMSCs          map[string]string `toml:"smscs,omitempty"`
	TLVs           []namedTLV        `toml:"tlv,omitempty"`
}

type namedTLV struct {
	Name   string `toml:"name"`
	Tag    int    `toml:"tag"`
	Type   string `toml:"type"`
	Length int    `toml:"length"`
}

type service struct {
	Name          string   `toml:"name,omitempty"`
	Keywords      []string `toml:"keywords,omitempty"`
	Pattern       string   `toml:"pattern,omitempty"`
	MinWords      int      `toml:"min_words,omitempty"`
	MaxWords      int      `toml:"max_words,omitempty"`
	From          []string `toml:"from,omitempty"`
	To            []string `toml:"to,omitempty"`
	Carriers      []string `toml:"carriers,omitempty"`
	GetURL        string   `toml:"get_url,omitempty"`
	PostURL       string   `toml:"post_url,omitempty"`
	Text          *string  `toml:"text,omitempty"`
	StripKeyword  bool     `toml:"strip_keyword,omitempty"`
	SendSender    bool     `toml:"send_sender"`
	Recode        bool     `toml:"recode"`
	Reply         bool     `toml:"reply"`
	EmptyReply    string   `toml:"empty_reply,omitempty"`
	Sender        string   `toml:"sender,omitempty"`
	AcceptHeaders bool     `toml:"accept_headers,omitempty"`
}

type carrier struct {
	Name            string   `toml:"name"`
	Address         string   `toml:"address,omitempty"`
	Addresses       []string `toml:"addresses,omitempty"`
	ReceiverAddress string   `toml:"receiver_address,omitempty"`
	Mode            string   `toml:"mode,omitempty"`
	Binds           int      `toml:"binds,omitempty"`
	Rate            float64  `toml:"rate,omitempty"`
	supplier
	login
	manner
	KeepInternational bool      `toml:"keep_international,omitempty"`
	TLS               *tlsFiles `toml:"tls,omitempty"`
	TLVs              []tlv     `toml:"tlvs,omitempty"`

	links []*link
}

type login struct {
	SystemID   string `toml:"system_id,omitempty"`
	Password   string `toml:"password,omitempty"`
	SystemType string `toml:"system_type,omitempty"`
}

// manner is what all the groups that make one carrier should agree on.
type manner struct {
	Version         string    `toml:"version,omitempty"`
	BindTON         int       `toml:"bind_ton,omitempty"`
	BindNPI         int       `toml:"bind_npi,omitempty"`
	AddressRange    string    `toml:"address_range,omitempty"`
	Window          int       `toml:"window,omitempty"`
	ResponseTimeout string    `toml:"response_timeout,omitempty"`
	EnquireLink     string    `toml:"enquire_link,omitempty"`
	RebindDelay     string    `toml:"rebind_delay,omitempty"`
	InDoubt         string    `toml:"in_doubt,omitempty"`
	Alphabet        string    `toml:"alphabet,omitempty"`
	SenderAlphabet  string    `toml:"sender_alphabet,omitempty"`
	Validity        string    `toml:"validity"`
	ESMMode         *int      `toml:"esm_mode,omitempty"`
	SourceTON       *int      `toml:"source_ton,omitempty"`
	SourceNPI       *int      `toml:"source_npi,omitempty"`
	DestTON         *int      `toml:"dest_ton,omitempty"`
	DestNPI         *int      `toml:"dest_npi,omitempty"`
	Rewrites        []rewrite `toml:"rewrite,omitempty"`
	Receipts        receipts  `toml:"receipts"`
}

type rewrite struct {
	From string `toml:"from"`
	To   string `toml:"to"`
}

type receipts struct {
	IDs    string            `toml:"ids"`
	States map[string]string `toml:"states,omitempty"`
}

type tlv struct {
	Tag int    `toml:"tag"`
	Hex string `toml:"hex"`
}

type route struct {
	Prefixes []string `toml:"prefixes,omitempty"`
	Accounts []string `toml:"accounts,omitempty"`
	Carriers []target `toml:"carriers,inline"`
}

type target struct {
	Name string `toml:"name"`
	Tier int    `toml:"tier,omitempty"`
}
