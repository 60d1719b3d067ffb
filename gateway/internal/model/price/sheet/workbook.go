package sheet

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// A workbook is an XLSX file (ECMA-376 Part 1, §18). Only cells' stored values are read, never what a format shows of them.
//
// A general spreadsheet library is not used, since it would hold more than a megabyte in every gateway from its start.
type workbook struct {
	archive *zip.Reader
	// What is left of the limits.
	bytesLeft uint64
	cellsLeft int

	tabs       []tab
	from1904   bool
	texts      []string // the shared strings
	currencies []string // by cell style: the sign that its number format shows, if any
}

type tab struct{ name, part string }

// otherServices are words for what is not an outbound SMS.
const otherServices = "voice call calls inbound incoming mo mms hlr lookup whatsapp viber rcs sip"

func readWorkbook(file []byte, tabName string, finder headerFinder) (*table, error) {
	w, err := openWorkbook(file)
	if err != nil {
		return nil, err
	}
	var found *table
	var names []string
	for _, candidates := range w.candidates(tabName) {
		for _, tab := range candidates {
			rows, err := w.readRows(tab.part)
			if err != nil {
				return nil, fmt.Errorf("the tab %.40q: %w", tab.name, err)
			}
			if t := finder.find(rows); t != nil {
				found = t
				names = append(names, tab.name)
			}
		}
		if len(names) > 1 {
			return nil, fmt.Errorf("the tabs %.40q all have prices; name one with tab", names)
		}
		if found != nil {
			found.from1904 = w.from1904
			return found, nil
		}
	}
	for _, tab := range w.tabs {
		names = append(names, tab.name)
	}
	if tabName != "" {
		return nil, fmt.Errorf("of the tabs %.40q, none is called %.40q and has a row that names the columns", names, tabName)
	}
	return nil, fmt.Errorf("in the tabs %.40q, apart from those for other services than SMS, %w", names, errNoHeader)
}

// candidates returns the tabs to look in: first those whose name says SMS, and then those whose name says nothing else.
func (w *workbook) candidates(wanted string) (tabs [2][]tab) {
	for _, tab := range w.tabs {
		switch name := wordsOf(tab.name); {
		case wanted != "":
			if strings.EqualFold(strings.TrimSpace(tab.name), wanted) {
				tabs[0] = append(tabs[0], tab)
			}
		case name.has(otherServices):
		case name.has("sms") && !name.has(oldWords+" changes"):
			tabs[0] = append(tabs[0], tab)
		default:
			tabs[1] = append(tabs[1], tab)
		}
	}
	return tabs
}

type relationship struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

// part returns the name in the archive of what the workbook refers to.
func (r relationship) part() string {
	if absolute, ok := strings.CutPrefix(r.Target, "/"); ok {
		return absolute
	}
	return path.Join("xl", r.Target)
}

func openWorkbook(file []byte) (*workbook, error) {
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil, fmt.Errorf("the workbook is damaged or cut short (%w); save it again", err)
	}
	w := &workbook{archive: archive, bytesLeft: MaxUnzipped, cellsLeft: MaxCells}
	var links struct {
		All []relationship `xml:"Relationship"`
	}
	err = w.decode("xl/_rels/workbook.xml.rels", &links)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("it is a ZIP archive but no XLSX workbook; unpack it, or save it as XLSX or CSV")
	}
	if err != nil {
		return nil, err
	}
	worksheets := make(map[string]string)
	for _, link := range links.All {
		switch path.Base(link.Type) {
		case "worksheet":
			worksheets[link.ID] = link.part()
		case "sharedStrings":
			err = w.readTexts(link.part())
		case "styles":
			err = w.readStyles(link.part())
		}
		if err != nil {
			return nil, err
		}
	}
	return w, w.readTabs(worksheets)
}

// readTabs lists the visible worksheets, given their parts by id.
func (w *workbook) readTabs(parts map[string]string) error {
	var book struct {
		Properties struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			ID    string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	if err := w.decode("xl/workbook.xml", &book); err != nil {
		return err
	}
	w.from1904 = book.Properties.From1904
	for _, s := range book.Sheets {
		if part := parts[s.ID]; part != "" && (s.State == "" || s.State == "visible") {
			w.tabs = append(w.tabs, tab{name: s.Name, part: part})
		}
	}
	return nil
}

// readStyles finds the currencies in number formats such as `"$"0.0000` and `0.000 [$€-407]`.
func (w *workbook) readStyles(part string) error {
	type format struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Formats []format `xml:"numFmts>numFmt"`
		Cells   []format `xml:"cellXfs>xf"`
	}
	if err := w.decode(part, &styles); err != nil {
		return err
	}
	signs := make(map[int]string)
	for _, f := range styles.Formats {
		signs[f.ID] = currencySignIn(strings.ReplaceAll(f.Code, "[$", "["))
	}
	for _, style := range styles.Cells {
		w.currencies = append(w.currencies, signs[style.ID])
	}
	return nil
}

// maxSmallPart bounds the parts that only describe a workbook, which are decoded whole.
const maxSmallPart = 8 << 20

func (w *workbook) decode(part string, into any) error {
	content, err := w.unzip(part, maxSmallPart)
	if err != nil {
		return err
	}
	if err := xml.Unmarshal(content, into); err != nil {
		return damaged(part, err)
	}
	return nil
}

// unzip trusts the size that the archive states, since package zip refuses to unpack more than that.
func (w *workbook) unzip(part string, limit uint64) ([]byte, error) {
	i := slices.IndexFunc(w.archive.File, func(f *zip.File) bool { return strings.EqualFold(f.Name, part) })
	if i < 0 {
		return nil, damaged(part, fs.ErrNotExist)
	}
	size := w.archive.File[i].UncompressedSize64
	if size > min(limit, w.bytesLeft) {
		return nil, fmt.Errorf("it is larger than %d MiB when it is unzipped; save the prices alone as CSV", limit>>20)
	}
	w.bytesLeft -= min(w.bytesLeft, max(size, 1<<16)) // which also bounds how many parts are read
	packed, err := w.archive.File[i].Open()
	if err != nil {
		return nil, damaged(part, err)
	}
	content := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err = io.Copy(content, packed)
	if err = errors.Join(err, packed.Close()); err != nil {
		return nil, damaged(part, err)
	}
	return content.Bytes(), nil
}

func damaged(part string, err error) error {
	return fmt.Errorf("the workbook is damaged in %.60q (%w); save it again", part, err)
}
