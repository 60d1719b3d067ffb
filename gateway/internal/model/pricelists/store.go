package pricelists

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

const (
	// MaxLists is how many may be stored, and MaxEntries how many entries one may have with its later prices.
	MaxLists   = 1000
	MaxEntries = 500_000

	// pieceSize leaves room in an edit for base64, and for a head and removals.
	pieceSize = 192 << 10
	// abandonedAfter is when pieces without a head are taken to be left from an upload that failed.
	abandonedAfter = time.Hour
	// maxRemovals keeps an edit within its number of documents.
	maxRemovals = 500
)

// Why a list was not stored.
var (
	ErrOvertaken = errors.New("the price list was changed meanwhile; look at it again, and repeat the change")
	ErrTooMany   = errors.New("at most 1,000 price lists can be stored, each with at most 500,000 prices; remove some")
)

// An Edit writes what a decision returns, all or nothing.
type Edit func(decide func(*shared.Documents) ([]shared.Document, error)) error

// Replacement is the new content of a list.
type Replacement struct {
	Name    string
	Entries []price.Entry
	// Replaces is the version that it was worked out from, or "" if the list is new.
	Replaces string
	By       string
	At       time.Time
}

// Store writes a list, and returns its version. After an error the old one is whole.
func (r Replacement) Store(edit Edit) (version string, err error) {
	if len(r.Entries) > MaxEntries {
		return "", ErrTooMany
	}
	packed, err := encode(r.Entries)
	if err != nil {
		return "", err
	}
	all := slices.Collect(slices.Chunk(packed, pieceSize))
	head := Head{Version: fmt.Sprint(r.At.Unix(), "-", rand.Text()[:10]), Pieces: len(all), ChangedAt: r.At.UTC(), ChangedBy: r.By}
	for i, content := range all {
		piece, err := pieces.Put(pieceName(head.Version, i), content)
		if err != nil {
			return "", err
		}
		err = edit(func(d *shared.Documents) ([]shared.Document, error) {
			if err := r.check(d); err != nil || i < len(all)-1 {
				return []shared.Document{piece}, err
			}
			last, err := r.switchTo(d, head)
			return append(last, piece), err
		})
		if err != nil {
			return "", err
		}
	}
	return head.Version, nil
}

func (r Replacement) check(d *shared.Documents) error {
	switch {
	case versionOf(d, r.Name) != r.Replaces:
		return ErrOvertaken
	case !Has(d, r.Name) && len(slices.Collect(heads.Names(d))) >= MaxLists:
		return ErrTooMany
	default:
		return nil
	}
}

func (r Replacement) switchTo(d *shared.Documents, head Head) ([]shared.Document, error) {
	for i := range head.Pieces - 1 {
		if pieces.Body(d, pieceName(head.Version, i)) == nil { // another node's clock took it for abandoned
			return nil, ErrOvertaken
		}
	}
	put, err := heads.Put(r.Name, head)
	return append(unusedPieces(d, r.Name, r.At), put), err
}

// Remove returns the changes that remove a list.
func Remove(d *shared.Documents, name string, now time.Time) []shared.Document {
	return append(unusedPieces(d, name, now), heads.Remove(name))
}

// versionOf returns "" for a list that is not stored, or whose head cannot be read and so can only be replaced.
func versionOf(d *shared.Documents, name string) string {
	if head, err := heads.Get(d, name); err == nil && head != nil {
		return head.Version
	}
	return ""
}

// unusedPieces returns the removals of a list's present pieces, and of any that have been abandoned.
func unusedPieces(d *shared.Documents, name string, now time.Time) (removals []shared.Document) {
	inUse := make(map[string]bool)
	for list := range heads.Names(d) {
		inUse[versionOf(d, list)] = true
	}
	replaced := versionOf(d, name)
	for piece := range pieces.Names(d) {
		version, _, _ := strings.Cut(piece, "/")
		seconds, _, _ := strings.Cut(version, "-")
		begun, err := strconv.ParseInt(seconds, 10, 64)
		abandoned := err == nil && !inUse[version] && now.Sub(time.Unix(begun, 0)) > abandonedAfter
		if (version == replaced || abandoned) && len(removals) < maxRemovals {
			removals = append(removals, pieces.Remove(piece))
		}
	}
	return removals
}
