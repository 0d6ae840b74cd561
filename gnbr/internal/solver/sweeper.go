package solver

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gnbr-go/lab/gnbr/internal/kernel"
	"github.com/gnbr-go/lab/gnbr/internal/network"
	"github.com/gnbr-go/lab/gnbr/internal/team"
)

// sweeper makes the passes over the rows that weight space needs, on a team. The rows are cut
// into chunks by the problem's size alone, and the chunks' results are added in order, so the
// number of threads cannot change the result.
type sweeper struct {
	*room
	normal    network.Normal
	crew      *team.Team
	chunks    []chunk
	at, trial *point
	sums      []float64 // the normal equations at the point at
	pull      []float64 // one chunk's gradient
}

type chunk struct {
	first    int // the number of its first block
	blocks   []network.Block
	sums     []float64
	errors   []float64
	gradient network.Layers
	products kernel.Matrix // for outputProducts
}

// point is one set of weights.
type point struct {
	w, errors []float64
	layers    network.Layers
	passes    []*network.Pass // the results for each block, unless they would take too much memory
}

// A change is how much of a point's weights differ from those that its passes were made with.
type change int

const (
	nothing change = iota
	outputLayer
	everything
)

// changeTo returns what moving p to w would change.
func (p *point) changeTo(w []float64, shape network.Shape) change {
	hidden := shape.Offset(shape.Layers() - 1)
	switch {
	case p.w == nil || !slices.Equal(w[:hidden], p.w[:hidden]):
		return everything
	case !slices.Equal(w[hidden:], p.w[hidden:]):
		return outputLayer
	}
	return nothing
}

const (
	maxChunks = 64
	maxSums   = 4 << 20   // elements in all the chunks' sums
	maxKept   = 1 << 20   // elements in the passes of a point: more would not stay in cache
	minShared = 1_500_000 // rows × N²: below this, sharing costs more than it saves
	minHalved = 5_000_000 // rows × N²: from this on, even one block is worth sharing
)

func newSweeper(c *Config, rows *Rows, t *team.Team) *sweeper {
	shape, n := c.Shape, c.Shape.Weights()
	s := &sweeper{
		normal: network.NewNormal(shape, c.NoisePerOutput),
		crew:   t,
		pull:   make([]float64, n),
	}
	blocks := rows.blocks
	if len(blocks) == 1 && rows.Count*n*n >= minHalved {
		blocks = rows.Split(kernel.PadToLine((rows.Count + 1) / 2))
	}
	count := min(len(blocks), max(2, len(blocks)/8*2), maxChunks, max(2, maxSums/s.normal.Size()/2*2))
	if rows.Count*n*n < minShared {
		count = 1
		if rows.Count <= blockRows {
			blocks = []network.Block{rows.Block}
		}
	}
	s.room = takeRoom(roomSize{shape, c.NoisePerOutput, t.Size(), len(blocks), blocks[0].X.Cols})
	for i := range count {
		from, to := i*len(blocks)/count, (i+1)*len(blocks)/count
		s.chunks = append(s.chunks, chunk{
			first: from, blocks: blocks[from:to], sums: make([]float64, s.normal.Size()), gradient: shape.NewLayers(nil),
			errors: make([]float64, shape.Outputs(), shape.Outputs()+8), // a cache line from the next
		})
	}
	s.sums = s.chunks[0].sums
	neurons := 0
	for _, size := range shape.Sizes[1:] {
		neurons += size + 1
	}
	for i, p := range []**point{&s.at, &s.trial} {
		*p = &point{errors: make([]float64, shape.Outputs()), layers: shape.NewLayers(nil)}
		if rows.Count*neurons <= maxKept {
			(*p).passes = s.passes[i]
		}
	}
	return s
}

// close ends the use of s. The room of a run on very many rows is not kept, since it would keep those too.
func (s *sweeper) close() {
	if s.at.passes != nil {
		vacant.Put(s.room)
	}
}

// each calls job for every chunk.
func (s *sweeper) each(job func(*worker, *chunk)) {
	s.crew.Do(len(s.chunks), func(i, c int) { job(&s.workers[i], &s.chunks[c]) })
}

// pass returns a pass that holds the residuals of a chunk's block at p. It computes them, and adds
// them to the chunk's errors, if p has changed or does not keep them.
func (s *sweeper) pass(w *worker, c *chunk, block int, p *point, changed change) *network.Pass {
	pass := &w.passes[0]
	if p.passes != nil {
		pass = &p.passes[c.first+block]
	} else if p == s.trial {
		pass = &w.passes[1]
	}
	if *pass == nil {
		*pass = network.NewPass(s.shape, s.width)
	}
	switch {
	case changed == everything || p.passes == nil:
		(*pass).Residuals(p.layers, c.blocks[block], c.errors)
	case changed == outputLayer:
		(*pass).RenewResiduals(p.layers, c.blocks[block], c.errors)
	}
	return *pass
}

// move sets p to w, and calls job for every chunk, which must pass each block through p.
func (s *sweeper) move(p *point, w []float64, job func(*worker, *chunk)) {
	p.w = append(p.w[:0], w...)
	p.layers.Set(w)
	for _, c := range s.chunks {
		clear(c.errors)
	}
	s.each(job)
	clear(p.errors)
	for _, c := range s.chunks {
		floats.Add(p.errors, c.errors)
	}
}

func (s *sweeper) errors(dst, w []float64) {
	s.move(s.trial, w, func(w *worker, c *chunk) {
		for k := range c.blocks {
			s.pass(w, c, k, s.trial, everything)
		}
	})
	copy(dst, s.trial.errors)
}

// sum moves at to w, computes the normal equations there, and sets dst to its errors.
func (s *sweeper) sum(dst, w, beta []float64, precision kernel.Precision) {
	changed := s.trial.changeTo(w, s.shape)
	if changed != everything {
		s.at, s.trial = s.trial, s.at
	}
	job := func(w *worker, c *chunk) {
		if w.add == nil {
			w.add = s.normal.Adder(s.width)
		}
		clear(c.sums)
		for k, b := range c.blocks {
			pass := s.pass(w, c, k, s.at, changed)
			b.Root = pass.Root
			w.add(c.sums, s.at.layers, beta, b, pass, precision)
		}
	}
	if changed == nothing {
		s.each(job)
	} else {
		s.move(s.at, w, job)
	}
	for _, c := range s.chunks[1:] {
		floats.Add(s.sums, c.sums)
	}
	copy(dst, s.at.errors)
}

// subtractPull subtracts JᵀBe from dst, with J from the given point and e from the last trial.
func (s *sweeper) subtractPull(dst, beta []float64, at *point) {
	s.each(func(w *worker, c *chunk) {
		for _, layer := range c.gradient {
			layer.Clear()
		}
		for k := range c.blocks {
			trial := s.pass(w, c, k, s.trial, nothing)
			pass := trial
			if at != s.trial {
				pass = s.pass(w, c, k, at, nothing)
			}
			if w.deltas == nil {
				w.deltas = pass.NewDeltas()
			}
			pass.AddGradient(c.gradient, w.deltas, at.layers, trial.Output, trial.Root, beta)
		}
	})
	for _, c := range s.chunks {
		c.gradient.Get(s.pull)
		floats.Sub(dst, s.pull)
	}
}
