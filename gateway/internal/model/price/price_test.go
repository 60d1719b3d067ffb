package price_test

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/model/number/plan"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
)

func TestAmountIsReadAndWrittenExactly(t *testing.T) {
	for typed, want := range map[string]string{
		"10": "10.00", "0.035": "0.035", "-0.000001": "-0.000001", "+.5": "0.50", "0.03330000": "0.0333", "-0": "0.00",
		"1000000000000": "1000000000000.00",
	} {
		var a price.Amount
		if err := json.Unmarshal([]byte(strconv.Quote(typed)), &a); err != nil {
			t.Errorf("%s: %v", typed, err)
		}
		if got, err := json.Marshal(a); err != nil || string(got) != strconv.Quote(want) {
			t.Errorf("%s became %s (%v), want %s", typed, got, err, want)
		}
	}
	for typed, want := range map[string]string{
		"": "not an amount", ".": "not an amount", "1,5": "not an amount", "1e3": "not an amount", "--1": "not an amount", "1.2.3": "not an amount",
		"0.0000001": "six decimals", "1000000000000.000001": "too large", "99999999999999999999": "too large",
	} {
		if _, err := price.Parse(typed); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", typed, err, want)
		}
	}
}

func TestArithmeticRefusesToOverflow(t *testing.T) {
	if sum, ok := price.Max.Add(-1); !ok || sum != price.Max-1 {
		t.Errorf("the sum is %v", sum)
	}
	if product, ok := price.Amount(-35).Times(3); !ok || product != -105 {
		t.Errorf("the product is %v", product)
	}
	_, above := price.Max.Add(1)
	_, wrapped := price.Amount(math.MaxInt64).Add(math.MaxInt64)
	_, product := price.MaxPrice.Times(math.MaxInt64 / 2)
	if above || wrapped || product {
		t.Errorf("an overflow passed: %v %v %v", above, wrapped, product)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("-12.0345")
	f.Fuzz(func(t *testing.T, text string) {
		if a, err := price.Parse(text); err == nil {
			if again, err := price.Parse(a.String()); err != nil || again != a {
				t.Fatalf("%q is %v, which is read as %v (%v)", text, a, again, err)
			}
		}
	})
}

// listOf makes a list from words such as "GB=40", "GB=50@100" for a later price, and "GB=-@200" for a withdrawal.
func listOf(words string) *price.List {
	var entries []price.Entry
	for word := range strings.FieldsSeq(words) {
		destination, rest, _ := strings.Cut(word, "=")
		amount, from, _ := strings.Cut(rest, "@")
		millionths, _ := strconv.Atoi(amount)
		seconds, _ := strconv.ParseInt(from, 10, 64)
		entries = append(entries, price.Entry{Destination: price.Destination(destination), Price: price.Amount(millionths), From: seconds, Withdrawn: amount == "-"})
	}
	return price.NewList("test", entries)
}

func TestMostSpecificPriceWins(t *testing.T) {
	const london, jersey = "447700900123", "447797123456"
	table := price.NewNetworks(map[string]price.Destination{"4477": "234-15", "447700": "234-10"})
	for name, c := range map[string]struct {
		list, number, want string
		networks           *price.Networks
		at                 int64
	}{
		"a country":                           {list: "GB=1 FR=2", number: london, want: "GB"},
		"none":                                {list: "FR=2", number: london},
		"the longest prefix":                  {list: "GB=1 +447=2 +447700=3 +447701=4", number: london, want: "+447700"},
		"a whole number":                      {list: "GB=1 +447700900123456=2", number: london + "456", want: "+447700900123456"},
		"a country before its calling code":   {list: "+1=1 CA=2", number: "14165550123", want: "CA"},
		"a calling code":                      {list: "+1=1 CA=2", number: "12125550123", want: "+1"},
		"a satellite":                         {list: "+881=9 GB=1", number: "881612345678", want: "+881"},
		"all others":                          {list: "*=9 FR=1", number: london, want: "*"},
		"a short code":                        {list: "*=9 GB=1", want: "*"},
		"the highest without a table":         {list: "GB=2 234-10=1 234-15=3 235-94=2 *=9", number: london, want: "234-15 highest"},
		"which may be the country's own":      {list: "GB=5 234-10=1", number: london, want: "GB highest"},
		"a prefix needs no network":           {list: "+4477=1 234-10=3", number: london, want: "+4477"},
		"the network with a table":            {list: "GB=2 234-10=1 234-15=3 +4477=4", number: london, networks: table, want: "234-10"},
		"but not before a longer prefix":      {list: "234-10=1 +4477009=4", number: london, networks: table, want: "+4477009"},
		"a network that the list lacks":       {list: "GB=2 234-15=3", number: london, networks: table, want: "GB"},
		"and without a price for the country": {list: "234-15=3 234-20=4", number: london, networks: table, want: "234-20 highest"},
		"a number that the table lacks":       {list: "GB=2 234-15=3", number: "447400123456", networks: table, want: "234-15 highest"},
		"a country that shares an MCC":        {list: "234-15=3", number: jersey, want: "234-15 highest"},
		"unless the list names it":            {list: "234-15=3 JE=1", number: jersey, want: "JE"},
		"a price that has yet to begin":       {list: "GB=1 +4477=2@100", number: london, at: 99, want: "GB"},
		"and has begun":                       {list: "GB=1 +4477=2@100", number: london, at: 100, want: "+4477"},
		"and was withdrawn":                   {list: "GB=1 +4477=2@100 +4477=-@200", number: london, at: 200, want: "GB"},
		"the highest falls":                   {list: "234-10=5 234-10=1@100 234-15=3", number: london, at: 100, want: "234-15 highest"},
		"but not early":                       {list: "234-10=5 234-10=1@100 234-15=3", number: london, at: 99, want: "234-10 highest"},
		"the last network goes":               {list: "234-10=5 234-10=-@100", number: london, at: 100},
	} {
		list := listOf(c.list).WithNetworks(c.networks)
		q, found := list.Lookup(c.number, time.Unix(c.at, 0))
		got := string(q.Destination)
		if q.Highest {
			got += " highest"
		}
		if got != c.want || found != (c.want != "") {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		if n := testing.AllocsPerRun(1, func() { list.Lookup(c.number, time.Unix(c.at, 0)) }); n > 0 {
			t.Errorf("%s: it allocates %v times", name, n)
		}
	}
}

func TestEveryMobileCountryHasANumberingPlan(t *testing.T) {
	for mcc := range 1000 {
		for _, country := range price.CountriesOf(strconv.Itoa(mcc)) {
			if plan.For(country) == nil {
				t.Errorf("%d has the unknown country %s", mcc, country)
			}
		}
	}
}

func BenchmarkLookup(b *testing.B) {
	entries := []price.Entry{{Destination: "GB", Price: 1}, {Destination: "234-10", Price: 2}}
	for i := range 100_000 {
		entries = append(entries, price.Entry{Destination: price.Destination("+49" + strconv.Itoa(i)), Price: 3})
	}
	list, now := price.NewList("large", entries), time.Now()
	for b.Loop() {
		list.Lookup("447700900123", now)
	}
}
