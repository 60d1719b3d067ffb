package settings_test

import (
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/model/settings/settingstest"
)

func TestAccountsAndCarriersHaveTheListsThatTheyName(t *testing.T) {
	s := settingstest.New(t, settingstest.Tables{Account: `price_list = "retail"`, Rest: settingstest.PriceList(t, "retail", "Country,Price\nGB,0.04\n")})
	if q, found := s.Account("app").Prices.Lookup("447700900123", time.Now()); !found || q.Price != 40_000 || !s.Priced {
		t.Errorf("the account pays %+v, and Priced is %v", q, s.Priced)
	}
	if s.Carrier("a").Prices != nil || settingstest.New(t, settingstest.Tables{}).Priced {
		t.Error("there are prices where no list is named")
	}
}
