package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/config"
)

type probeCmd struct {
	configFlag
	To   string        `arg:"" help:"A handset that you can see. It gets one real message."`
	From string        `help:"The sender."`
	Wait time.Duration `default:"2m" help:"How long to wait for the receipt (default: ${default})."`
	Long bool          `help:"Send a message of several parts, to see whether each gets a receipt."`
	JSON bool          `help:"Print JSON."`

	Carrier      string `placeholder:"NAME" help:"The configured carrier, if there are several. With --address: the name to give it."`
	Address      string `placeholder:"HOST:PORT" help:"A carrier that is not configured yet."`
	SystemID     string `help:"With --address: the user name."`
	PasswordFile string `placeholder:"FILE" help:"With --address: holds the password, which is otherwise asked for, or read from standard input."`
	SystemType   string `help:"With --address: the system_type."`
	Mode         string `help:"With --address: transceiver or pair."`
	SMPPVersion  string `name:"smpp-version" placeholder:"3.4" help:"With --address: 3.4 or 3.3."`
	TLS          bool   `help:"With --address: use TLS."`
}

func (*probeCmd) Help() string {
	return "Its output is TOML, to be pasted into the configuration. Receipts and inbound messages that are not its own are refused with a temporary status, so that the carrier keeps them."
}

// A carrierTable is the [[carrier]] that the flags amount to.
type carrierTable struct {
	Name         string    `toml:"name"`
	Address      string    `toml:"address"`
	SystemID     string    `toml:"system_id"`
	PasswordFile string    `toml:"password_file,omitempty"`
	SystemType   string    `toml:"system_type,omitempty"`
	Mode         string    `toml:"mode,omitempty"`
	Version      string    `toml:"version,omitempty"`
	TLS          *struct{} `toml:"tls,inline"`
}

func (t carrierTable) String() string {
	keys, _ := toml.Marshal(t) // strings cannot fail
	return "[[carrier]]\n" + string(keys)
}

func (cmd *probeCmd) Run(ctx context.Context, c *console) error {
	table := carrierTable{cmp.Or(cmd.Carrier, "carrier"), cmd.Address, cmd.SystemID, cmd.PasswordFile, cmd.SystemType, cmd.Mode, cmd.SMPPVersion, nil}
	if cmd.TLS {
		table.TLS = new(struct{})
	}
	var carrier *config.Carrier
	var listen string
	var err error
	switch {
	case cmd.Wait <= 0:
		err = errors.New("--wait must be more than zero")
	case cmd.Address != "":
		carrier, err = c.carrierOf(ctx, &table)
	case table != carrierTable{Name: table.Name}:
		err = errors.New("those flags describe a carrier that is not configured; give its --address too")
	default:
		carrier, listen, err = cmd.configured(c)
	}
	if err != nil {
		return err
	}
	if !carrier.OverHTTP() {
		cmd.warnIfBound(ctx, c, carrier)
	}
	what := strconv.Quote(gateway.ProbeText)
	if cmd.Long {
		what = "a long message that begins " + what
	}
	c.warnf("Sending %s to %s, and waiting up to %v for its receipt.\n", what, plain(cmd.To), cmd.Wait)
	report, err := gateway.Probe(ctx, carrier, gateway.ProbeRequest{From: cmd.From, To: cmd.To, Wait: cmd.Wait, Long: cmd.Long, Listen: listen})
	if cmd.JSON {
		return errors.Join(err, printJSON(c, report))
	}
	for _, f := range report.Findings {
		c.printf("# %-9s %s\n", f.Topic+":", plain(f.Detail))
	}
	if report.Refused > 0 {
		c.printf("# %-9s %d not about this message, refused for the carrier to offer again\n", "Others:", report.Refused)
	}
	if err != nil || carrier.OverHTTP() { // which has no settings to be found
		return err
	}
	if !cmd.Long {
		c.printf("# To see whether it sends a receipt for each part of a long message, probe again with --long.\n")
	}
	c.settings(table, report)
	return nil
}

func (c *console) settings(table carrierTable, report gateway.ProbeReport) {
	c.printf("# If the handset does not show %q, set alphabet.\n\n", gateway.ProbeText)
	table.Mode = cmp.Or(report.Mode, table.Mode)
	if table.Address != "" {
		c.printf("%v", table)
		if table.PasswordFile == "" {
			c.printf("# Add password or password_file here.\n")
		}
		c.printf("\n")
	} else if report.Mode != "" {
		c.printf("mode = %q\n\n", report.Mode)
	}
	c.printf("[carrier.receipts]\n%s\n", strings.Join(report.Receipts, "\n"))
}

// configured returns the carrier that is meant, and where the gateway listens for HTTP.
func (cmd *probeCmd) configured(c *console) (_ *config.Carrier, listen string, _ error) {
	settings, err := cmd.inForce(c, config.Load)
	if err != nil {
		return nil, "", err
	}
	var names []string
	for i, carrier := range settings.Carriers {
		names = append(names, carrier.Name)
		if carrier.Name == cmd.Carrier || (cmd.Carrier == "" && len(settings.Carriers) == 1) {
			return &settings.Carriers[i], settings.HTTP.Listen, nil
		}
	}
	return nil, "", fmt.Errorf("name one of the configured carriers %q with --carrier, or give --address and --system-id", names)
}

var faultPlace = regexp.MustCompile(`(?m)^flags:\d+: (carrier "[^"]*": )?`)

// carrierOf checks the flags as the configuration would be checked. No flag takes the password, which ps would show.
func (c *console) carrierOf(ctx context.Context, table *carrierTable) (_ *config.Carrier, err error) {
	if table.PasswordFile != "" {
		if table.PasswordFile, err = filepath.Abs(table.PasswordFile); err != nil {
			return nil, err
		}
	}
	settings, err := config.Parse("flags", []byte("data_dir = \"unused\"\n"+table.String()))
	if err != nil {
		return nil, errors.New(faultPlace.ReplaceAllString(err.Error(), ""))
	}
	carrier := &settings.Carriers[0]
	if table.PasswordFile == "" {
		var password string
		password, err = c.readPassword(ctx, "Password: ")
		carrier.Password = config.Secret(password)
	}
	return carrier, err
}

func (cmd *probeCmd) warnIfBound(ctx context.Context, c *console, carrier *config.Carrier) {
	client, err := cmd.client()
	if err != nil {
		return // a probe needs no configuration
	}
	status, err := client.Status(ctx)
	if err != nil && !errors.Is(err, gateway.ErrNotRunning) {
		c.warnf("warning: cannot tell whether the gateway is bound to this carrier: %v\n", err)
	}
	for _, other := range status.Carriers {
		for _, b := range other.Binds {
			if b.Bound && (slices.Contains(carrier.Hosts(), b.Address) || (cmd.Address == "" && other.Name == carrier.Name)) {
				c.warnf("warning: the gateway is bound to this carrier too, as %q. The probe may exceed the carrier's limit on binds, "+
					"and its receipt may go to the gateway; then smsgw unmatched shows it.\n", other.Name)
				return
			}
		}
	}
}
