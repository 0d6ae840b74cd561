package solver

import (
	"slices"
	"sync"

	"github.com/gnbr-go/lab/gnbr/internal/kernel"
	"github.com/gnbr-go/lab/gnbr/internal/network"
)

// room is a sweeper's workspaces, each made when it is first needed. None carries anything
// from one pass over the rows to the next, so a later run of the same size can take them over.
type room struct {
	roomSize
	workers []worker
	passes  [2][]*network.Pass // for each of two points, and each block
}

type roomSize struct {
	shape           network.Shape
	noisePerOutput  bool
	threads, blocks int
	width           int // of the widest block
}

// worker is made by its own thread, when that first gets a job.
type worker struct {
	add      network.Adder
	passes   [2]*network.Pass
	weighted kernel.Matrix // for AddOutputProducts
	deltas   network.Deltas
}

// vacant holds the rooms of short runs that have ended. New memory is a twentieth of such a run's time.
var vacant sync.Pool

// takeRoom returns a vacant room of the given size, or else a new one.
func takeRoom(size roomSize) *room {
	if r, ok := vacant.Get().(*room); ok && r.equal(size) {
		return r
	}
	return &room{
		roomSize: size,
		workers:  make([]worker, size.threads),
		passes:   [2][]*network.Pass{make([]*network.Pass, size.blocks), make([]*network.Pass, size.blocks)},
	}
}

func (a roomSize) equal(b roomSize) bool {
	return slices.Equal(a.shape.Sizes, b.shape.Sizes) && a.shape.Activation == b.shape.Activation &&
		a.noisePerOutput == b.noisePerOutput && a.threads == b.threads && a.blocks == b.blocks && a.width == b.width
}
