package config

// Admin is the [admin] table.
type Admin struct {
	Listen          string     `toml:"listen" address:"true" doc:"Its address for plain HTTP. The default is none."`
	CustomerConsole bool       `toml:"customer_console" doc:"Whether the listeners of [http] keep the console for accounts, who see only their own pages there."`
	TLS             *ServerTLS `toml:"tls" doc:"If present, an admin listener that speaks HTTPS."`
}

// IsSet reports whether operators have a listener of their own.
func (a Admin) IsSet() bool { return a.Listen != "" || a.TLS != nil }

// checkAdmin refuses a table that seems to close the applications' port to operators, and does not.
func (l *loader) checkAdmin(a Admin, at place) {
	if l.has(at) && !a.IsSet() {
		l.fault(at.key("listen"), `[admin] needs an address; add listen = "127.0.0.1:8776" or [admin.tls], or remove the table`)
	}
}
