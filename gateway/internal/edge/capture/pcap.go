package capture

import (
	"encoding/binary"
	"io"
	"net/netip"
	"slices"
)

// The format is written here because gopacket would add 7 MB to the binary, and save few lines.
const (
	pcapMagic = 0xA1B2C3D4 // with times in microseconds
	pcapRawIP = 101        // LINKTYPE_RAW

	protocolTCP = 6
	// smppPort stands in for the server's own, since Wireshark knows SMPP by it.
	smppPort = 2775
	// maxSegment is what fits into one IP packet.
	maxSegment = 65000
)

// An end is one side of the made-up TCP connection.
type end struct {
	netip.AddrPort
	next uint32 // its sequence number
}

// WritePcap writes what is kept as a packet capture, with a packet for each PDU.
// The addresses and times are real, and the TCP and IP headers are made up to fit.
func (b *Bind) WritePcap(w io.Writer, hideText bool) error {
	local, peer := &end{b.local, 1}, &end{b.peer, 1}
	server := peer
	if b.side == &b.store.applications {
		server = local
	}
	server.AddrPort = netip.AddrPortFrom(server.Addr(), smppPort)
	const version = 2<<16 | 4
	file := words(nil, pcapMagic, version, 0, 0, 1<<16, pcapRawIP)
	for _, r := range b.records(hideText) {
		from, to := peer, local
		if r.is(flagSent) {
			from, to = local, peer
		}
		// A PDU that was cut is a packet that was cut, which Wireshark understands.
		length := min(r.length(), maxSegment)
		head := headers(from, to, r.frame(), length)
		at := b.opened.Add(r.at())
		file = words(file, uint32(at.Unix()), uint32(at.Nanosecond()/1000), uint32(len(head)+len(r.frame())), uint32(len(head)+length))
		file = append(append(file, head...), r.frame()...)
		from.next += uint32(r.length())
	}
	_, err := w.Write(file)
	return err
}

// headers returns the IP and TCP headers (RFC 791, 8200 and 9293) for a payload of that length.
func headers(from, to *end, payload []byte, length int) []byte {
	const fiveWordsPushAck, window, hops = 0x5018, 0xFFFF, 64
	tcp := words(nil, uint32(from.Port())<<16|uint32(to.Port()), from.next, to.next, fiveWordsPushAck<<16|window, 0)
	size := uint32(len(tcp) + length)
	var ip, addresses []byte
	if from.Addr().Is4() && to.Addr().Is4() {
		addresses = slices.Concat(from.Addr().AsSlice(), to.Addr().AsSlice())
		ip = append(words(nil, 0x4500<<16|(20+size), 0, hops<<24|protocolTCP<<16), addresses...)
		binary.BigEndian.PutUint16(ip[10:], checksum(ip))
	} else {
		source := from.Addr().As16()
		dest := to.Addr().As16()
		addresses = slices.Concat(source[:], dest[:])
		ip = append(words(nil, 6<<28, size<<16|protocolTCP<<8|hops), addresses...)
	}
	binary.BigEndian.PutUint16(tcp[16:], checksum(slices.Concat(words(addresses, protocolTCP, size), tcp, payload)))
	return append(ip, tcp...)
}

func words(b []byte, values ...uint32) []byte {
	for _, v := range values {
		b = binary.BigEndian.AppendUint32(b, v)
	}
	return b
}

// checksum is the Internet's (RFC 1071).
func checksum(octets []byte) uint16 {
	var sum uint32
	for i, b := range octets {
		sum += uint32(b) << (8 * (1 - i%2))
	}
	for sum > 0xFFFF {
		sum = sum>>16 + sum&0xFFFF
	}
	return ^uint16(sum)
}
