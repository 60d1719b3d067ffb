package capture

import (
	"io"
	"net/netip"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"
)

const (
	// smppPort stands in for the server's own, since Wireshark knows SMPP by it.
	smppPort = 2775
	// maxSegment is what fits into one IP packet.
	maxSegment = 65000
)

// WritePcap writes what is kept as a packet capture, with a packet for each PDU.
// The addresses and times are real, and the TCP and IP headers are made up to fit.
func (b *Bind) WritePcap(w io.Writer, hideText bool) error {
	ends := [2]netip.AddrPort{b.peer, b.local} // by flagSent
	server := 0
	if b.side == &b.store.applications {
		server = 1
	}
	ends[server] = netip.AddrPortFrom(ends[server].Addr(), smppPort)
	file := pcapgo.NewWriter(w)
	if err := file.WriteFileHeader(1<<16, layers.LinkTypeRaw); err != nil {
		return err
	}
	next, packet := [2]uint32{1, 1}, gopacket.NewSerializeBuffer()
	for _, r := range b.records(hideText) {
		from, to := 0, 1
		if r.is(flagSent) {
			from, to = 1, 0
		}
		// A PDU that was cut is a packet that was cut, which Wireshark understands.
		payload := make([]byte, min(r.length(), maxSegment))
		lost := len(payload) - copy(payload, r.frame())
		tcp := &layers.TCP{
			SrcPort: layers.TCPPort(ends[from].Port()), DstPort: layers.TCPPort(ends[to].Port()),
			Seq: next[from], Ack: next[to], ACK: true, PSH: true, Window: 65535,
		}
		next[from] += uint32(r.length())
		ip := network(ends[from].Addr(), ends[to].Addr())
		if err := tcp.SetNetworkLayerForChecksum(ip); err != nil {
			return err
		}
		options := gopacket.SerializeOptions{FixLengths: true, ComputeChecksums: true}
		if err := gopacket.SerializeLayers(packet, options, ip, tcp, gopacket.Payload(payload)); err != nil {
			return err
		}
		whole := packet.Bytes()
		info := gopacket.CaptureInfo{Timestamp: b.opened.Add(r.at()), Length: len(whole), CaptureLength: len(whole) - lost}
		if err := file.WritePacket(info, whole[:info.CaptureLength]); err != nil {
			return err
		}
	}
	return nil
}

type networkLayer interface {
	gopacket.NetworkLayer
	gopacket.SerializableLayer
}

func network(from, to netip.Addr) networkLayer {
	if from.Is4() && to.Is4() {
		return &layers.IPv4{Version: 4, TTL: 64, Protocol: layers.IPProtocolTCP, SrcIP: from.AsSlice(), DstIP: to.AsSlice()}
	}
	source, dest := from.As16(), to.As16()
	return &layers.IPv6{Version: 6, HopLimit: 64, NextHeader: layers.IPProtocolTCP, SrcIP: source[:], DstIP: dest[:]}
}
