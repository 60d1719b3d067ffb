package sheet_test

import (
	"archive/zip"
	"fmt"
	"io"
	"maps"
	"strconv"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/model/price/sheet"
)

type tab struct{ name, content string }

// rowsXML stores numbers as numbers, and anything else as text in its cell.
func rowsXML(rows ...[]string) string {
	var xml strings.Builder
	for i, row := range rows {
		fmt.Fprintf(&xml, `<row r="%d">`, i+1)
		for j, text := range row {
			if _, err := strconv.ParseFloat(text, 64); err == nil {
				fmt.Fprintf(&xml, `<c r="%c%d"><v>%s</v></c>`, 'A'+j, i+1, text)
			} else {
				fmt.Fprintf(&xml, `<c r="%c%d" t="inlineStr"><is><t>%s</t></is></c>`, 'A'+j, i+1, text)
			}
		}
		xml.WriteString("</row>")
	}
	return "<sheetData>" + xml.String() + "</sheetData>"
}

// workbook returns an XLSX file. replaced has parts to use in place of the usual ones.
func workbook(t testing.TB, replaced map[string]string, tabs ...tab) string {
	sheets := ""
	links := `<Relationship Id="t" Type="x/sharedStrings" Target="sharedStrings.xml"/><Relationship Id="s" Type="x/styles" Target="/xl/styles.xml"/>`
	parts := map[string]string{
		"xl/sharedStrings.xml": `<sst><si><t>Country</t></si><si><r><t>Pri</t></r><r><t>ce</t></r><rPh><t>x</t></rPh></si><si><t>Trinidad &amp; Tobago</t></si></sst>`,
		"xl/styles.xml":        `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="[$$-409]0.00"/><numFmt numFmtId="165" formatCode="0.00\ [$€-407]"/></numFmts><cellXfs><xf numFmtId="0"/><xf numFmtId="164"/><xf numFmtId="165"/></cellXfs></styleSheet>`,
	}
	for i, tab := range tabs {
		sheets += fmt.Sprintf(`<sheet name=%q r:id="r%d"/>`, tab.name, i)
		links += fmt.Sprintf(`<Relationship Id="r%d" Type="x/worksheet" Target="worksheets/%d.xml"/>`, i, i)
		parts[fmt.Sprintf("xl/worksheets/%d.xml", i)] = `<?xml version="1.0"?><worksheet>` + tab.content + "</worksheet>"
	}
	parts["xl/workbook.xml"] = "<workbook><sheets>" + sheets + "</sheets></workbook>"
	parts["xl/_rels/workbook.xml.rels"] = "<Relationships>" + links + "</Relationships>"
	maps.Copy(parts, replaced)
	var file strings.Builder
	archive := zip.NewWriter(&file)
	for name, content := range parts {
		w, err := archive.Create(name)
		if err == nil {
			_, err = io.WriteString(w, content)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func priced(name, amount string) tab {
	return tab{name, rowsXML([]string{"Country", "Price"}, []string{"GB", amount})}
}

// styled has shared strings, a formula, no references, and a price in one of the workbook's styles.
func styled(style int) string {
	return fmt.Sprintf(`<x:sheetData><x:row><x:c t="s"><x:v>0</x:v></x:c><x:c/><x:c t="s"><x:v>1</x:v></x:c></x:row>
<x:row><x:c t="s"><x:v>2</x:v></x:c><x:c s="1"/><x:c s="%d"><x:f>1/2</x:f><x:v>4.2999999999999997E-2</x:v></x:c></x:row></x:sheetData>`, style)
}

func TestWorkbooksAreReadByTheirStoredValues(t *testing.T) {
	dated := tab{"Rates", rowsXML([]string{"MCC", "MNC", "Price", "Valid from"}, []string{"262", "1", "1.234", "46388.5"})}
	merged := rowsXML([]string{"MCC", "MNC", "Price"}, []string{"262", "1", "2"}, []string{"", "2", ""}) + `<mergeCells><mergeCell ref="A2:A3"/><mergeCell ref="C2:C3"/></mergeCells>`
	from1904 := map[string]string{"xl/workbook.xml": `<workbook><workbookPr date1904="1"/><sheets><sheet name="A" r:id="r0"/><sheet name="B" state="hidden" r:id="r1"/></sheets></workbook>`}
	for name, e := range map[string]example{
		"shared strings and a format": {file: workbook(t, nil, tab{"A", styled(2)}), want: "TT=0.043", options: euros},
		"lost zeros and a date":       {file: workbook(t, nil, dated), want: "262-01=1.234@2027-01-01T12:00"},
		"1904 and a hidden tab":       {file: workbook(t, from1904, dated, priced("B", "1")), want: "262-01=1.234@2031-01-02T12:00"},
		"merged cells":                {file: workbook(t, nil, tab{"A", merged}), want: "262-01=2.00 262-02=2.00"},
		"notes first":                 {file: workbook(t, nil, tab{"Read me", rowsXML([]string{"Hello"})}, priced("Rates", "1")), want: "GB=1.00"},
		"other services":              {file: workbook(t, nil, priced("Outbound Voice", "1"), priced("Inbound SMS", "2"), priced("Outbound SMS", "3"), priced("Numbers", "4")), want: "GB=3.00"},
		"a tab by its name":           {file: workbook(t, nil, priced("Gold", "1"), priced("Silver", "2")), want: "GB=2.00", options: sheet.Options{Tab: "silver"}},
	} {
		e.check(t, name)
	}
}

func TestWorkbookThatIsNotClearIsRefused(t *testing.T) {
	whole := workbook(t, nil, priced("A", "1"))
	wide := "<sheetData>" + strings.Repeat(`<row><c r="XFD1"><v>1</v></c></row>`, 400) + "</sheetData>"
	for name, e := range map[string]example{
		"another currency in a format": {file: workbook(t, nil, tab{"A", styled(1)}), want: "line 2: \"0.043$\" is in USD", options: euros},
		"two tabs":                     {file: workbook(t, nil, priced("Gold", "1"), priced("Silver", "2")), want: "name one with tab"},
		"only voice":                   {file: workbook(t, nil, priced("Voice", "1")), want: "other services"},
		"cut short":                    {file: whole[:len(whole)/2], want: "damaged"},
		"a tab cut short":              {file: workbook(t, nil, tab{"A", "<sheetData><row>"}), want: "damaged"},
		"too many cells":               {file: workbook(t, nil, tab{"A", wide}), want: "cells"},
		"too large when unzipped":      {file: workbook(t, map[string]string{"xl/styles.xml": strings.Repeat(" ", 9<<20)}), want: "when it is unzipped"},
	} {
		e.checkRefused(t, name)
	}
}

func FuzzWorksheet(f *testing.F) {
	f.Add(styled(2))
	f.Add(priced("", "1").content + `<mergeCell ref="A1:A2"/>`)
	f.Fuzz(func(t *testing.T, content string) { checkSound(t, []byte(workbook(t, nil, tab{"A", content}))) })
}
