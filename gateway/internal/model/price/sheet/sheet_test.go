package sheet_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/price/sheet"
)

// summary writes entries as "GB=0.04", with "-" for no price and "@" before a time.
func summary(entries []price.Entry) string {
	var words []string
	for _, e := range entries {
		word := fmt.Sprintf("%s=%v", e.Destination, e.Price)
		if e.Withdrawn {
			word = string(e.Destination) + "=-"
		}
		if e.From != 0 {
			word += "@" + strings.TrimSuffix(time.Unix(e.From, 0).UTC().Format("2006-01-02T15:04"), "T00:00")
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func inUTF16(text string) string {
	encoded := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		encoded = append(encoded, byte(unit), byte(unit>>8))
	}
	return string(encoded)
}

type example struct {
	file, want string
	options    sheet.Options
}

func (e example) check(t *testing.T, name string) {
	t.Helper()
	s, err := sheet.Read([]byte(e.file), e.options)
	if err != nil {
		t.Errorf("%s: %v", name, err)
	} else if got := summary(s.List("").Entries()); got != e.want {
		t.Errorf("%s:\n got %s\nwant %s", name, got, e.want)
	}
}

func (e example) checkRefused(t *testing.T, name string) {
	t.Helper()
	s, err := sheet.Read([]byte(e.file), e.options)
	if err == nil {
		t.Errorf("%s was read as %s", name, summary(s.Entries))
	} else if !strings.Contains(err.Error(), e.want) {
		t.Errorf("%s:\n got %v\nwant %s", name, err, e.want)
	}
}

const two = "FR=0.055 GB=0.04"

var euros = sheet.Options{Currency: "EUR"}

var readable = map[string]example{
	"plain":                       {file: "Country,Price\nGB,0.04\nFR,0.055\n", want: two},
	"BOM, CRLF, case and spaces":  {file: "\ufeff PRICE , country \r\n 0.04 , gb \r\n\r\n0.055, \"fr\"\r\n,\r\n", want: two},
	"old Mac line ends":           {file: "Country|Rate\rGB|.04\rFR|5.5E-02", want: two},
	"UTF-16 with tabs":            {file: inUTF16("Country\tNote\tPrice (€)\r\nGB\t\t0,04\r\nFR\tx\t0,055\r\n"), want: two, options: euros},
	"Excel's hint":                {file: "sep=;\nLand;Preis pro SMS\nGroßbritannien;0,04 €\nFrankreich;0,055\u00a0€\n", want: two},
	"titles and notes":            {file: "Price list,Country overview\nCurrency:,EUR\n# Exported 2026-01-05\n\nCountry,Cost\nEurope,\nGB,0.04\nCountry,Cost\nFR,0.055\nTotal,0.095\nPrices exclude VAT, and may change\n", want: two, options: euros},
	"signs and codes":             {file: "ISO2,Tariff\nGB,€0.04\nFR,EUR 0.055\n", want: two},
	"full width":                  {file: "Country,Price（EUR）\nＧＢ,０.０４\nFR,0.055\n", want: two},
	"a stray byte in a note":      {file: "ISO,Country,Price\nGB,Royaume-Uni \xe9,0.04\nFR,\"Fr\xe9\",0.055\n", want: two},
	"a stray quote and two lines": {file: "Country,Note,Price\nGB,the \"UK\",0.04\nFR,\"one\ntwo\",0.055\n", want: two},
	"the same row twice":          {file: "Country,Price\nGB,0.04\nFR,0.055\nUK,0.040\n", want: two},

	"old beside new":         {file: "Country,Old Price,New Price,Price change\nGB,0.05,0.04,-20%\nFR,,0.055,new\n", want: two},
	"new before current":     {file: "Country,new_rate,current_rate,Last updated\nGB,0.04,0.09,1/2/26\nFR,0.055,0.09,3/4/26\n", want: two},
	"previous":               {file: "Country,Rate,PreviousRate,Delivery rate\nGB,0.04,0.09,0.98\nFR,0.055,0.09,0.9\n", want: two},
	"unchanged":              {file: "Country,Old rate,New rate,Status\nGB,0.04,,No change\nFR,0.05,0.055,Increase\n", want: two},
	"old and new in a group": {file: "Country,Price,\n,Old,New\nGB,0.05,0.04\nFR,0.05,0.055\n", want: two},
	"a group above":          {file: "Details,Price (cents),\nCountry,Old,New\nGB,5,4\nFR,5,5.5\n", want: two},
	"other services":         {file: "Country,Inbound price,Outbound price,MMS price\nGB,0.01,0.04,1\nFR,0.01,0.055,1\n", want: two},
	"columns by service":     {file: "Country,Voice,SMS\nGB,0.01,0.04\nFR,0.01,0.055\n", want: two},
	"rows by service":        {file: "Country,Type,Price\nGB,SMS,0.04\nGB,MMS,0.5\nFR,SMS,0.055\nFR,Inbound SMS,0.01\n", want: two},
	"ours of two currencies": {file: "Country,USD,EUR\nGB,0.05,0.04\nFR,0.06,0.055\n", want: two, options: euros},
	"a column by its name":   {file: "Country,Gold,Silver\nGB,0.05,0.04\nFR,0.06,0.055\n", want: two, options: sheet.Options{PriceColumn: "silver"}},
	"a currency column":      {file: "Country,Price,Currency\nGB,0.04,eur\nFR,0.055,€\n", want: two, options: euros},

	"cents in the header": {file: "Country;Price(EUR cent)\nGB;4\nFR;5,5\n", want: two, options: euros},
	"a rate of exchange":  {file: "Exchange rate: 1 EUR = 1.08 USD\nCountry,Price EURc\nGB,4\nFR,5.5\n", want: two, options: euros},
	"cents in a title":    {file: "All prices in euro cents\nCountry,Price\nGB,4\nFR,5.5\n", want: two},
	"cents in a footer":   {file: "Country,Price\nGB,4\nFR,5.5\n\nRates are in EUR cents.\n", want: two},
	"cents in a unit row": {file: "Country,Price\n,ct\nGB,4\nFR,5.5\n", want: two},
	"cents in the cells":  {file: "Country,Price\nGB,4c\nFR,5.5 ¢\n", want: two},
	"cents in a column":   {file: "Country,Price,Unit\nGB,4,EUR cents\nFR,0.055,EUR\n", want: two},
	"cents by an option":  {file: "Country,Price\nGB,4\nFR,5.5\n", want: two, options: sheet.Options{Unit: "cents"}},
	"for a thousand":      {file: "Country,\"Price per 1,000 SMS\"\nGB,40\nFR,55\n", want: two},
	"the same in a title": {file: "Prices per 100 messages\nCountry,Price\nGB,4\nFR,5.5\n", want: two},

	"many decimals":          {file: "Country,Price\nDE,4.2999999999999997E-2\nFR,0.03330000\nGB,0.01234567\n", want: "DE=0.043 FR=0.0333 GB=0.012346"},
	"commas shown elsewhere": {file: "Country;Price\nFR;0,5\nGB;1,250\nID;1.234,5\n", want: "FR=0.50 GB=1.25 ID=1234.50"},
	"a point by default":     {file: "Country,Price\nGB,1.250\n", want: "GB=1.25"},
	"thousands by an option": {file: "Country;Price\nID;1,250\n", want: "ID=1250.00", options: sheet.Options{Decimal: "point"}},

	"names": {
		file: "Country,Price\nDR Congo,1\nCongo,2\nIvory Coast,3\nCentral Africa,4\n\"Korea, Rep. of\",5\nSt. Kitts & Nevis,6\n\"Virgin Islands, U.S.\",7\nCZE,8\nNA,9\nTürkiye,10\nRest of world,11\nU.S.A.,12\n",
		want: "*=11.00 CD=1.00 CF=4.00 CG=2.00 CI=3.00 CZ=8.00 KN=6.00 KR=5.00 NA=9.00 TR=10.00 US=12.00 VI=7.00",
	},
	"networks by name": {
		file: "ISO,Country,Description,Price / msg\nAL,Albania,ALBANIA Outbound SMS - Vodafone,0.07\nAL,Albania,ALBANIA Outbound SMS - Other,0.05\nAN,Netherlands Antilles,\"X, Y\",0.03\n",
		want: "AL=0.07 AN=0.03",
	},
	"networks in the country's cell": {file: "Destination,Price\nAlbania - Vodafone,0.07\nAlbania (One),0.08\n", want: "AL=0.08"},
	"a code, a name and a prefix": {
		file: "Country Code,Country Name,Prefix,Price (EUR) / message,Valid from (UTC)\nUS,United States,1,0.0057,2016-01-05 10:30:00\nCA,Canada,1,0.006,\nJM,Jamaica,1876,0.1,\n",
		want: "+1876=0.10 CA=0.006 US=0.0057@2016-01-05T10:30",
	},
	"a calling code as the country code": {file: "Country Code,Price\n44,0.04\n1876,0.1\n", want: "+1876=0.10 +44=0.04"},
	"numeric ISO codes":                  {file: "ISO numeric,Price\n826,0.04\n8,0.1\n", want: "AL=0.10 GB=0.04"},
	"prefixes as typed":                  {file: "Prefix;Price\n+44 7700;1\n0033;2\n1-876;3\n4915*;4\n\"1809, 1829\";5\n34.0;6\n*;7\n", want: "*=7.00 +1809=5.00 +1829=5.00 +1876=3.00 +33=2.00 +34=6.00 +447700=1.00 +4915=4.00"},
	"a country or a prefix":              {file: "Country,Prefix,Price\nGB,,1\n,447700,2\nGB,447701,3\n", want: "+447700=2.00 +447701=3.00 GB=1.00"},
	"our own destinations":               {file: "Destination,Price\nGB,1\n234-10,2\n+447700,3\n", want: "+447700=3.00 234-10=2.00 GB=1.00"},
	"coverage":                           {file: "Calling code,Country,Network,Coverage,Subscribers,Price\n44,UK,O2,yes,22.000.000,0.04\n44,UK,EE,no,1.000,0.09\n33,France,SFR,no,0,\n", want: "FR=- GB=0.04"},

	"MCC and MNC": {
		file: "MCC,MNC,Rate\n234,10,1\n262,1,2\n310,4,3\n334,20,4\n234,,5\n208,*,6\n214,\"01; 02; 5\",7\n204,008,8\n405,25,9\n",
		want: "204-08=8.00 214-01=7.00 214-02=7.00 214-05=7.00 234-10=1.00 262-01=2.00 310-004=3.00 334-020=4.00 405-025=9.00 FR=6.00 GB=5.00",
	},
	"joined":               {file: "MCCMNC,Price\n23410,1\n310260,2\n262 01,3\n208,4\n", want: "234-10=1.00 262-01=3.00 310-260=2.00 FR=4.00"},
	"joined as a network":  {file: "Country,Network,Price\nGB,23410,1\nGB,,2\n", want: "234-10=1.00 GB=2.00"},
	"joined and apart":     {file: "MCC,MNC,MWX,RATE\n262,1,26201,1\n", want: "262-01=1.00"},
	"one network, 2 lands": {file: "Country,MCC,MNC,Price\nGuadeloupe,340,01,1\nMartinique,340,01,2\n", want: "340-01=2.00"},
	"a wholesaler's": {
		file: "Region;Country;Op Id;Operator Name;Network Name;Unique Name;MCC;MNC;Price(EUR cent)\nEurope;Sweden;1;Telia;Telia;telia_se;240;1;3,5\nEurope;Sweden;2;Unallocated;;;0;na;5\n",
		want: "240-01=0.035 SE=0.05",
	},

	"later prices":       {file: "Country,Price,Effective date\nGB,1,\nGB,2,28-12-2027\nGB,3,01/02/2028\nFR,1,20271228\n", want: "FR=1.00@2027-12-28 GB=1.00 GB=2.00@2027-12-28 GB=3.00@2028-02-01"},
	"the month first":    {file: "Country,Price,Start\nFR,1,12/28/2027 1:30 PM\nGB,2,1/2/28\n", want: "FR=1.00@2027-12-28T13:30 GB=2.00@2028-01-02"},
	"other dates":        {file: "Country;Price;Valid from (GMT+2)\nDE;1;01.02.2028\nFR;1;2028-02-01T00:00:00-05:30\nGB;1;1-Feb-28\nIT;1;Feb 1st, 2028 00:00 UTC\n", want: "DE=1.00@2028-01-31T22:00 FR=1.00@2028-02-01T05:30 GB=1.00@2028-01-31T22:00 IT=1.00@2028-02-01"},
	"a date and a time":  {file: "Country,Price,Effective Date,Effective Time\nGB,1,2028-02-01,13:30\n", want: "GB=1.00@2028-02-01T13:30"},
	"the old one holds":  {file: "Country,Current price,New price,Valid from\nGB,1,2,2028-02-01\n", want: "GB=1.00 GB=2.00@2028-02-01"},
	"an end":             {file: "Country,Price,Valid from,Valid to\nGB,1,,2028-01-31\nGB,2,2028-02-01,2028-02-29\n", want: "GB=1.00 GB=2.00@2028-02-01 GB=-@2028-03-01"},
	"one network's rise": {file: "Country,Operator,Price,From\nGB,O2,5,\nGB,EE,1,\nGB,EE,2,2028-01-01\nGB,O2,1,2029-01-01\n", want: "GB=5.00 GB=2.00@2029-01-01"},
	"a removal":          {file: "Country,Price,Change\nGB,0.04,Decrease\nFR,0.05,Removed\n", want: "FR=- GB=0.04"},
}

func TestSheetsAreReadAsTheyAreMeant(t *testing.T) {
	for name, e := range readable {
		e.check(t, name)
	}
}

func TestWhatIsNotClearIsRefusedWithItsLine(t *testing.T) {
	const plain, networks = "Country,Price\nGB,0.04\n", "MCC;MNC;Price\n234;10;0,04\n"
	for name, e := range map[string]example{
		"nothing":                   {want: "no row names the columns"},
		"no header":                 {file: "GB,0.04\n", want: "no row names the columns"},
		"no rows":                   {file: "Country,Price\n", want: "line 1: there are no prices"},
		"an old workbook":           {file: "\xd0\xcf\x11\xe0\xa1\xb1", want: "old .xls"},
		"UTF-16 without a mark":     {file: inUTF16(plain)[2:], want: "byte order mark"},
		"two prices":                {file: plain + "United Kingdom,0.05\n", want: "line 3: GB is 0.05 here, but 0.04 on line 2"},
		"two for a network":         {file: "Operator,MCC,MNC,Price\nO2,234,10,1\nTesco,234,010,2\n", want: "line 3: 234-10"},
		"two for one name":          {file: "Country,Operator,Price\nGB,O2,1\nGB,o2,2\n", want: "line 3: GB"},
		"two products":              {file: "Country,Product,Price\nGB,Direct,2\nGB,Bulk,1\n", want: "line 3: GB"},
		"two columns":               {file: "Country,Cost,Price\nGB,1,2\n", want: "price_column"},
		"only old prices":           {file: "Country,Old price\nGB,1\n", want: "price_column"},
		"another currency":          {file: "Country,Price (USD)\nGB,1\n", want: "line 1: the column \"Price (USD)\" is in USD", options: euros},
		"a rare one":                {file: "Country,Price (TRY)\nGB,1\n", want: "is in TRY", options: euros},
		"in a title":                {file: "All rates in US dollars\n" + plain, want: "line 1", options: euros},
		"in a cell":                 {file: plain + "FR,£0.05\n", want: "line 3", options: euros},
		"two currencies":            {file: "Country,Price,Currency\nGB,1,GBP\nFR,1,EUR\n", want: "line 3"},
		"a sign in a code page":     {file: plain + "FR,\x800.05\n", want: "UTF-8"},
		"a name in a code page":     {file: plain + "C\xf4te d'Ivoire,0.05\n", want: "UTF-8"},
		"perhaps cents":             {file: "Invoices are rounded to the nearest cent\n" + plain, want: "line 1: this note speaks of cent"},
		"cents with a sign":         {file: "Country,Price (cents)\nGB,€0.04\n", want: "line 2"},
		"a unit that is not known":  {file: "Country,price_micros\nGB,40000\n", want: "line 1"},
		"a column for the quantity": {file: "Country,Price,Per\nGB,40,1000\n", want: "line 2"},
		"a note against the header": {file: "Prices in USD\nCountry,Price (EUR)\nGB,1\n", want: "line 1"},
		"a table for inbound SMS":   {file: plain + "Inbound SMS\nCountry,Price\nFR,0.002\n", want: "line 3"},
		"a country and its code":    {file: "Country,Prefix,Price\nGB,44,1\nGB,,2\n", want: "line 3: GB"},
		"perhaps thousands":         {file: "Country;Price\nGB;1,250\n", want: "line 2: \"1,250\" may have decimals or thousands"},
		"a point among commas":      {file: "Country;Price\nFR;0,5\nGB;1.250\n", want: "line 3"},
		"a bare decimal comma":      {file: plain + "FR,0,05\n", want: "line 3: 0,05 may be one price"},
		"the same before a note":    {file: "Country,Price,Note\nFR,0,05\n", want: "line 2"},
		"a bare comma in a name":    {file: "Country,Old price,Price\nKorea, Republic of,1,2\n", want: "line 2"},
		"an open quote":             {file: "Country,Note,Price\nGB,\"a,1\nFR,\"b\",2\n", want: "line 2: a quote is not closed"},
		"no price":                  {file: plain + "FR,\n", want: "line 3"},
		"a word":                    {file: plain + "FR,n/a\n", want: "line 3"},
		"a word before it":          {file: plain + "FR,about 0.05\n", want: "line 3"},
		"a spreadsheet's error":     {file: "Price,Country\n#REF!,FR\n", want: "line 2"},
		"a range of prices":         {file: plain + "FR,0.04-0.05\n", want: "line 3"},
		"a percentage":              {file: plain + "FR,5%\n", want: "line 3"},
		"negative":                  {file: plain + "FR,(0.05)\n", want: "negative"},
		"too small":                 {file: plain + "FR,1e-9\n", want: "less than a millionth"},
		"too large":                 {file: plain + "FR,1e30\n", want: "is more than"},
		"nothing readable":          {file: plain + "Frnace,O.O5\nDE,1\n", want: "line 3"},
		"an unknown country":        {file: plain + "XX,1\n", want: "line 3: \"XX\" is no country"},
		"which Congo":               {file: plain + "Congo (East),1\n", want: "line 3"},
		"no destination":            {file: plain + ",1\n", want: "line 3"},
		"a number that is no code":  {file: "Country code,Price\n826,1\n", want: "line 2"},
		"another country's prefix":  {file: "Country,Prefix,Price\nGB,7700,1\n", want: "line 2: +7700 does not belong with GB"},
		"a national prefix":         {file: "Prefix,Price\n07700,1\n", want: "national"},
		"a shortened prefix":        {file: "Prefix,Price\n4.477E+11,1\n", want: "shortened"},
		"a range of prefixes":       {file: "Prefix,Price\n447700-447709,1\n", want: "range"},
		"a prefix with thousands":   {file: "Prefix;Price\n447,440;1\n", want: "line 2"},
		"a prefix or a network":     {file: "Destination,Price\n23410,1\n", want: "line 2: \"23410\" may be a prefix or a network"},
		"one MNC or two":            {file: networks + "262;1,2;0,05\n", want: "line 3: the MNC \"1,2\""},
		"an MNC alone":              {file: networks + ";15;0,05\n", want: "line 3"},
		"two networks":              {file: "MCC,MNC,PLMN,Price\n234,10,23415,1\n", want: "line 2"},
		"day or month":              {file: "Country,Price,Valid from\nGB,1,01/02/2028\n", want: "line 2: \"01/02/2028\" may have the day or the month first"},
		"no such day":               {file: "Country,Price,Valid from\nGB,1,2027-02-30\n", want: "line 2"},
		"too many cells":            {file: plain + strings.Repeat(",", sheet.MaxCells), want: "cells"},
	} {
		e.checkRefused(t, name)
	}
}

func TestWhatMaySurpriseIsSaid(t *testing.T) {
	s, err := sheet.Read([]byte("Valid from 2028-01-01\nCountry,Price (EUR)\nGB,0.01234567\nDE,0.043000000000000003\nFR,0\nIT,0\n"), sheet.Options{})
	if err != nil {
		t.Fatal(err)
	}
	want := []string{"line 1: a date here is not applied", "line 3: the price has more than six decimals, and was rounded to the nearest millionth\n", "line 5: the price is zero"}
	for _, warning := range want {
		if !strings.Contains(strings.Join(s.Warnings, "\n"), warning) || len(s.Warnings) != len(want) || s.Currency != "EUR" {
			t.Errorf("in %s, the warnings %q lack %q", s.Currency, s.Warnings, warning)
		}
	}
}

func TestTableOfNetworksTellsANumbersPrice(t *testing.T) {
	networks, err := sheet.ReadNetworks([]byte("Prefix;Operator;MCC;MNC\n+49 151;Telekom;262;1\n49172;Vodafone;262;2\n"))
	if err != nil {
		t.Fatal(err)
	}
	list := price.NewList("", []price.Entry{{Destination: "262-01", Price: 1}, {Destination: "262-02", Price: 2}})
	if q, _ := list.WithNetworks(networks).Lookup("4915112345678", time.Now()); q != (price.Quote{Price: 1, Destination: "262-01"}) {
		t.Errorf("the quote is %+v", q)
	}
	if _, err := sheet.ReadNetworks([]byte("Prefix,MCCMNC\n49151,26201\n49151,26202\n")); err == nil || !strings.Contains(err.Error(), "line 3") {
		t.Errorf("a prefix of two networks gave %v", err)
	}
}

// checkSound fails for a sheet that a list could not be made of.
func checkSound(t *testing.T, file []byte) {
	s, err := sheet.Read(file, sheet.Options{})
	if err != nil {
		return
	}
	entries := s.List("").Entries()
	for i, e := range entries {
		if e.Price < 0 || e.Price > price.MaxPrice || e.Destination == "" || (i > 0 && price.Compare(entries[i-1], e) == 0) {
			t.Fatalf("it was read as %s", summary(entries))
		}
	}
}

func FuzzCSV(f *testing.F) {
	for _, e := range readable {
		f.Add([]byte(e.file))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		checkSound(t, file)
		_, _ = sheet.ReadNetworks(file) // it must not panic
	})
}

func largeSheet() (rows [][]string) {
	rows = append(rows, []string{"Country", "Operator", "Prefix", "Old price", "New price (EUR)", "Valid from", "Status"})
	for i := range 100_000 {
		rows = append(rows, []string{"Germany", fmt.Sprint("Network ", i%50), fmt.Sprint(4915_000_000 + i), "0.05", fmt.Sprint("0.0", 1+i%9999), "2027-01-05", "Increase"})
	}
	return rows
}

func BenchmarkRead100000Rows(b *testing.B) {
	var text strings.Builder
	for _, row := range largeSheet() {
		text.WriteString(strings.Join(row, ",") + "\n")
	}
	for format, file := range map[string]string{"CSV": text.String(), "XLSX": workbook(b, nil, tab{"SMS", rowsXML(largeSheet()...)})} {
		b.Run(format, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				s, err := sheet.Read([]byte(file), euros)
				if err != nil {
					b.Fatal(err)
				}
				s.List("large")
			}
		})
	}
}
