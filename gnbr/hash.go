package gnbr

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash"
	"hash/crc32"
	"math"
	"slices"

	"github.com/gnbr-go/lab/gnbr/internal/vec"
)

// Hash returns the SHA-256 digest, in hexadecimal, of the names, levels and values of the
// inputs and targets, and of the weights. It does not depend on the file that held them.
func (d Data) Hash() string { return d.digest(sha256.New()) }

// Checksum is like [Data.Hash], but is a CRC-32: several times faster, and only good for noticing a change.
func (d Data) Checksum() string { return d.digest(crc32.NewIEEE()) }

func (d Data) digest(h hash.Hash) string {
	const chunk = 256 // values, whose bytes stay in the first-level cache
	buffer := make([]byte, 8*chunk)
	for _, columns := range [][]Column{d.Inputs, d.Targets, {{Values: d.Weights}}} {
		fmt.Fprintln(h, len(columns))
		for _, c := range columns {
			fmt.Fprintf(h, "%q %q %d\n", c.Name, c.Levels, len(c.Values))
			for values := range slices.Chunk(c.Values, chunk) {
				_, _ = h.Write(valueBytes(buffer, values)) // a hash takes every write
			}
		}
	}
	return hex.EncodeToString(h.Sum(nil))
}

// valueBytes writes values into buffer, with all that are missing alike, and returns the part that they fill.
func valueBytes(buffer []byte, values []float64) []byte {
	for i, v := range values {
		if vec.Missing(v) {
			v = math.Inf(1)
		}
		binary.LittleEndian.PutUint64(buffer[8*i:], math.Float64bits(v))
	}
	return buffer[:8*len(values)]
}
