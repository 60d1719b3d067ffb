package config

import "github.com/smsgw/smsgw/gateway/internal/model/price"

// Amount is a sum of money. It is a struct because TOML would store a bare 5 in an integer as five millionths.
type Amount struct{ price.Amount }

// Credit holds the keys of an account that concern prepaid credit.
type Credit struct {
	Prepaid    bool   `toml:"prepaid" doc:"Whether it can send only what its credit pays for. It needs a price_list."`
	Overdraft  Amount `toml:"overdraft" doc:"How far a prepaid account's balance may fall below zero, as in \"5.00\". The default is not at all."`
	LowBalance Amount `toml:"low_balance" doc:"When a prepaid account's balance falls below this amount, its webhook is told and an alert can fire. The default is never."`
}

func (l *loader) checkCredit(a *Account, at place) {
	if a.Prepaid && a.PriceList == "" {
		l.fault(at.key("prepaid"), "a prepaid account needs prices; set price_list too")
	}
	if a.Overdraft.Amount < 0 {
		l.fault(at.key("overdraft"), `overdraft cannot be negative; "5.00" lets the balance fall to -5.00`)
	}
	if a.LowBalance.Amount < 0 {
		l.fault(at.key("low_balance"), "low_balance cannot be negative; use an amount above zero")
	}
}
