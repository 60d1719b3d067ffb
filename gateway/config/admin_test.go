package config_test

import (
	"reflect"
	"testing"

	"github.com/smsgw/smsgw/gateway/config"
)

func TestOpenAdminListenerClosesLoopbackToCallbacksAsAnOpenHTTPListenerDoes(t *testing.T) {
	reach := func(table string) []config.Reach {
		return load(t, write(t, t.TempDir(), "smsgw.toml", sample+table)).Accounts[0].CallbackAllow
	}
	open := reach("[http]\nlisten = ':8775'")
	if !reflect.DeepEqual(reach("[admin]\nlisten = ':8776'"), open) || reflect.DeepEqual(reach("[admin]\nlisten = '127.0.0.1:8776'"), open) {
		t.Error("the default of callback_allow does not follow the admin listener's address")
	}
}
