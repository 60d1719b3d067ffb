package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/smsgw/smsgw/gateway"
)

type sendCmd struct {
	configFlag
	Text          string   `arg:"" optional:"" help:"The text, or - to read it from standard input."`
	To            []string `help:"A recipient, as typed. Repeat it, or use commas."`
	From          string   `help:"The sender. The default is the account's."`
	At            string   `help:"Send it later: in 2h, at 09:14, or at 2027-01-05 09:14."`
	Validity      string   `help:"How long it may take, such as 10m."`
	Priority      int      `help:"From 0 to 3."`
	Reference     string   `help:"Your own reference."`
	Carrier       string   `help:"The carrier, if the account may choose one."`
	Node          string   `help:"The node of the cluster that must send it, if the account may choose one."`
	RespondBy     string   `help:"How long the recipients have to answer, such as 10m."`
	Accept        []string `help:"With --respond-by: the words that accept. The default is any reply that does not decline."`
	Decline       []string `help:"With --respond-by: the words that decline."`
	FirstToAccept bool     `help:"With --respond-by: the first recipient to accept takes it."`
	TextToOthers  string   `help:"With --first-to-accept: what the others are then sent. {taker} stands for who took it."`
	Escalation    string   `help:"An escalation policy from the configuration."`
	TLV           []string `name:"tlv" sep:"none" placeholder:"TAG=TEXT" help:"An optional parameter for the carrier, such as 0x1400=1101234567. Repeat it for more."`
	TLVHex        []string `name:"tlv-hex" sep:"none" placeholder:"TAG=HEX" help:"The same, with the value as hexadecimal octets."`
	Request       string   `placeholder:"FILE" help:"Send the JSON body in this file, or - for standard input, in place of the flags above."`

	Account string `help:"The account that sends it, if there are several."`
	Wait    string `placeholder:"sent|final|reply" help:"Wait until then. The command fails if the time runs out or a message fails."`
	Timeout string `default:"30s" help:"The longest wait (default: ${default})."`
	Key     string `name:"idempotency-key" help:"Send nothing if this key was used before."`
	DryRun  bool   `help:"Show the parts, the price and the route, and send nothing."`
	JSON    bool   `help:"Print JSON, as the HTTP API does."`
}

func (cmd *sendCmd) Run(ctx context.Context, c *console) error {
	body, err := cmd.body(c)
	if err != nil {
		return err
	}
	client, err := cmd.client()
	if err != nil {
		return err
	}
	query := url.Values{"account": {cmd.Account}, "wait": {cmd.Wait}, "timeout": {cmd.Timeout}, "dry_run": {strconv.FormatBool(cmd.DryRun)}}
	sent, err := client.Send(ctx, query, cmd.Key, body)
	if err != nil {
		return err
	}
	if cmd.JSON {
		err = printJSON(c, sent)
	} else {
		c.sent(sent)
	}
	return cmp.Or(err, sendFailure(sent))
}

