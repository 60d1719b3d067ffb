package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"html"
	"io"
	"sort"
	"strconv"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/xml"
)

// An xmlVisitor is told of a document's elements in order. Names have no namespace.
type xmlVisitor interface {
	open(element []byte)
	attribute(name, value []byte)
	text(value string)
	close(element []byte) error
}

// walk reads one of a workbook's large parts. It uses a lexer because encoding/xml takes seconds for 100,000 rows.
func (w *workbook) walk(part string, v xmlVisitor) error {
	content, err := w.unzip(part, MaxUnzipped)
	if err != nil {
		return err
	}
	lexer := xml.NewLexer(parse.NewInputBytes(content))
	var element []byte
	for depth := 0; err == nil; {
		switch token, _ := lexer.Next(); token {
		case xml.StartTagToken:
			depth++
			element = localName(lexer.Text())
			v.open(element)
		case xml.AttributeToken:
			v.attribute(lexer.Text(), bytes.Trim(lexer.AttrVal(), `"'`))
		case xml.TextToken:
			v.text(html.UnescapeString(string(lexer.Text())))
		case xml.CDATAToken:
			v.text(string(lexer.Text()))
		case xml.StartTagCloseVoidToken:
			depth--
			err = v.close(element)
		case xml.EndTagToken:
			depth--
			err = v.close(localName(lexer.Text()))
		case xml.ErrorToken:
			if !errors.Is(lexer.Err(), io.EOF) || depth != 0 {
				return damaged(part, io.ErrUnexpectedEOF)
			}
			return nil
		default:
		}
	}
	return err
}

func localName(name []byte) []byte { return name[bytes.IndexByte(name, ':')+1:] }

// A cellValue gathers the text of a cell or a shared string, which may come in several runs.
type cellValue struct {
	runs              []string
	inValue, phonetic bool
}

func (v *cellValue) open(element []byte) {
	v.inValue = string(element) == "v" || string(element) == "t"
	v.phonetic = v.phonetic || string(element) == "rPh"
}

func (v *cellValue) text(run string) {
	if v.inValue && !v.phonetic {
		v.runs = append(v.runs, run)
	}
}

func (v *cellValue) leave(element []byte) {
	v.inValue = false
	v.phonetic = v.phonetic && string(element) != "rPh"
}

// take returns the text, in which Excel writes a carriage return as an escape, and starts anew.
func (v *cellValue) take() string {
	text := strings.Join(v.runs, "")
	v.runs = v.runs[:0]
	return clean(strings.ReplaceAll(text, "_x000D_", ""))
}

type sharedStrings struct {
	cellValue
	all []string
}

func (*sharedStrings) attribute(_, _ []byte) {}

func (s *sharedStrings) close(element []byte) error {
	s.leave(element)
	if string(element) == "si" {
		s.all = append(s.all, s.take())
	}
	if len(s.all) > MaxCells {
		return errTooMany
	}
	return nil
}

func (w *workbook) readTexts(part string) error {
	texts := new(sharedStrings)
	err := w.walk(part, texts)
	w.texts = texts.all
	return err
}

// A worksheet gathers the rows of one tab.
type worksheet struct {
	cellValue
	book *workbook
	rows []row

	element []byte
	current row
	column  int
	kind    string // of the cell
	style   int
	merged  string // the range of a mergeCell
}

func (w *workbook) readRows(part string) ([]row, error) {
	s := &worksheet{book: w}
	err := w.walk(part, s)
	return s.rows, err
}

// open takes a row or a cell to follow the one before, until its attribute says otherwise.
func (s *worksheet) open(element []byte) {
	s.cellValue.open(element)
	s.element = element
	switch string(element) {
	case "row":
		s.current = row{line: s.current.line + 1, cells: make([]cell, 0, min(len(s.current.cells), 16))}
		s.column = -1
	case "c":
		s.column++
		s.kind = ""
		s.style = 0
	}
}

func (s *worksheet) attribute(name, value []byte) {
	switch element := string(s.element); {
	case element == "row" && string(name) == "r":
		_, s.current.line = position(string(value))
	case element == "c" && string(name) == "r":
		s.column, _ = position(string(value))
	case element == "c" && string(name) == "t":
		s.kind = string(value)
	case element == "c" && string(name) == "s":
		_, s.style = position(string(value))
	case element == "mergeCell" && string(name) == "ref":
		s.merged = string(value)
	}
}

func (s *worksheet) close(element []byte) error {
	s.leave(element)
	switch string(element) {
	case "c":
		c, err := s.cell()
		if err != nil {
			return err
		}
		return s.put(&s.current, s.column, c)
	case "row":
		if len(s.current.cells) > 0 {
			s.rows = append(s.rows, s.current)
		}
	case "mergeCell":
		return s.fillDown()
	}
	return nil
}

func (s *worksheet) cell() (cell, error) {
	text := s.take()
	switch {
	case text == "":
		return cell{}, nil
	case s.kind == "s":
		i, err := strconv.Atoi(text)
		if err != nil || i < 0 || i >= len(s.book.texts) {
			return cell{}, faultAt(s.current.line, "a cell refers to a text that the workbook lacks; save it again")
		}
		return cell{text: s.book.texts[i]}, nil
	case s.kind == "b":
		return cell{text: strconv.FormatBool(text == "1")}, nil
	case s.kind != "" && s.kind != "n":
		return cell{text: text}, nil
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil && strings.ContainsAny(text, ".eE") {
		text = strconv.FormatFloat(number, 'f', -1, 64) // the shortest that is the same number: 0.043 for 4.2999999999999997E-2
	}
	if s.style < len(s.book.currencies) {
		text += s.book.currencies[s.style]
	}
	return cell{text: text, isNumber: true}, nil
}

func (s *worksheet) put(r *row, column int, c cell) error {
	if c.text == "" {
		return nil
	}
	if column < 0 {
		return faultAt(r.line, "a cell has no column; save the workbook again")
	}
	added := max(0, column+1-len(r.cells))
	s.book.cellsLeft -= max(1, added)
	if s.book.cellsLeft < 0 {
		return errTooMany
	}
	r.cells = append(r.cells, make([]cell, added)...)
	r.cells[column] = c
	return nil
}

// fillDown gives each row of a merged range the value that is stored in its first.
func (s *worksheet) fillDown() error {
	first, last, _ := strings.Cut(s.merged, ":")
	index, top := position(first)
	_, bottom := position(last)
	i := sort.Search(len(s.rows), func(i int) bool { return s.rows[i].line >= top })
	if index < 0 {
		return fmt.Errorf("the merged range %.40q is none; save the workbook again", s.merged)
	}
	if i == len(s.rows) || s.rows[i].line != top {
		return nil
	}
	value := s.rows[i].at(&column{index: index})
	for i++; value.text != "" && i < len(s.rows) && s.rows[i].line <= bottom; i++ {
		if err := s.put(&s.rows[i], index, value); err != nil {
			return err
		}
	}
	return nil
}

// position reads a reference such as "C12", or digits alone. Columns count from zero, and are -1 if there is none.
func position(reference string) (column, line int) {
	const most = 1 << 24 // more than any workbook has, and far from overflowing
	for _, r := range reference {
		if isDigit(r) {
			line = min(line*10+int(r-'0'), most)
		} else if 'A' <= r && r <= 'Z' {
			column = min(column*26+int(r-'A'+1), most)
		}
	}
	return column - 1, line
}
