package smpp

// Bind is the body of the three bind requests (§4.1.1, §4.1.3, §4.1.5).
type Bind struct {
	Mode             BindMode
	SystemID         string
	Password         string
	SystemType       string
	InterfaceVersion byte
	AddressRange     Address
}

// BindResp is the body of the three bind responses (§4.1.2, §4.1.4, §4.1.6).
type BindResp struct {
	Mode     BindMode
	SystemID string
	TLVs     TLVs
}

// Outbind is the body of outbind (§4.1.7). It has no response.
type Outbind struct{ SystemID, Password string }

// The PDUs that have no body.
type (
	Unbind          struct{ empty } // §4.2.1
	UnbindResp      struct{ empty } // §4.2.2
	GenericNack     struct{ empty } // §4.3.1
	EnquireLink     struct{ empty } // §4.11.1
	EnquireLinkResp struct{ empty } // §4.11.2
)

func (b *Bind) Command() Command          { return b.Mode.command() }
func (b *BindResp) Command() Command      { return b.Mode.command().Response() }
func (*Outbind) Command() Command         { return CmdOutbind }
func (*Unbind) Command() Command          { return CmdUnbind }
func (*UnbindResp) Command() Command      { return CmdUnbind.Response() }
func (*GenericNack) Command() Command     { return CmdGenericNack }
func (*EnquireLink) Command() Command     { return CmdEnquireLink }
func (*EnquireLinkResp) Command() Command { return CmdEnquireLink.Response() }

type empty struct{}

func (empty) fields(*codec) {}

func (b *Bind) fields(c *codec) {
	c.text(&b.SystemID, StatusInvalidSystemID, "system_id")
	c.text(&b.Password, StatusInvalidPassword, "password")
	c.text(&b.SystemType, StatusInvalidSystemType, "system_type")
	c.octet(&b.InterfaceVersion, "interface_version")
	c.address(&b.AddressRange, StatusBindFailed, "address_range")
}

func (b *BindResp) fields(c *codec) {
	c.text(&b.SystemID, StatusInvalidSystemID, "system_id")
	c.tlvs(&b.TLVs)
}

func (b *Outbind) fields(c *codec) {
	c.text(&b.SystemID, StatusInvalidSystemID, "system_id")
	c.text(&b.Password, StatusInvalidPassword, "password")
}
