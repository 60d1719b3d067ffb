package config_test

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/config"
)

func TestDefaultReachIsPublicAndLoopbackOnlyOnLoopback(t *testing.T) {
	const (
		public   = "8.8.8.8 2606:4700::1111 ::ffff:8.8.8.8"
		loopback = "127.0.0.1 127.9.9.9 ::1 ::ffff:127.0.0.1"
		private  = "0.0.0.0 0.1.2.3 :: 10.0.0.1 172.16.0.1 192.168.1.1 100.64.0.1 169.254.1.1 224.0.0.1 255.255.255.255 " +
			"fd00::1 fe80::1%eth0 fec0::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1:: 2001::1"
	)
	for listen, allowed := range map[string]string{
		"127.0.0.1:1": public + " " + loopback, "[::1]:1": public + " " + loopback, "localhost:1": public + " " + loopback,
		"0.0.0.0:1": public, ":1": public, "192.0.2.1:1": public,
	} {
		c, err := config.Parse("smsgw.toml", []byte("data_dir = 'd'\nhttp.listen = '"+listen+"'\n[[account]]\nname = 'a'\npassword = 'p'"))
		if err != nil {
			t.Fatal(err)
		}
		for address := range strings.FieldsSeq(public + " " + loopback + " " + private) {
			if want := strings.Contains(" "+allowed+" ", " "+address+" "); c.Accounts[0].MayCall("host", netip.MustParseAddr(address)) != want {
				t.Errorf("listening on %s, may call %s: %v, want %v", listen, address, !want, want)
			}
		}
	}
}