func (cmd *sendCmd) body(c *console) ([]byte, error) {
	tlvs, err := cmd.tlvs()
	if err != nil {
		return nil, err
	}
	d := gateway.Draft{
		From: cmd.From, To: cmd.To, Text: cmd.Text, TLVs: tlvs, Validity: cmd.Validity, Priority: cmd.Priority,
		Reference: cmd.Reference, Carrier: cmd.Carrier, Node: cmd.Node, Escalation: cmd.Escalation,
		RespondBy: cmd.RespondBy, Accept: cmd.Accept, Decline: cmd.Decline, FirstToAccept: cmd.FirstToAccept, TextToOthers: cmd.TextToOthers,
	}
	switch {
	case cmd.Request != "" && (cmd.At != "" || !reflect.DeepEqual(d, gateway.Draft{})):
		return nil, errors.New("with --request, the text, the recipients and their options go in the file")
	case cmd.Request != "":
		return c.readText(cmd.Request)
	case cmd.To == nil || cmd.Text == "":
		return nil, errors.New(`give a recipient and a text, as in: smsgw send --to "+44 7700 900123" "Hello"`)
	case cmd.Text == "-":
		text, err := c.readText("-")
		if err != nil {
			return nil, err
		}
		d.Text = strings.TrimRight(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n")
	}
	if !utf8.ValidString(d.Text + d.From + d.TextToOthers) {
		return nil, errors.New("the text is not UTF-8; convert it, as with iconv")
	}
	if cmd.At != "" {
		at, err := parseLater(cmd.At, time.Now())
		if err != nil {
			return nil, fmt.Errorf("--at: %w", err)
		}
		d.SendAt = at.Format(time.RFC3339Nano)
	}
	return json.Marshal(d)
}

func (cmd *sendCmd) tlvs() (tlvs []gateway.TLV, err error) {
	for i, typed := range slices.Concat(cmd.TLV, cmd.TLVHex) {
		name, value, ok := strings.Cut(typed, "=")
		tag, err := gateway.ParseTag(name)
		switch {
		case !ok || err != nil:
			return nil, fmt.Errorf("the TLV %q needs a tag from 1 to 65535, = and a value, as in 0x1400=1101234567", typed)
		case !utf8.ValidString(value):
			return nil, fmt.Errorf("the TLV %s is not UTF-8; give its octets with --tlv-hex", name)
		case i < len(cmd.TLV):
			tlvs = append(tlvs, gateway.TLV{Tag: tag, Text: value})
		default:
			tlvs = append(tlvs, gateway.TLV{Tag: tag, Hex: value})
		}
	}
	return tlvs, nil
}

// parseLater is parseMoment for a time to come.
func parseLater(typed string, now time.Time) (time.Time, error) {
	if wait, err := time.ParseDuration(typed); err == nil && wait >= 0 {
		return now.Add(wait), nil
	}
	at, err := parseMoment(typed, now)
	if err == nil && at.Before(now) {
		err = fmt.Errorf("%s has passed; give a date and a time to come, or a wait in hours such as 48h", localTime(at))
	}
	return at, err
}

// readText reads a file, or standard input for "-", as UTF-8 whichever byte order mark it has.
func (c *console) readText(file string) ([]byte, error) {
	const limit = 4 << 20
	in := c.in
	if file != "-" {
		f, err := os.Open(file)
		if err != nil {
			return nil, err
		}
		defer func() { _ = f.Close() }()
		in = f
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), limit+1))
	if len(text) > limit {
		return nil, errors.New("the input is larger than 4 MiB")
	}
	return text, err
}

func (c *console) sent(sent gateway.Sent) {
	rows := [][]string{{"ID", "TO", "STATE", ""}}
	for _, m := range sent.Messages {
		note := m.Timeline[0].Reason
		if len(m.Replies) > 0 {
			note = "reply: " + m.Replies[0].Text
		}
		rows = append(rows, []string{m.ID, m.To, m.State, note})
	}
	if sent.Preview != nil {
		rows[0] = []string{"FROM", "TO", "ALPHABET", "PARTS", "ROUTE", "CARRIERS", ""}
	}
	priced := slices.ContainsFunc(sent.Preview, func(p gateway.Preview) bool { return p.Price != "" })
	if priced {
		rows[0] = slices.Insert(rows[0], len(rows[0])-1, "PRICE")
	}
	for _, p := range sent.Preview {
		row := []string{p.From, p.To, p.Alphabet, strconv.Itoa(p.Parts), p.Route, strings.Join(p.Carriers, ", ")}
		if priced {
			row = append(row, p.Price)
		}
		rows = append(rows, append(row, p.Refusal))
	}
	c.table(rows)
}

func sendFailure(sent gateway.Sent) error {
	for _, m := range sent.Messages {
		if !m.FinalAt.IsZero() && m.State != "delivered" && len(m.Replies) == 0 {
			return fmt.Errorf("a message is %s; see why with: smsgw show %s", m.State, m.ID)
		}
	}
	if sent.TimedOut {
		return errors.New("the wait ran out; the message goes on")
	}
	return nil
}
