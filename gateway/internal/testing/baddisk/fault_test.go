package baddisk

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

// files is a folder's content by relative path. Each seed gets a copy.
type files map[string][]byte

func readFiles(t *testing.T, dir string) files {
	t.Helper()
	all := make(files)
	rig.Must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		holdsNothing := path == "lock" || path == "reserve" || entry.Name() == "LOCK"
		if err == nil && entry.Type().IsRegular() && !holdsNothing {
			all[path], err = os.ReadFile(filepath.Join(dir, path))
		}
		return err
	}))
	return all
}

func (f files) write(t *testing.T, dir string) {
	t.Helper()
	for path, content := range f {
		rig.Must(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(path)), 0o700))
		rig.Must(t, os.WriteFile(filepath.Join(dir, path), content, 0o600))
	}
}

// sums is for comparing two folders.
func (f files) sums() map[string]string {
	sums := make(map[string]string)
	for path, content := range f {
		sums[path] = fmt.Sprintf("%.4x", sha256.Sum256(content))
	}
	return sums
}

// varying is what differs between the paths of two files of one kind.
var varying = regexp.MustCompile(`S-R\d\w-\w+|\d+`)

// kinds returns the paths of each kind of file. The kinds that hold the messages come first, and several times.
func (f files) kinds() (kinds [][]string) {
	byKind := make(map[string][]string)
	for _, path := range slices.Sorted(maps.Keys(f)) {
		kind := varying.ReplaceAllString(path, "N")
		byKind[kind] = append(byKind[kind], path)
	}
	var main, rest [][]string
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		holdsMessages := strings.HasSuffix(kind, ".sst") || (strings.HasSuffix(kind, ".blk") && !strings.Contains(kind, "KV_"))
		if holdsMessages {
			main = append(main, byKind[kind])
		} else {
			rest = append(rest, byKind[kind])
		}
	}
	for i, kind := range rest {
		kinds = append(kinds, main[i%len(main)], kind)
	}
	return kinds
}

// A fault returns a file's new content, or nil to delete it, and says what it did.
type fault func(r *rand.Rand, content []byte) (damaged []byte, what string)

func flipBit(r *rand.Rand, content []byte) ([]byte, string) {
	at, bit := r.IntN(len(content)), r.IntN(8)
	content[at] ^= 1 << bit
	return content, fmt.Sprintf("bit %d of byte %d flipped", bit, at)
}

func cutTail(r *rand.Rand, content []byte) ([]byte, string) {
	at := r.IntN(len(content))
	return content[:at], fmt.Sprintf("cut at %d", at)
}

func zeroSector(r *rand.Rand, content []byte) ([]byte, string) {
	at := r.IntN(len(content)) &^ 511
	clear(content[at:min(at+512, len(content))])
	return content, fmt.Sprintf("the sector at %d zeroed", at)
}

func deleteFile(*rand.Rand, []byte) ([]byte, string) { return nil, "deleted" }

// damaged returns a copy with the nth fault, and the file's path. Faults go through every kind of
// file in turn, and each round gives a kind another fault. The seed picks the file and the place.
func (f files) damaged(t *testing.T, n int, r *rand.Rand) (files, string) {
	kinds, faults := f.kinds(), []fault{flipBit, cutTail, zeroSector, deleteFile}
	paths := kinds[n%len(kinds)]
	apply := faults[(n/len(kinds)+n%len(kinds)/4)%len(faults)]
	path := paths[r.IntN(len(paths))]
	if other := paths[r.IntN(len(paths))]; len(f[other]) > len(f[path]) { // a larger file is likelier to be hit
		path = other
	}
	if len(f[path]) == 0 {
		apply = deleteFile
	}
	copied := maps.Clone(f)
	content, what := apply(r, slices.Clone(f[path]))
	copied[path] = content
	if content == nil {
		delete(copied, path)
	}
	t.Logf("%s, of %d bytes: %s", path, len(f[path]), what)
	return copied, path
}
