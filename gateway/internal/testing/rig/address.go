package rig

import (
	"crypto/rand"
	"net"
	"strconv"
	"testing"
)

// OwnAddress returns an address on a loopback host of its own, so that it stays free while its listener is down.
func OwnAddress(t testing.TB) string {
	t.Helper()
	var host [3]byte
	_, _ = rand.Read(host[:]) // it never fails
	return net.JoinHostPort(net.IPv4(127, 1+host[0]%254, host[1], host[2]).String(), reservePort(t))
}

// SpareAddress returns a free address for which a Certificate is good. It is on 127.0.0.2, where no rig takes a port in the meantime.
func SpareAddress(t testing.TB) string {
	t.Helper()
	return net.JoinHostPort("127.0.0.2", reservePort(t))
}

// reservePort holds a port on a host that nothing else uses, so that no other test, in any process, is given it until this one ends.
func reservePort(t testing.TB) string {
	t.Helper()
	l, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 254)})
	Must(t, err)
	t.Cleanup(func() { Must(t, l.Close()) })
	return strconv.Itoa(l.Addr().(*net.TCPAddr).Port)
}
